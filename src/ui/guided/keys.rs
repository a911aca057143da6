//! What each key does, in each of the screen's modes.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{Choice, Page, Request, View};

const PAGE_STEP: usize = 8;
const LONGEST_ANSWER: usize = 200;

#[derive(Default)]
pub enum Mode {
    #[default]
    Reading,
    Answering(String),
    /// Before something that cannot be taken back.
    Confirming(Request, &'static str),
    Choosing(Vec<Choice>, usize),
}

/// All that the screen knows beyond the view.
#[derive(Default)]
pub struct Controls {
    pub mode: Mode,
    pub page: Option<Page>,
    pub scroll: usize,
}

fn moved(position: usize, key: KeyCode) -> Option<usize> {
    match key {
        KeyCode::Up | KeyCode::Char('k') => Some(position.saturating_sub(1)),
        KeyCode::Down | KeyCode::Char('j') => Some(position + 1),
        KeyCode::PageUp => Some(position.saturating_sub(PAGE_STEP)),
        KeyCode::PageDown | KeyCode::Char(' ') => Some(position + PAGE_STEP),
        _ => None,
    }
}

impl View {
    pub fn is_finished(&self) -> bool {
        self.attempt.as_ref().is_some_and(|attempt| attempt.record.is_finished)
    }

    pub fn open_question(&self) -> Option<&crate::check::Check> {
        let (step, report) = (self.attempt.as_ref()?.step(), self.report.as_ref()?);
        let mut checks = step.checks.iter().zip(&report.checks);
        checks
            .find(|(check, seen)| check.is_question() && seen.verdict != crate::check::Verdict::Pass)
            .map(|(check, _)| check)
    }
}

impl Controls {
    pub fn press(&mut self, key: KeyEvent, view: &View) -> Option<Request> {
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return (key.code == KeyCode::Char('c')).then_some(Request::Interrupt);
        }
        match (std::mem::take(&mut self.mode), key.code) {
            (Mode::Reading, code) => return self.press_while_reading(code, view),
            (_, KeyCode::Esc) | (Mode::Choosing(..), KeyCode::Char('q' | 'l')) => {}
            (Mode::Confirming(request, _), code) => return matches!(code, KeyCode::Char('y' | 'Y')).then_some(request),
            (Mode::Answering(text), KeyCode::Enter) => {
                return (!text.trim().is_empty()).then_some(Request::Answer(text));
            }
            (Mode::Answering(mut text), code) => {
                match code {
                    KeyCode::Backspace => drop(text.pop()),
                    KeyCode::Char(c) if text.len() < LONGEST_ANSWER => text.push(c),
                    _ => {}
                }
                self.mode = Mode::Answering(text);
            }
            (Mode::Choosing(labs, at), KeyCode::Enter) => {
                return labs.into_iter().nth(at).map(|(id, _)| Request::Open(id));
            }
            (Mode::Choosing(labs, at), code) => {
                let at = moved(at, code).unwrap_or(at).min(labs.len().saturating_sub(1));
                self.mode = Mode::Choosing(labs, at);
            }
        }
        None
    }

    fn press_while_reading(&mut self, key: KeyCode, view: &View) -> Option<Request> {
        match key {
            KeyCode::Char('q') => return Some(Request::Quit),
            KeyCode::Char('l') if view.pace.is_none() => return Some(Request::List),
            KeyCode::Char('s') => return Some(Request::Shell),
            KeyCode::Char('i') if view.banner.is_some() => return Some(Request::Hand(String::new())),
            KeyCode::Char('x') if !view.messages.is_empty() => return Some(Request::Dismiss),
            KeyCode::Enter if view.is_finished() => return Some(Request::Next),
            _ if view.is_finished() || view.attempt.is_none() => self.scroll = moved(self.scroll, key)?,
            KeyCode::Char('h' | '?') => return Some(Request::Hint),
            KeyCode::Char('w') => return Some(Request::Why),
            KeyCode::Char('a') if view.open_question().is_some() => self.mode = Mode::Answering(String::new()),
            KeyCode::Char('n') if view.pace.is_some() => {
                self.mode = Mode::Confirming(Request::Next, "Go on, with the points that you have now?")
            }
            KeyCode::Char('r') => {
                self.mode = Mode::Confirming(Request::Reset, "Set this step up afresh, and lose your changes?")
            }
            KeyCode::Char('o') => {
                self.mode = Mode::Confirming(Request::Solution, "Show the solution? It is noted in your result.")
            }
            KeyCode::Enter | KeyCode::Esc => (self.page, self.scroll) = (None, 0),
            _ => self.scroll = moved(self.scroll, key)?,
        }
        None
    }
}
