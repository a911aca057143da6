//! The terminal itself: taken over for the guided screen, and given back however podlab ends.

use std::io::{Write, stdout};

use async_trait::async_trait;
use crossterm::event::{Event, EventStream, KeyEventKind};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue, style};
use futures::StreamExt;

use super::keys::{Controls, Mode};
use super::layout::lay_out;
use super::{Choice, Frontend, Page, Request, View};
use crate::error::{Doing, Result};
use crate::ui::{self, Line, Tone};

/// Raw mode and the alternate screen, for as long as this lives.
struct RawTerminal {
    events: EventStream,
}

impl RawTerminal {
    fn begin() -> Result<Self> {
        ui::stop_spinner();
        terminal::enable_raw_mode().doing("take over the terminal")?;
        let terminal = Self { events: EventStream::new() };
        execute!(stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)
            .doing("take over the terminal")?;
        Ok(terminal)
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        let _ = execute!(stdout(), cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

enum Holder {
    Podlab(RawTerminal),
    Shell(tokio::process::Child),
    Nobody,
}

pub struct Screen {
    holder: Holder,
    view: View,
    controls: Controls,
    drawn: Vec<Line>,
}

fn size() -> (usize, usize) {
    let known = terminal::size().ok().filter(|(width, height)| *width > 0 && *height > 0);
    known.map_or((80, 24), |(width, height)| (width.into(), height.into()))
}

impl Screen {
    pub fn open() -> Result<Self> {
        Ok(Self {
            holder: Holder::Podlab(RawTerminal::begin()?),
            view: View::default(),
            controls: Controls::default(),
            drawn: Vec::new(),
        })
    }

    /// Writes only the rows that changed, so that nothing flickers and a selection stays put.
    fn draw(&mut self) {
        if !matches!(self.holder, Holder::Podlab(_)) {
            return;
        }
        let (width, height) = (self.width(), size().1);
        let lines = lay_out(&self.view, &mut self.controls, width, height);
        let mut bytes = Vec::new();
        for (row, line) in (0_u16..).zip(&lines).filter(|(row, line)| self.drawn.get(usize::from(*row)) != Some(line)) {
            let painted = style::Print(line.paint(console::colors_enabled()));
            let _ = queue!(bytes, cursor::MoveTo(0, row), Clear(ClearType::UntilNewLine), painted);
        }
        let _ = stdout().write_all(&bytes).and_then(|()| stdout().flush());
        self.drawn = lines;
    }
}

#[async_trait(?Send)]
impl Frontend for Screen {
    fn is_attended(&self) -> bool {
        true
    }

    fn width(&self) -> usize {
        size().0.min(ui::WIDEST)
    }

    fn show(&mut self, view: &View) {
        let site = |view: &View| view.attempt.as_ref().map(|attempt| attempt.site.id.clone());
        if site(view) != site(&self.view) {
            self.controls = Controls::default();
        }
        self.view = view.clone();
        self.draw();
    }

    fn turn_to(&mut self, page: Page) {
        (self.controls.page, self.controls.scroll) = (Some(page), 0);
        self.draw();
    }

    fn offer(&mut self, labs: Vec<Choice>) {
        let current =
            self.view.attempt.as_ref().and_then(|attempt| labs.iter().position(|(id, _)| *id == attempt.record.lab));
        self.controls.mode = Mode::Choosing(labs, current.unwrap_or(0));
        self.draw();
    }

    fn open_shell(&mut self, shell: std::process::Command) -> Result<()> {
        self.holder = Holder::Nobody;
        if let Some(attempt) = &self.view.attempt {
            ui::print([Line::default()].into_iter().chain(ui::step::introduction(attempt, self.width())));
        }
        ui::print([Line::new(Tone::Unsure, "kubectl is pointed at the lab. Type `exit` to go back to the checks.")]);
        self.holder =
            Holder::Shell(tokio::process::Command::from(shell).kill_on_drop(true).spawn().doing("start your shell")?);
        Ok(())
    }

    async fn request(&mut self) -> Request {
        loop {
            let event = match &mut self.holder {
                Holder::Podlab(terminal) => terminal.events.next().await,
                holder => {
                    if let Holder::Shell(shell) = holder {
                        let _ = shell.wait().await;
                    }
                    let Ok(terminal) = RawTerminal::begin() else { return Request::Interrupt };
                    *holder = Holder::Podlab(terminal);
                    Some(Ok(Event::Resize(0, 0)))
                }
            };
            let request = match event {
                Some(Ok(Event::Key(key))) if key.kind != KeyEventKind::Release => self.controls.press(key, &self.view),
                Some(Ok(Event::Resize(..))) => {
                    self.drawn.clear();
                    None
                }
                Some(Ok(_)) => None,
                Some(Err(_)) | None => Some(Request::Interrupt),
            };
            self.draw();
            if let Some(request) = request {
                return request;
            }
        }
    }
}
