//! A scenario's Markdown, as a lab's.

use regex::{Captures, Regex};

use crate::error::{Doing, Result};

/// What may follow code, to say what a click on it does.
const MARK: &str = r"\{\{(?<mark>(?:exec|copy|open)[^{}]*)?\}\}";

pub struct Converter {
    fence: Regex,
    closing: Regex,
    inline_mark: Regex,
    line_break: Regex,
    picture: Regex,
    folded: Regex,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub markdown: String,
    /// What its code blocks and its marked commands hold.
    pub code: String,
    pub has_pictures: bool,
}

impl Converter {
    pub fn new() -> Result<Self> {
        let pattern = |text: &str| Regex::new(text).doing("prepare the import");
        Ok(Self {
            fence: pattern(r"^(\s*`{3,})[^`]*$")?,
            closing: pattern(&format!(r"^(?<last>.*?)(?<fence>`{{3,}})\s*(?:{MARK})?\s*$"))?,
            inline_mark: pattern(&format!(r"(?<whole>`+(?<code>[^`]+)`+){MARK}"))?,
            line_break: pattern(r"(?i)^\s*(</?br\s*/?>\s*)+|(\s*</?br\s*/?>)+\s*$")?,
            picture: pattern(r"!\[([^\]]*)\]\([^)]*\)|<img\s[^>]*>")?,
            folded: pattern(r"(?is)<details[^>]*>\s*(?:<summary[^>]*>(.*?)</summary>)?(.*?)</details>")?,
        })
    }

    /// The text without its folded parts, and those, which are tips and solutions.
    pub fn unfold(&self, source: &str) -> (String, Vec<String>) {
        let part = |found: Captures| match found.get(1).map(|title| title.as_str().trim()) {
            Some(title) if !title.is_empty() => format!("**{title}**\n\n{}", &found[2]),
            _ => found[2].to_owned(),
        };
        (self.folded.replace_all(source, "").into_owned(), self.folded.captures_iter(source).map(part).collect())
    }

    pub fn convert(&self, source: &str) -> Text {
        let (mut text, mut lines) = (Text::default(), Vec::<String>::new());
        // The place of the open code block's first line, and its fence.
        let mut block: Option<(usize, &str)> = None;
        for line in source.lines() {
            match (block, self.closing.captures(line)) {
                (Some((first, fence)), Some(end)) if end["fence"].len() >= fence.trim_start().len() => {
                    lines.extend(Some(end["last"].to_owned()).filter(|last| !last.trim().is_empty()));
                    text.code += &(lines[first + 1..].join("\n") + "\n");
                    if end.name("mark").is_some_and(|mark| mark.as_str().starts_with("exec")) {
                        // The language is what has podlab offer the lines as commands.
                        lines[first] = format!("{fence}sh");
                    }
                    lines.push(fence.to_owned());
                    block = None;
                }
                (Some(_), _) => lines.push(line.to_owned()),
                (None, _) => {
                    block = self.fence.captures(line).and_then(|found| Some((lines.len(), found.get(1)?.as_str())));
                    let prose = self.prose(line, &mut text);
                    if !prose.trim().is_empty() || lines.last().is_some_and(|last| !last.trim().is_empty()) {
                        lines.push(prose);
                    }
                }
            }
        }
        Text { markdown: lines.join("\n").trim_end().to_owned(), ..text }
    }

    fn prose(&self, line: &str, text: &mut Text) -> String {
        text.code.extend(self.inline_mark.captures_iter(line).map(|found| format!("{}\n", &found["code"])));
        text.has_pictures |= self.picture.is_match(line);
        let line = self.inline_mark.replace_all(line, "$whole");
        self.picture.replace_all(&self.line_break.replace_all(&line, ""), "$1").into_owned()
    }
}
