//! Turns a scenario's Markdown into a lab's. A mark, such as `{{exec}}`, follows code and says what a click on it does.

use regex::{Captures, regex};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub markdown: String,
    /// What its code blocks and its marked commands hold.
    pub code: String,
    pub has_pictures: bool,
}

/// Returns the text without its folded parts, and then those parts, which are tips and solutions.
pub fn unfold(source: &str) -> (String, Vec<String>) {
    let folded = regex!(r"(?is)<details[^>]*>\s*(?:<summary[^>]*>(.*?)</summary>)?(.*?)</details>");
    let part = |found: Captures| match found.get(1).map(|title| title.as_str().trim()) {
        Some(title) if !title.is_empty() => format!("**{title}**\n\n{}", &found[2]),
        _ => found[2].to_owned(),
    };
    (folded.replace_all(source, "").into_owned(), folded.captures_iter(source).map(part).collect())
}

pub fn convert(source: &str) -> Text {
    let opening = regex!(r"^(\s*`{3,})[^`]*$");
    let closing = regex!(r"^(?<last>.*?)(?<fence>`{3,})\s*(?:\{\{(?<mark>(?:exec|copy|open)[^{}]*)?\}\})?\s*$");
    let mut text = Text::default();
    let mut lines = Vec::<String>::new();
    // The place of the open code block's first line, and its fence.
    let mut block: Option<(usize, &str)> = None;
    for line in source.lines() {
        match (block, closing.captures(line)) {
            (Some((first, fence)), Some(end)) if end["fence"].len() >= fence.trim_start().len() => {
                lines.extend(Some(end["last"].to_owned()).filter(|last| !last.trim().is_empty()));
                text.code += &(lines[first + 1..].join("\n") + "\n");
                if end.name("mark").is_some_and(|mark| mark.as_str().starts_with("exec")) {
                    // podlab offers the lines of an `sh` block as commands.
                    lines[first] = format!("{fence}sh");
                }
                lines.push(fence.to_owned());
                block = None;
            }
            (Some(_), _) => lines.push(line.to_owned()),
            (None, _) => {
                block = opening.captures(line).and_then(|found| Some((lines.len(), found.get(1)?.as_str())));
                let prose = prose(line, &mut text);
                if !prose.trim().is_empty() || lines.last().is_some_and(|last| !last.trim().is_empty()) {
                    lines.push(prose);
                }
            }
        }
    }
    Text { markdown: lines.join("\n").trim_end().to_owned(), ..text }
}

fn prose(line: &str, text: &mut Text) -> String {
    let marked_code = regex!(r"(?<whole>`+(?<code>[^`]+)`+)\{\{(?:(?:exec|copy|open)[^{}]*)?\}\}");
    let line_break = regex!(r"(?i)^\s*(</?br\s*/?>\s*)+|(\s*</?br\s*/?>)+\s*$");
    let picture = regex!(r"!\[([^\]]*)\]\([^)]*\)|<img\s[^>]*>");
    text.code.extend(marked_code.captures_iter(line).map(|found| format!("{}\n", &found["code"])));
    text.has_pictures |= picture.is_match(line);
    let line = marked_code.replace_all(line, "$whole");
    picture.replace_all(&line_break.replace_all(&line, ""), "$1").into_owned()
}
