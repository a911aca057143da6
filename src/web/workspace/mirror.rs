//! The server's copy of a terminal's screen. It puts a page that comes late into the state that the others are in.

use std::num::NonZeroU16;
use std::sync::LazyLock;

use regex::bytes::Regex;
use vt100::capture::{BasicFormattedCaptureRange, BasicFormattedCaptureState};
use vt100::{Parser, Screen};

const SCROLLBACK_ROWS: usize = 1000;
/// A title is the longest sequence that is likely to be cut in two.
const LONGEST_SEQUENCE: usize = 512;
const ENTER_FULL_SCREEN: &str = "\x1b[?1049h";
const LEAVE_FULL_SCREEN: &str = "\x1b[?1049l";
const ORIGIN_AT_SCROLL_REGION: &str = "\x1b[?6h";
const TO_LAST_ROW: &str = "\x1b[999B";

/// The start of an escape sequence or of a character, with nothing after it.
static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| {
    let sequence = r"\x1b(\[[ -?]*|[\]P][^\x07\x1b]*|[ -/]*)";
    let character = r"[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2}";
    Regex::new(&format!("(?-u)({sequence}|{character})$")).expect("a valid pattern")
});
/// A request to repeat a character more often than any row is long. A few of these would take seconds to draw.
static LONG_REPEAT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9]{4}[0-;]*b").expect("a valid pattern"));

pub struct Mirror {
    parser: Parser,
    /// The end of the output, which the parser holds back until the rest of it comes.
    unfinished: Vec<u8>,
}

/// The size comes from a page, and a screen of that size is kept.
fn bounded([rows, columns]: [u16; 2]) -> [NonZeroU16; 2] {
    [rows.clamp(2, 300), columns.clamp(2, 600)].map(|count| NonZeroU16::MIN.saturating_add(count - 1))
}

/// The scroll-back and the screen, as lines that wrap anew at any width.
fn all_lines(screen: &Screen) -> String {
    let mut lines = String::new();
    let mut state = BasicFormattedCaptureState::new();
    // Writing to a string cannot fail.
    let _ = screen.write_contents_formatted_basic(&mut lines, BasicFormattedCaptureRange::Full(&mut state));
    lines.replace('\n', "\r\n")
}

/// vt100 shows neither the screen behind a full-screen program nor the scroll region, so a copy is made to show them.
fn copy_of(screen: &Screen) -> Parser {
    let mut copy = Parser::default();
    *copy.screen_mut() = screen.clone();
    copy
}

/// The screen as it will be once any full-screen program has ended.
fn shells_screen(screen: &Screen) -> Screen {
    let mut copy = copy_of(screen);
    if screen.alternate_screen() {
        copy.process(LEAVE_FULL_SCREEN.as_bytes());
    }
    copy.screen().clone()
}

impl Mirror {
    /// A size is rows and columns.
    pub fn new(size: [u16; 2]) -> Self {
        let [rows, columns] = bounded(size);
        Self { parser: Parser::new(rows, columns, SCROLLBACK_ROWS), unfinished: Vec::new() }
    }

    pub fn size(&self) -> [u16; 2] {
        let (rows, columns) = self.parser.screen().size();
        [rows.get(), columns.get()]
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.parser.process(&LONG_REPEAT.replace_all(bytes, b""));
        let end = [&self.unfinished, &bytes[bytes.len().saturating_sub(LONGEST_SEQUENCE)..]].concat();
        let found = UNFINISHED.find(&end[end.len().saturating_sub(LONGEST_SEQUENCE)..]);
        self.unfinished = found.map_or_else(Vec::new, |found| found.as_bytes().to_vec());
    }

    pub fn resize(&mut self, size: [u16; 2]) {
        let [rows, columns] = bounded(size);
        match self.rewrapped(rows, columns) {
            Some(parser) => self.parser = parser,
            None => self.parser.set_size(rows, columns),
        }
    }

    /// vt100 cuts the rows of a screen that narrows, and a page wraps them. This wraps those of the shell's screen.
    fn rewrapped(&self, rows: NonZeroU16, columns: NonZeroU16) -> Option<Parser> {
        let screen = Some(self.parser.screen()).filter(|it| columns != it.size().1)?;
        let shell = shells_screen(screen);
        let (row, column) = shell.cursor_position();
        let blank_rows_below = "\r\n".repeat((shell.size().0.get() - 1 - row).into());
        let mut output = all_lines(&shell).strip_suffix(&blank_rows_below)?.to_owned();
        output += &format!("\x1b[{}G", column % columns + 1);
        let mut resized = screen.clone();
        resized.set_size(rows, columns);
        output += &if screen.alternate_screen() {
            format!("\x1b[m{ENTER_FULL_SCREEN}{}", resized.state_formatted())
        } else {
            let visibility = if screen.hide_cursor() { "\x1b[?25l" } else { "" };
            screen.attributes_formatted() + &screen.input_mode_formatted() + visibility
        };
        let mut parser = Parser::new(rows, columns, SCROLLBACK_ROWS);
        parser.process(&[output.as_bytes(), &self.unfinished].concat());
        Some(parser)
    }

