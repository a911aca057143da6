//! The workbench's shell: a program on a pseudo-terminal, and the screen that it draws.

use std::num::NonZeroU16;

use crossterm::event::{KeyCode, KeyEvent, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use vt100::{MouseProtocolEncoding, MouseProtocolMode, Parser, Screen};

use super::encode;
use crate::error::Result;
use crate::pty::{self, Modes};

const SCROLLBACK_ROWS: usize = 2000;
pub const WHEEL_ROWS: isize = 3;
/// A program that asks questions and never reads the answers gets no more once this many bytes wait.
const MOST_UNREAD: usize = 64 << 10;

/// The bytes that are waiting to go to the program.
#[derive(Default)]
struct Input(Vec<u8>);

impl vt100::Callbacks for Input {
    /// Editors and prompts wait for the answers to these.
    fn unhandled_csi(
        &mut self,
        screen: &mut Screen,
        prefix: Option<u8>,
        _: Option<u8>,
        values: &[&[u16]],
        letter: char,
    ) {
        let (row, column) = screen.cursor_position();
        let answer = match (prefix, letter, values) {
            (None, 'n', [[5]]) => "\x1b[0n".to_owned(),
            (None, 'n', [[6]]) => format!("\x1b[{};{}R", row + 1, column + 1),
            (None, 'c', _) => "\x1b[?62;22c".to_owned(),
            _ => return,
        };
        if self.0.len() < MOST_UNREAD {
            self.0.extend(answer.bytes());
        }
    }
}

/// Dropping it closes the terminal, which hangs the shell up as closing a window would.
pub struct Shell {
    pty: pty_process::Pty,
    child: tokio::process::Child,
    parser: Parser<Input>,
    area: Rect,
    pub has_exited: bool,
}

fn rows_and_columns(area: Rect) -> [NonZeroU16; 2] {
    // vt100 needs room for a wide character, and for a line to wrap into.
    [area.height, area.width].map(|count| NonZeroU16::MIN.saturating_add(count.max(2) - 1))
}

fn colour(colour: vt100::Color) -> Color {
    match colour {
        vt100::Color::Default => Color::Reset,
        vt100::Color::Idx(index) => Color::Indexed(index),
        vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    }
}

fn style(cell: &vt100::Cell) -> Style {
    let modifiers = [
        (cell.bold(), Modifier::BOLD),
        (cell.dim(), Modifier::DIM),
        (cell.italic(), Modifier::ITALIC),
        (cell.underline(), Modifier::UNDERLINED),
        (cell.inverse(), Modifier::REVERSED),
    ];
    let modifiers = modifiers.into_iter().filter(|(is_on, _)| *is_on).map(|(_, modifier)| modifier).collect();
    Style::new().fg(colour(cell.fgcolor())).bg(colour(cell.bgcolor())).add_modifier(modifiers)
}

impl Shell {
    pub fn start(program: std::process::Command, area: Rect) -> Result<Self> {
        let [rows, columns] = rows_and_columns(area);
        let (pty, child) = pty::start(program, rows.get(), columns.get())?;
        let parser = Parser::new_with_callbacks(rows, columns, SCROLLBACK_ROWS, Input::default());
        Ok(Self { pty, child, parser, area, has_exited: false })
    }

    /// Passes input on, and returns when the screen has changed. It is cancel-safe.
    pub async fn changed(&mut self) {
        let mut output = [0; 4096];
        while !self.has_exited {
            let ((mut reader, mut writer), input) = (self.pty.split(), &self.parser.callbacks().0);
            tokio::select! {
                biased;
                Ok(count) = writer.write(input), if !input.is_empty() => drop(self.parser.callbacks_mut().0.drain(..count)),
                Ok(count @ 1..) = reader.read(&mut output) => return self.parser.process(&output[..count]),
                _ = self.child.wait() => return self.has_exited = true,
            }
        }
        std::future::pending().await
    }

    pub fn resize(&mut self, area: Rect) {
        if std::mem::replace(&mut self.area, area).as_size() != area.as_size() {
            let [rows, columns] = rows_and_columns(area);
            let below = (self.screen().cursor_position().0 + 1).saturating_sub(rows.get());
            if below > 0 && !self.screen().alternate_screen() {
                // vt100 would cut the newest rows off. This moves the oldest into the scroll-back.
                self.parser.process(format!("\x1b[{below}S\x1b[{below}A").as_bytes());
            }
            self.parser.set_size(rows, columns);
            // It fails only when the shell has gone, which `changed` tells of.
            let _ = self.pty.resize(pty_process::Size::new(rows.get(), columns.get()));
        }
    }

    fn screen(&self) -> &Screen {
        self.parser.screen()
    }

    fn send(&mut self, bytes: Vec<u8>) {
        self.parser.screen_mut().set_scrollback(0);
        self.parser.callbacks_mut().0.extend(bytes);
    }

    pub fn press(&mut self, key: KeyEvent) {
        self.send(encode::key(key, self.screen().application_cursor()));
    }

    pub fn paste(&mut self, text: &str) {
        self.send(pty::paste(text, self.screen().bracketed_paste()));
    }

    pub fn put_on_prompt(&mut self, command: &str) -> Result<()> {
        let screen = self.screen();
        let modes = Modes { is_full_screen: screen.alternate_screen(), has_bracketed_paste: screen.bracketed_paste() };
        self.send(pty::on_prompt(command, modes)?);
        Ok(())
    }

    /// Towards older output, if `rows` is positive.
    pub fn scroll(&mut self, rows: isize) {
        let back = self.scrolled_back().saturating_add_signed(rows);
        self.parser.screen_mut().set_scrollback(back);
    }

    pub fn scrolled_back(&self) -> usize {
        self.screen().scrollback()
    }

    /// Takes a mouse event that is within the shell's pane.
    pub fn point(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        let screen = self.screen();
        if screen.mouse_protocol_mode() != MouseProtocolMode::None
            && screen.mouse_protocol_encoding() == MouseProtocolEncoding::Sgr
        {
            return self.send(encode::mouse(kind, column.saturating_sub(self.area.x), row.saturating_sub(self.area.y)));
        }
        let (arrow, rows) = match kind {
            MouseEventKind::ScrollUp => (KeyCode::Up, WHEEL_ROWS),
            MouseEventKind::ScrollDown => (KeyCode::Down, -WHEEL_ROWS),
            _ => return,
        };
        // A pager has no scroll-back, and terminals send it arrow keys.
        if screen.alternate_screen() {
            (0..WHEEL_ROWS).for_each(|_| self.press(arrow.into()))
        } else {
            self.scroll(rows)
        }
    }

    /// Returns where the cursor is, if it is to be shown.
    pub fn draw(&self, buffer: &mut Buffer) -> Option<Position> {
        let screen = self.screen();
        let area = self.area.intersection(buffer.area);
        for at in area.positions() {
            if let Some(cell) = screen.cell(at.y - area.y, at.x - area.x).filter(|cell| !cell.is_wide_continuation()) {
                buffer[at].set_symbol(if cell.has_contents() { cell.contents() } else { " " }).set_style(style(cell));
            }
        }
        let (row, column) = screen.cursor_position();
        let cursor = Position::new(area.x + column.min(area.width.saturating_sub(1)), area.y + row);
        (!screen.hide_cursor() && !self.has_exited && self.scrolled_back() == 0 && area.contains(cursor))
            .then_some(cursor)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shell(area: Rect) -> Shell {
        Shell::start(std::process::Command::new("cat"), area).unwrap()
    }

    fn runtime() -> tokio::runtime::Runtime {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
    }

    #[tokio::test]
    async fn a_command_of_several_lines_is_put_only_where_it_will_not_run() {
        let mut shell = shell(Rect::new(0, 0, 20, 5));
        assert!(shell.put_on_prompt("a\nb").is_err() && shell.parser.callbacks().0.is_empty());
        shell.parser.process(b"\x1b[?2004h");
        shell.put_on_prompt("a\x03\nb").unwrap();
        assert_eq!(shell.parser.callbacks().0, "\x1b[200~a\u{fffd}\rb\x1b[201~".as_bytes());
    }

    #[tokio::test]
    async fn a_pane_that_shrinks_keeps_its_newest_rows() {
        let mut shell = shell(Rect::new(0, 0, 20, 5));
        shell.parser.process(b"1\r\n2\r\n3\r\n4\r\n> ");
        shell.resize(Rect::new(0, 0, 20, 2));
        assert_eq!((shell.screen().contents().as_str(), shell.screen().cursor_position()), ("4\n> ", (1, 2)));
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 64, ..crate::seeded() })]

        #[test]
        fn no_output_at_any_size_draws_outside_the_pane(
            turns in prop::collection::vec(
                (r"(漢|é|a|\r\n|\x08|\x1b[78M]|\x1b\[\?1049[hl]|\x1b\[[0-9]{0,2}(;[0-9]{1,2})?[@A-HJ-MPSTXbdmnr]){0,40}", 0u16..9, 0u16..6),
                1..12,
            )
        ) {
            let runtime = runtime();
            let _within = runtime.enter();
            let mut shell = shell(Rect::new(1, 1, 8, 5));
            for (output, width, height) in turns {
                let (pane, mut buffer) = (Rect::new(1, 1, width, height), Buffer::empty(Rect::new(0, 0, 12, 8)));
                shell.parser.process(output.as_bytes());
                shell.resize(pane);
                shell.scroll(width as isize - 4);
                prop_assert!(shell.draw(&mut buffer).is_none_or(|cursor| pane.contains(cursor)));
                prop_assert!(buffer.area.positions().all(|at| pane.contains(at) || buffer[at].symbol() == " "));
            }
        }
    }
}
