//! The terminal itself: taken over for the screen, and given back however podlab ends.

use std::io::{BufWriter, Stdout, stdout};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste, EventStream};
use crossterm::style::Print;
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::{Frame, Terminal, TerminalOptions, Viewport};
use rustix::termios::{QueueSelector, tcflush};

use crate::error::{Doing, Result};
use crate::ui;

const ACTIVITY: &str = "take over the terminal";
/// Clicks and the wheel. crossterm's own command also asks for every movement, each of which would wake podlab.
const REPORT_CLICKS: &str = "\x1b[?1000h\x1b[?1006h";
const STOP_REPORTING_CLICKS: &str = "\x1b[?1006l\x1b[?1000l";

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Raw mode and the alternate screen, for as long as this lives.
pub struct RawTerminal {
    pub events: EventStream,
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    area: Rect,
}

/// A terminal that does not know its size is taken for the usual one.
pub fn area() -> Rect {
    let known = terminal::size().ok().filter(|(width, height)| *width > 0 && *height > 0);
    known.map_or(Rect::new(0, 0, 80, 24), |(width, height)| Rect::new(0, 0, width, height))
}

/// Keys that were typed for another screen must not act on this one.
fn drop_typed_keys() {
    let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::Relaxed) {
        let clicks = Print(STOP_REPORTING_CLICKS);
        // After a resize, tmux would carry what is on this screen over to the other.
        let _ = execute!(
            stdout(),
            Clear(ClearType::All),
            clicks,
            DisableBracketedPaste,
            cursor::Show,
            EnableLineWrap,
            LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}

impl RawTerminal {
    pub fn begin() -> Result<Self> {
        static HOOK: Once = Once::new();
        // Before the message is printed, or it would go with the alternate screen.
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                give_back();
                report(panic);
            }));
        });
        ui::stop_spinner();
        let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, stdout()));
        let area = area();
        let terminal =
            Terminal::with_options(backend, TerminalOptions { viewport: Viewport::Fixed(area) }).doing(ACTIVITY)?;
        terminal::enable_raw_mode().doing(ACTIVITY)?;
        IS_TAKEN.store(true, Ordering::Relaxed);
        drop_typed_keys();
        let taken = Self { events: EventStream::new(), terminal, area };
        execute!(stdout(), EnterAlternateScreen, DisableLineWrap, EnableBracketedPaste).doing(ACTIVITY)?;
        Ok(taken)
    }

    pub fn report_clicks(&self) -> Result<()> {
        execute!(stdout(), Print(REPORT_CLICKS)).doing(ACTIVITY)
    }

    /// Writes only the cells that changed, so that nothing flickers and a selection stays put.
    pub fn draw(&mut self, area: Rect, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        if std::mem::replace(&mut self.area, area) != area {
            self.terminal.resize(area).doing("draw the screen")?;
        }
        self.terminal.draw(draw).map(drop).doing("draw the screen")
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        give_back();
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use rustix::termios::{LocalModes, tcgetattr};

    use super::*;

    const IN_A_TERMINAL: &str = "PODLAB_TEST_PANICS";

    /// It runs itself again on a pseudo-terminal, and panics there.
    #[test]
    fn a_panic_gives_the_terminal_back_before_its_message() {
        if std::env::var_os(IN_A_TERMINAL).is_some() {
            let _terminal = RawTerminal::begin().unwrap();
            panic!("the last words");
        }
        let (mut pty, end) = pty_process::blocking::open().unwrap();
        let again = pty_process::blocking::Command::new(std::env::current_exe().unwrap()).env(IN_A_TERMINAL, "1");
        let mut child = again.args(["--nocapture", "a_panic_gives_the_terminal_back"]).spawn(end).unwrap();
        let mut output = Vec::new();
        // Linux ends a pseudo-terminal's output with an error.
        let _ = pty.read_to_end(&mut output);
        assert!(!child.wait().unwrap().success());
        let output = String::from_utf8_lossy(&output);
        let places = ["\x1b[?1049h", "\x1b[?1049l", "the last words"].map(|text| output.find(text));
        assert!(places[0].is_some() && places.is_sorted(), "{output:?}");
        assert!(tcgetattr(&pty).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO));
    }
}