    pub fn text(&self) -> String {
        let lines: Vec<String> = self.parser.screen().rows(0, self.size()[1]).collect();
        lines.join("\n").trim_end().to_owned()
    }

    /// What brings a fresh terminal of the same size to this state: its lines, both its screens, and its modes.
    pub fn replay(&self) -> Vec<u8> {
        let screen = self.parser.screen();
        let mut copy = copy_of(screen);
        let mut row_after = |sequence: &str| {
            copy.process(sequence.as_bytes());
            copy.screen().cursor_position().0 + 1
        };
        let top = row_after(ORIGIN_AT_SCROLL_REGION);
        let bottom = row_after(TO_LAST_ROW);
        let mut replay = if screen.alternate_screen() {
            let shell = shells_screen(screen);
            all_lines(&shell) + &shell.contents_formatted() + ENTER_FULL_SCREEN
        } else {
            all_lines(screen)
        };
        replay += &screen.state_formatted();
        if [top, bottom] != [1, self.size()[0]] {
            // Setting the region moves the cursor.
            replay += &format!("\x1b[{top};{bottom}r\x1b[m");
            replay += &(screen.cursor_state_formatted() + &screen.attributes_formatted());
        }
        [replay.as_bytes(), &self.unfinished].concat()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn after(size: [u16; 2], output: impl AsRef<[u8]>) -> Mirror {
        let mut mirror = Mirror::new(size);
        mirror.write(output.as_ref());
        mirror
    }

    #[test]
    fn a_page_that_comes_at_any_byte_ends_in_the_same_state_as_one_that_saw_it_all() {
        let shell = "1\r\n2\r\n\x1b[31m3 漢 and a long line\x1b[m\r\n4\r\n\x1b]0;title\x07> vim\r\n";
        let editor = "\x1b[?1049h\x1b[?2004h\x1b[?1h\x1b[?1000h\x1b[2;3r\x1b[3;1Ha\r\n\x1b[1mb\r\n🙂\x1b[?25l";
        for output in [shell.to_owned(), format!("{shell}{editor}"), format!("{shell}{editor}\x1b[?1049l> ")] {
            let whole = after([4, 12], &output);
            for (early, late) in (0..=output.len()).map(|cut| output.as_bytes().split_at(cut)) {
                let mut page = after([4, 12], after([4, 12], early).replay());
                page.write(late);
                let [seen, expected] = [&page, &whole].map(|it| String::from_utf8(it.replay()).unwrap());
                assert_eq!(seen, expected, "after {:?}", String::from_utf8_lossy(early));
                let [seen, expected] = [&page, &whole].map(|it| it.parser.screen().state_formatted());
                assert_eq!(seen, expected);
            }
        }
    }

    #[test]
    fn a_shells_lines_are_wrapped_and_not_cut_when_it_narrows_even_behind_an_editor() {
        let mut mirror = after([5, 20], "\x1b[?2004habcdefghij\r\n> ");
        mirror.resize([5, 6]);
        mirror.write(b"ls");
        assert_eq!(mirror.text(), "abcdef\nghij\n> ls");
        assert!(mirror.parser.screen().bracketed_paste());

        mirror.write(b"\r\n\x1b[?1049hvim");
        for columns in [4, 20] {
            mirror.resize([5, columns]);
            assert_eq!(mirror.text(), "vim");
        }
        mirror.write(b"\x1b[?1049l> ");
        assert_eq!(mirror.text(), "abcdefghij\n> ls\n>");
    }

    #[test]
    fn a_character_is_repeated_for_a_row_and_not_for_seconds() {
        assert_eq!(after([2, 9], "a\x1b[3b\x1b[65535b").text(), "aaaa");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

        #[test]
        fn any_output_at_any_size_is_replayed_as_it_stands(
            turns in prop::collection::vec(
                (r"(漢|é|a|\r\n|\x08|\t|\x1b[78M]|\x1b\[\?1049[hl]|\x1b\[[0-9]{0,2}(;[0-9]{1,2})?[@A-HJ-MPSTXbdmr]){0,30}", 0u16..9, 0u16..9),
                1..8,
            )
        ) {
            let mut mirror = Mirror::new([5, 8]);
            for (output, rows, columns) in turns {
                mirror.write(output.as_bytes());
                mirror.resize([rows, columns]);
                let words = |it: &Mirror| it.text().replace(' ', "");
                prop_assert_eq!(words(&after(mirror.size(), mirror.replay())), words(&mirror));
            }
        }
    }
}
