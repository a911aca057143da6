//! Markdown, as lines for a terminal.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Line, Tone};

/// Code that begins with one of these is a command, wherever it stands.
const PROGRAMS: [&str; 4] = ["kubectl ", "k ", "helm ", "podlab "];

#[derive(Default)]
struct Page {
    commands: Vec<String>,
    lines: Vec<Line>,
    line: Line,
    hang: usize,
    width: usize,
    table: Vec<Vec<Line>>,
}

impl Page {
    fn tone_of(&mut self, code: &str, is_script: bool) -> Tone {
        let code = code.trim();
        let is_command = is_script || PROGRAMS.iter().any(|program| code.starts_with(program));
        if !is_command || code.is_empty() || code.starts_with('#') {
            return Tone::Code;
        }
        self.commands.push(code.to_owned());
        Tone::of_command(code)
    }

    /// A script whose lines do not stand alone is one command.
    fn add_block(&mut self, code: &str, is_script: bool) {
        let goes_on = |line: &str| line.contains("<<") || line.ends_with(['\\', '|']) || line.starts_with(' ');
        let whole = code.lines().any(goes_on).then(|| self.tone_of(code, is_script));
        for line in code.lines() {
            let tone = whole.unwrap_or_else(|| self.tone_of(line, is_script));
            self.lines.push(Line::new(tone, format!("  {line}")));
        }
    }

    fn end_line(&mut self) {
        if self.line.width() > 0 {
            self.lines.extend(std::mem::take(&mut self.line).wrap(self.width, self.hang));
        }
    }

    fn end_table(&mut self) {
        let rows = std::mem::take(&mut self.table);
        let width_of =
            |column: usize| rows.iter().filter_map(|row| row.get(column)).map(Line::width).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width_of).collect();
        for row in rows {
            self.line = row.into_iter().zip(&widths).fold(Line::plain("  "), |line, (cell, width)| {
                let gap = " ".repeat(width - cell.width() + 2);
                line.then(cell).and(Tone::Plain, gap)
            });
            self.end_line();
        }
        self.end_block();
    }

    fn end_block(&mut self) {
        self.end_line();
        if self.lines.last().is_some_and(|line| line.width() > 0) {
            self.lines.push(Line::default());
        }
    }
}

/// Code blocks are left unwrapped, so that they can be copied.
pub fn render(markdown: &str, width: usize) -> Vec<Line> {
    lay_out(markdown, width).lines
}

/// The commands that `render` marks, in order.
pub fn commands(markdown: &str) -> Vec<String> {
    lay_out(markdown, usize::MAX).commands
}

fn lay_out(markdown: &str, width: usize) -> Page {
    let mut page = Page { width, ..Page::default() };
    let mut tone = Tone::Plain;
    let mut lists = Vec::new();
    let mut link = String::new();
    // The code of the block that is being read, and whether it is a shell's.
    let mut block: Option<(String, bool)> = None;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(text) if let Some((code, _)) = &mut block => code.push_str(&text),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => page.line.push(tone, &text),
            Event::Code(code) => {
                let tone = page.tone_of(&code, false);
                page.line.push(tone, &code);
            }
            Event::SoftBreak => page.line.push(tone, " "),
            Event::HardBreak | Event::End(TagEnd::Item) => page.end_line(),
            Event::Start(Tag::Strong | Tag::Emphasis | Tag::Heading { .. }) => tone = Tone::Strong,
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => tone = Tone::Plain,
            Event::Start(Tag::Link { dest_url, .. }) => link = dest_url.to_string(),
            Event::End(TagEnd::Link) => page.line.push(Tone::Faint, &format!(" ({link})")),
            Event::Start(Tag::CodeBlock(kind)) => {
                page.end_line();
                let is_script =
                    matches!(kind, CodeBlockKind::Fenced(language) if matches!(&*language, "sh" | "bash" | "shell"));
                block = Some((String::new(), is_script));
            }
            Event::Start(Tag::List(first)) => {
                page.end_line();
                lists.push(first);
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => page.table.push(Vec::new()),
            Event::End(TagEnd::TableCell) => {
                if let Some(row) = page.table.last_mut() {
                    row.push(std::mem::take(&mut page.line));
                }
            }
            Event::End(TagEnd::Table) => page.end_table(),
            Event::Start(Tag::Item) => {
                let number = lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                let marker = number.map_or("- ".to_owned(), |number| format!("{number}. "));
                page.line = Line::plain("  ".repeat(lists.len().saturating_sub(1)) + &marker);
                page.hang = page.line.width();
            }
            Event::End(
                end
                @ (TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::Heading(_) | TagEnd::List(_) | TagEnd::HtmlBlock),
            ) => {
                block.take().into_iter().for_each(|(code, is_script)| page.add_block(&code, is_script));
                page.end_block();
                tone = Tone::Plain;
                page.hang = 0;
                if matches!(end, TagEnd::List(_)) {
                    lists.pop();
                }
            }
            _ => {}
        }
    }
    page.end_line();
    page.lines.pop_if(|line| line.width() == 0);
    page
}

/// A short text on one line, with its inline styles.
pub fn inline(markdown: &str) -> Line {
    let pieces = markdown.split('`').zip([Tone::Plain, Tone::Code].into_iter().cycle());
    pieces.fold(Line::default(), |line, (text, tone)| line.and(tone, text.trim_end_matches('\n')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_lines_up() {
        let lines = render("| Written | Means |\n|---|---|\n| `1k` | 1000 |\n", 40);
        assert_eq!(
            lines.iter().map(|line| line.paint(false)).collect::<Vec<_>>(),
            ["  Written  Means", "  1k       1000"]
        );
    }

    #[test]
    fn commands_are_found_in_sentences_and_scripts_and_not_in_other_code() {
        let text = "Run `kubectl get pods`, and read `spec`.\n\n```sh\n# look\nk get ns\nls\n```\n\n\
            ```yaml\nkind: Pod\n```\n\n```sh\nkubectl apply -f - <<END\nkind: Pod\nEND\n```\n";
        assert_eq!(commands(text), ["kubectl get pods", "k get ns", "ls", "kubectl apply -f - <<END\nkind: Pod\nEND"]);
        assert_eq!(render(text, 80)[0].tone_at(4), Some(Tone::of_command("kubectl get pods")));
    }

    #[test]
    fn paragraphs_wrap_and_commands_do_not() {
        let lines =
            render("One **two**\nthree `four`.\n\n- five six seven\n\n```sh\nkubectl get pods -o wide\n```\n", 12);
        let lines: Vec<String> = lines.iter().map(|line| line.paint(false)).collect();
        assert_eq!(lines, ["One two", "three four.", "", "- five six", "  seven", "", "  kubectl get pods -o wide"]);
    }
}
