//! Turns keys and clicks back into the bytes that an xterm would send to a program.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};

/// `has_application_cursor` is the mode in which full-screen programs ask for the arrow keys.
pub fn key(key: KeyEvent, has_application_cursor: bool) -> Vec<u8> {
    let held = |modifier| u8::from(key.modifiers.contains(modifier));
    let modifiers = 1 + held(KeyModifiers::SHIFT) + 2 * held(KeyModifiers::ALT) + 4 * held(KeyModifiers::CONTROL);
    let lettered = |letter: char, is_application: bool| match modifiers {
        1 if is_application => format!("\x1bO{letter}"),
        1 => format!("\x1b[{letter}"),
        _ => format!("\x1b[1;{modifiers}{letter}"),
    };
    let cursor = |letter| lettered(letter, has_application_cursor);
    let numbered =
        |number: u8| if modifiers == 1 { format!("\x1b[{number}~") } else { format!("\x1b[{number};{modifiers}~") };
    let plain = |letter: char| format!("{}{letter}", if held(KeyModifiers::ALT) == 1 { "\x1b" } else { "" });
    let text = match key.code {
        // crossterm names the bytes from 0x1c to 0x1f by the digits that also send them.
        KeyCode::Char(digit @ '4'..='7') if held(KeyModifiers::CONTROL) == 1 => {
            plain((digit as u8 - b'4' + 0x1c).into())
        }
        KeyCode::Char(letter) if held(KeyModifiers::CONTROL) == 1 && letter.is_ascii() => {
            plain((letter as u8 & 0x1f).into())
        }
        KeyCode::Char(letter) => plain(letter),
        KeyCode::Enter => plain('\r'),
        KeyCode::Tab => plain('\t'),
        KeyCode::Backspace => plain('\x7f'),
        KeyCode::Esc => plain('\x1b'),
        KeyCode::BackTab => "\x1b[Z".to_owned(),
        KeyCode::Up => cursor('A'),
        KeyCode::Down => cursor('B'),
        KeyCode::Right => cursor('C'),
        KeyCode::Left => cursor('D'),
        KeyCode::Home => cursor('H'),
        KeyCode::End => cursor('F'),
        KeyCode::Insert => numbered(2),
        KeyCode::Delete => numbered(3),
        KeyCode::PageUp => numbered(5),
        KeyCode::PageDown => numbered(6),
        KeyCode::F(number @ 1..=4) => lettered((b'O' + number).into(), true),
        KeyCode::F(number @ 5..=12) => numbered([15, 17, 18, 19, 20, 21, 23, 24][usize::from(number) - 5]),
        _ => String::new(),
    };
    text.into_bytes()
}

/// In the SGR encoding, for a cell counted from 0.
pub fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Vec<u8> {
    let number = |button| match button {
        MouseButton::Left => 0,
        MouseButton::Middle => 1,
        MouseButton::Right => 2,
    };
    let (code, end) = match kind {
        MouseEventKind::Down(button) => (number(button), 'M'),
        MouseEventKind::Up(button) => (number(button), 'm'),
        MouseEventKind::ScrollUp => (64, 'M'),
        MouseEventKind::ScrollDown => (65, 'M'),
        _ => return Vec::new(),
    };
    format!("\x1b[<{code};{};{}{end}", column + 1, row + 1).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_become_the_bytes_of_an_xterm() {
        let (none, control, alt) = (KeyModifiers::NONE, KeyModifiers::CONTROL, KeyModifiers::ALT);
        for (code, modifiers, bytes) in [
            (KeyCode::Char('漢'), none, "漢"),
            (KeyCode::Char('r'), control, "\x12"),
            (KeyCode::Char(' '), control, "\0"),
            (KeyCode::Char('5'), control, "\x1d"),
            (KeyCode::Char('.'), alt, "\x1b."),
            (KeyCode::Backspace, alt, "\x1b\x7f"),
            (KeyCode::Up, none, "\x1b[A"),
            (KeyCode::Left, control, "\x1b[1;5D"),
            (KeyCode::Delete, none, "\x1b[3~"),
            (KeyCode::F(1), none, "\x1bOP"),
            (KeyCode::F(12), none, "\x1b[24~"),
        ] {
            assert_eq!(key(KeyEvent::new(code, modifiers), false), bytes.as_bytes(), "{code:?}");
        }
        assert_eq!(key(KeyCode::Up.into(), true), b"\x1bOA");
    }
}
