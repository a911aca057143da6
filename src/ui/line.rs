//! One line of styled text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use console::{Style, measure_text_width};

use crate::text::printable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Code,
    /// Code that can be put on a shell's prompt. The number tells one command from another.
    Command(u64),
    Good,
    Bad,
    Unsure,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line(Vec<(Tone, String)>);

impl Tone {
    pub fn of_command(command: &str) -> Self {
        Self::Command(BuildHasherDefault::<DefaultHasher>::default().hash_one(command))
    }

    fn style(self) -> Style {
        let style = Style::new();
        match self {
            Self::Plain => style,
            Self::Strong => style.bold(),
            Self::Faint => style.dim(),
            Self::Code | Self::Command(_) => style.cyan(),
            Self::Good => style.green(),
            Self::Bad => style.red(),
            Self::Unsure => style.yellow(),
        }
    }
}

impl Line {
    pub fn new(tone: Tone, text: impl AsRef<str>) -> Self {
        Self::default().and(tone, text)
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(Tone::Plain, text)
    }

    pub fn and(mut self, tone: Tone, text: impl AsRef<str>) -> Self {
        self.push(tone, text.as_ref());
        self
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn push(&mut self, tone: Tone, text: &str) {
        let text = printable(text).replace('\n', " ");
        match self.0.last_mut() {
            Some((last, so_far)) if *last == tone => so_far.push_str(&text),
            _ => self.0.push((tone, text)),
        }
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| measure_text_width(text)).sum()
    }

    pub fn pieces(&self) -> &[(Tone, String)] {
        &self.0
    }

    pub fn tone_at(&self, column: usize) -> Option<Tone> {
        let mut end = 0;
        self.0.iter().find_map(|(tone, text)| {
            end += measure_text_width(text);
            (column < end).then_some(*tone)
        })
    }

    pub fn paint(&self, in_colour: bool) -> String {
        self.0.iter().map(|(tone, text)| tone.style().force_styling(in_colour).apply_to(text).to_string()).collect()
    }

    /// Breaks at spaces, and within a word only when it is wider than a line. Later lines are indented by `hang`.
    pub fn wrap(&self, width: usize, hang: usize) -> Vec<Self> {
        let hang = hang.min(width / 2);
        let width = width.max(2);
        let mut lines = Vec::new();
        let mut line = Self::default();
        let mut used = 0;
        for word in self.words() {
            let is_space = |(_, c): &&(Tone, char)| *c == ' ';
            let ink: usize = word.iter().filter(|piece| !is_space(piece)).map(|(_, c)| char_width(*c)).sum();
            let mut must_break = used > hang && used + ink > width && hang + ink <= width;
            for (tone, c) in word {
                if c != ' ' && (must_break || used + char_width(c) > width) {
                    lines.push(std::mem::replace(&mut line, Self::plain(" ".repeat(hang))).trimmed());
                    used = hang;
                    must_break = false;
                }
                line.push(tone, c.encode_utf8(&mut [0; 4]));
                used += char_width(c);
            }
        }
        lines.push(line.trimmed());
        lines
    }

    /// Cut to `width`, with an ellipsis where something was lost.
    pub fn clip(&self, width: usize) -> Self {
        let whole = self.clone().trimmed();
        if whole.width() <= width {
            return whole;
        }
        let mut line = Self::default();
        let mut used = 0;
        for (tone, c) in self.words().concat() {
            used += char_width(c);
            if used >= width {
                break;
            }
            line.push(tone, c.encode_utf8(&mut [0; 4]));
        }
        line.and(Tone::Faint, if width > 0 { "…" } else { "" })
    }

    /// The line's words, each with the spaces that follow it.
    fn words(&self) -> Vec<Vec<(Tone, char)>> {
        let pieces: Vec<(Tone, char)> =
            self.0.iter().flat_map(|(tone, text)| text.chars().map(|c| (*tone, c))).collect();
        pieces.chunk_by(|(_, a), (_, b)| *a != ' ' || *b == ' ').map(<[_]>::to_vec).collect()
    }

    fn trimmed(mut self) -> Self {
        while let Some((_, text)) = self.0.last_mut() {
            text.truncate(text.trim_end().len());
            if !text.is_empty() {
                break;
            }
            self.0.pop();
        }
        self
    }
}

fn char_width(c: char) -> usize {
    measure_text_width(c.encode_utf8(&mut [0; 4]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn later_lines_hang() {
        let lines = Line::plain("- one ").and(Tone::Code, "two three").wrap(10, 2);
        assert_eq!(lines.iter().map(|line| line.paint(false)).collect::<Vec<_>>(), ["- one two", "  three"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn wrapping_keeps_every_letter_within_the_width(text in "[a-c 漢\x1b\r]{0,200}", width in 4usize..40, hang in 0usize..30) {
            let lines = Line::plain(&text).wrap(width, hang);
            prop_assert!(lines.iter().all(|line| line.width() <= width));
            let painted: String = lines.iter().map(|line| line.paint(false)).collect();
            prop_assert_eq!(painted.replace(' ', ""), printable(&text).replace(' ', ""));
        }
    }
}
