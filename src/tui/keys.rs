//! What each key does. One table gives the keys, and the footer that lists them.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::controls::{Controls, Mode, Request};
use super::page::Page;
use crate::text::printable;
use crate::tutor::{Action, Command, ExamTask, Offer, View};
use crate::ui::{self, Line, Tone};

const PAGE_STEP: usize = 8;
const LONGEST_ANSWER: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Tutor(Action),
    Menu,
    PasteCommand,
    Shell,
    Quit,
}

/// The effect, its name, its letter, and its function key. Readline, vim and tmux bind none of F2 to F9.
pub type Binding = (Effect, &'static str, Option<char>, Option<u8>);

const BINDINGS: [Binding; 18] = [
    (Effect::Menu, "menu", None, Some(2)),
    (Effect::Shell, "shell", Some('s'), None),
    (Effect::Tutor(Action::Answer), "answer", Some('a'), Some(7)),
    (Effect::Tutor(Action::Hint), "hint", Some('h'), Some(3)),
    (Effect::Tutor(Action::Flag), "flag", Some('f'), Some(3)),
    (Effect::Tutor(Action::Why), "why", Some('w'), Some(4)),
    (Effect::Tutor(Action::Finish), "finish", Some('e'), Some(4)),
    (Effect::Tutor(Action::Top), "top", Some('t'), Some(5)),
    (Effect::PasteCommand, "command", Some('c'), Some(6)),
    (Effect::Tutor(Action::Diff), "diff", Some('d'), None),
    (Effect::Tutor(Action::Solution), "solution", Some('o'), None),
    (Effect::Tutor(Action::Reset), "reset", Some('r'), None),
    (Effect::Tutor(Action::Labs), "labs", Some('l'), None),
    (Effect::Tutor(Action::Back), "back", Some('b'), Some(7)),
    (Effect::Tutor(Action::Next), "next", Some('n'), Some(8)),
    (Effect::Tutor(Action::Hand), "", Some('i'), None),
    (Effect::Tutor(Action::Dismiss), "", Some('x'), None),
    (Effect::Quit, "quit", Some('q'), Some(9)),
];

fn moved(position: usize, key: KeyCode) -> Option<usize> {
    match key {
        KeyCode::Up | KeyCode::Char('k') => Some(position.saturating_sub(1)),
        KeyCode::Down | KeyCode::Char('j') => Some(position + 1),
        KeyCode::PageUp => Some(position.saturating_sub(PAGE_STEP)),
        KeyCode::PageDown | KeyCode::Char(' ') => Some(position + PAGE_STEP),
        _ => None,
    }
}

/// Whether the workbench keeps this key from the shell. It does so even while the key has no effect, so that a
/// key that is pressed a moment early types nothing.
pub fn is_reserved(key: KeyEvent) -> bool {
    key.modifiers.is_empty() && BINDINGS.iter().any(|(.., number)| number.map(KeyCode::F) == Some(key.code))
}

impl Controls {
    /// The bindings that have an effect now.
    pub fn bindings(&self, view: &View) -> Vec<Binding> {
        let has_effect = |(effect, ..): &Binding| match *effect {
            Effect::Tutor(action) => view.allows(action),
            Effect::Menu => self.is_workbench,
            Effect::PasteCommand => self.is_workbench && !self.commands(view).is_empty(),
            Effect::Shell => !self.is_workbench && view.lab.is_some(),
            Effect::Quit => true,
        };
        BINDINGS.into_iter().filter(has_effect).collect()
    }

    pub fn press(&mut self, key: KeyEvent, view: &View) -> Option<Request> {
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            let is_interrupt = key.code == KeyCode::Char('c');
            // In the workbench, Ctrl-C is too much of a habit to end the lab.
            if is_interrupt && self.is_workbench {
                self.mode = Mode::Reading;
            }
            return (is_interrupt && !self.is_workbench).then_some(Request::Interrupt);
        }
        match (std::mem::take(&mut self.mode), key.code) {
            (Mode::Menu, KeyCode::F(2) | KeyCode::Esc) => {}
            (_, KeyCode::F(number)) => return self.use_binding(view, |(.., key)| *key == Some(number)),
            (mode @ (Mode::Reading | Mode::Menu), code) if let Some(scroll) = moved(self.scroll, code) => {
                self.mode = mode;
                self.scroll = scroll;
            }
            (Mode::Reading | Mode::Menu, KeyCode::Enter) if view.is_over() => {
                return self.apply(Effect::Tutor(Action::Next), view);
            }
            (Mode::Reading | Mode::Menu, KeyCode::Enter | KeyCode::Esc) => self.turn_to(None),
            (mode @ (Mode::Reading | Mode::Menu), code) => {
                let letter = code.as_char().map(|letter| if letter == '?' { 'h' } else { letter });
                if letter.is_some() && self.bindings(view).iter().any(|binding| binding.2 == letter) {
                    return self.use_binding(view, |binding| binding.2 == letter);
                }
                self.mode = mode;
            }
            (_, KeyCode::Esc) | (Mode::Choosing(..), KeyCode::Char('q' | 'l')) => {}
            (Mode::Confirming(request, _), code) => return matches!(code, KeyCode::Char('y' | 'Y')).then_some(request),
            (Mode::Answering(text), KeyCode::Enter) => {
                return (!text.trim().is_empty()).then_some(Request::Send(Command::Answer(text)));
            }
            (Mode::Answering(mut text), code) => {
                if code == KeyCode::Backspace {
                    text.pop();
                }
                self.mode = Mode::Answering(text);
                code.as_char().into_iter().for_each(|letter| self.type_in(letter.encode_utf8(&mut [0; 4])));
            }
            (Mode::Choosing(choices, at), KeyCode::Enter) => {
                let (request, _) = choices.into_iter().nth(at)?;
                match (&request, view.question_before_leaving()) {
                    (Request::Send(Command::Open(_)), Some(question)) => {
                        self.turn_to(Some(Page::Markdown(question)));
                        self.mode = Mode::Confirming(request, "Leave this lab?");
                    }
                    _ => return Some(request),
                }
            }
            (Mode::Choosing(choices, at), code) => {
                let at = moved(at, code).unwrap_or(at).min(choices.len().saturating_sub(1));
                self.mode = Mode::Choosing(choices, at);
            }
        }
        None
    }

    /// Adds to the answer that is being typed. Anywhere else, pasted text would be taken for keys, so it is dropped.
    pub fn type_in(&mut self, more: &str) {
        if let Mode::Answering(text) = &mut self.mode {
            let room = LONGEST_ANSWER.saturating_sub(text.chars().count());
            text.extend(printable(more).chars().filter(|letter| *letter != '\n').take(room));
        }
    }

    fn use_binding(&mut self, view: &View, is_wanted: impl Fn(&Binding) -> bool) -> Option<Request> {
        let (effect, ..) = self.bindings(view).into_iter().find(is_wanted)?;
        self.apply(effect, view)
    }

    fn apply(&mut self, effect: Effect, view: &View) -> Option<Request> {
        self.mode = match effect {
            Effect::Menu => Mode::Menu,
            Effect::Shell => return Some(Request::OpenShell),
            Effect::Quit if !self.is_workbench || view.exam.is_some() => return Some(Request::Quit),
            Effect::Quit => Mode::Confirming(Request::Quit, "Quit? Your work is saved, and the lab is removed."),
            Effect::PasteCommand => match &self.commands(view)[..] {
                [only] => return Some(Request::Paste(only.clone())),
                all => Mode::Choosing(
                    all.iter().map(|it| (Request::Paste(it.clone()), Line::new(Tone::Code, it))).collect(),
                    0,
                ),
            },
            Effect::Tutor(Action::Answer) => Mode::Answering(String::new()),
            Effect::Tutor(Action::Why) => return self.toggle(Command::Why, "Gathering evidence"),
            Effect::Tutor(Action::Top) => return self.toggle(Command::Top, "Measuring"),
            Effect::Tutor(Action::Labs) if let Some(exam) = &view.exam => {
                let choice =
                    |task: &ExamTask| (Request::Send(Command::Task(Some(task.number))), ui::exam::task_line(task));
                Mode::Choosing(exam.tasks.iter().map(choice).collect(), exam.current.saturating_sub(1) as usize)
            }
            Effect::Tutor(action) => match view.offer(action)? {
                Offer { command, question: Some(question), .. } => Mode::Confirming(Request::Send(command), question),
                Offer { command, .. } => return Some(Request::Send(command)),
            },
        };
        None
    }

    /// The key that opened `top` closes it, and so does the workbench's key for `why`.
    fn toggle(&mut self, command: Command, awaited: &'static str) -> Option<Request> {
        let is_open = match self.page {
            Some(Page::Usage(_)) => command == Command::Top,
            Some(Page::Diagnosis(_)) => command == Command::Why && self.is_workbench,
            _ => false,
        };
        self.turn_to((!is_open).then_some(Page::Awaiting(awaited)));
        (!is_open).then_some(Request::Send(command))
    }
}
