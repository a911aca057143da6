//! The full screen's loop: keys go to the shell or become commands, and each new view is drawn.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use futures::future::{LocalBoxFuture, OptionFuture};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use ratatui::layout::{Position, Rect};
use tokio::time::{Instant, sleep, sleep_until};

use super::controls::{Controls, Mode, Request};
use super::draw::{Arrangement, fits_workbench};
use super::keys::is_reserved;
use super::page::Page;
use super::shell::{Shell, WHEEL_ROWS};
use super::terminal::{self, RawTerminal};
use crate::error::{Doing, Error, Result};
use crate::store::AttemptRecord;
use crate::tutor::{Command, Reply, State, Tutor, View};
use crate::ui::{self, Line, Tone};

/// The shortest time between two frames. A flood of output is drawn no more often.
const FRAME: Duration = Duration::from_millis(8);
/// Short enough that a clock skips no second.
const CLOCK_TICK: Duration = Duration::from_millis(500);
const TOP_REFRESH: Duration = Duration::from_secs(2);

enum Holder {
    Podlab(Box<RawTerminal>),
    /// A shell that has been handed the whole terminal.
    Shell(Box<tokio::process::Child>),
    Nobody,
}

/// What was asked of the tutor, once it is there.
enum Arrival {
    Reply(Result<Reply>),
    Shell(Result<std::process::Command>),
    TimeToMeasure,
}

struct Screen<'a> {
    tutor: &'a Tutor,
    view: View,
    controls: Controls,
    wants_shell: bool,
    holder: Holder,
    area: Rect,
    shell: Option<Shell>,
    has_asked_for_shell: bool,
    awaited: FuturesUnordered<LocalBoxFuture<'a, Arrival>>,
    /// `None` once anything but the shell's output has changed.
    arrangement: Option<Arrangement>,
    /// The labs that have been finished on this screen.
    finished: Vec<AttemptRecord>,
}

impl Holder {
    /// `None` when the terminal has gone. It is cancel-safe.
    async fn event(&mut self) -> Option<Event> {
        if let Self::Podlab(terminal) = self {
            return terminal.events.next().await?.ok();
        }
        if let Self::Shell(shell) = self {
            let _ = shell.wait().await;
        }
        *self = Self::Podlab(Box::new(RawTerminal::begin().ok()?));
        Some(Event::Resize(0, 0))
    }
}

pub async fn run(tutor: &Tutor, wants_shell: bool) -> Result<Vec<AttemptRecord>> {
    let mut screen = Screen {
        tutor,
        view: View::default(),
        controls: Controls::default(),
        wants_shell,
        holder: Holder::Podlab(Box::new(RawTerminal::begin()?)),
        area: Rect::default(),
        shell: None,
        has_asked_for_shell: false,
        awaited: FuturesUnordered::new(),
        arrangement: None,
        finished: Vec::new(),
    };
    screen.attend().await.map(|()| screen.finished)
}

impl Screen<'_> {
    async fn attend(&mut self) -> Result<()> {
        let mut views = self.tutor.watch();
        let mut is_drawn = false;
        let mut drawn_at = Instant::now() - FRAME;
        let mut clock = tokio::time::interval(CLOCK_TICK);
        clock.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        self.measure()?;
        views.mark_changed();
        loop {
            if !is_drawn && drawn_at.elapsed() >= FRAME {
                self.draw()?;
                is_drawn = true;
                drawn_at = Instant::now();
            }
            let has_clock = self.view.exam.is_some() || self.view.drill.is_some();
            let scrolled_back = self.shell.as_ref().map(Shell::scrolled_back);
            tokio::select! {
                event = self.holder.event() => {
                    match self.take_event(event.ok_or_else(|| Error::environment("the terminal has closed"))?)? {
                        Some(Request::Quit) => return Ok(()),
                        Some(Request::Interrupt) => return Err(Error::interrupted()),
                        Some(request) => self.serve(request),
                        None => {}
                    }
                }
                Ok(()) = views.changed() => {
                    self.take_view(views.borrow_and_update().clone());
                    if self.view.state != State::Working {
                        return Ok(());
                    }
                }
                Some(arrival) = self.awaited.next() => self.take_arrival(arrival),
                Some(()) = OptionFuture::from(self.shell.as_mut().map(Shell::changed)) => {
                    is_drawn = false;
                    self.arrangement.take_if(|_| self.shell.as_ref().is_some_and(|shell| shell.has_exited));
                }
                _ = clock.tick(), if has_clock => self.arrangement = None,
                () = sleep_until(drawn_at + FRAME), if !is_drawn => {}
            }
            self.arrangement.take_if(|_| self.shell.as_ref().map(Shell::scrolled_back) != scrolled_back);
            is_drawn &= self.arrangement.is_some();
        }
    }

    /// A workbench stays one when the terminal shrinks, or what is typed for the shell would be taken for podlab's keys.
    fn measure(&mut self) -> Result<()> {
        self.area = terminal::area();
        self.arrangement = None;
        self.controls.is_workbench |= self.wants_shell && fits_workbench(self.area);
        if let (Holder::Podlab(terminal), true) = (&self.holder, self.controls.is_workbench) {
            terminal.report_clicks()?;
        }
        self.start_shell_once();
        Ok(())
    }

    /// Not before there is a lab, so that its kubectl is pointed at one from the start.
    fn start_shell_once(&mut self) {
        if self.controls.is_workbench && self.view.lab.is_some() && !self.has_asked_for_shell {
            self.serve(Request::OpenShell);
        }
    }

    fn arrangement(&mut self) -> &Arrangement {
        let label = match &self.shell {
            Some(shell) if shell.has_exited => "The shell has exited. Enter starts a new one.".to_owned(),
            Some(shell) if shell.scrolled_back() > 0 => format!("Shell, {} rows back", shell.scrolled_back()),
            None if self.has_asked_for_shell && self.awaited.is_empty() => {
                "There is no shell. Enter starts one.".to_owned()
            }
            None => "The shell starts with the lab.".to_owned(),
            Some(_) => "Shell".to_owned(),
        };
        self.arrangement.get_or_insert_with(|| Arrangement::of(&self.view, &mut self.controls, &label, self.area))
    }

    fn draw(&mut self) -> Result<()> {
        let shell_area = self.arrangement().shell;
        let Holder::Podlab(terminal) = &mut self.holder else { return Ok(()) };
        self.shell.iter_mut().for_each(|shell| shell.resize(shell_area));
        terminal.draw(self.area, |frame| {
            self.arrangement.iter().for_each(|arrangement| arrangement.draw(frame.buffer_mut()));
            let cursor = self.shell.as_ref().and_then(|shell| shell.draw(frame.buffer_mut()));
            cursor.filter(|_| self.controls.shell_has_keys()).into_iter().for_each(|at| frame.set_cursor_position(at));
        })?;
        if !matches!(self.controls.mode, Mode::Choosing(..))
            && let Some(receipt) = self.controls.receipt.take()
        {
            self.serve(Request::Send(Command::Shown(receipt)));
        }
        Ok(())
    }

    fn take_view(&mut self, view: View) {
        self.controls.take_view(&self.view, &view);
        let finished = view.lab.as_ref().map(|lab| &lab.record).filter(|record| record.is_finished);
        self.finished.extend(finished.filter(|record| self.finished.iter().all(|it| it.id != record.id)).cloned());
        self.view = view;
        self.arrangement = None;
        self.start_shell_once();
    }

    fn take_event(&mut self, event: Event) -> Result<Option<Request>> {
        let shell = self.shell.as_mut().filter(|shell| !shell.has_exited && self.controls.shell_has_keys());
        match (event, shell) {
            (Event::Resize(..), _) => self.measure()?,
            (Event::Key(key), _) if key.kind != KeyEventKind::Release => return Ok(self.press(key)),
            (Event::Mouse(mouse), _) => return Ok(self.point(mouse)),
            (Event::Paste(text), Some(shell)) => shell.paste(&text),
            (Event::Paste(text), None) => {
                self.controls.type_in(&text);
                self.arrangement = None;
            }
            _ => {}
        }
        Ok(None)
    }

    fn press(&mut self, key: KeyEvent) -> Option<Request> {
        if !self.controls.shell_has_keys() || is_reserved(key) {
            self.arrangement = None;
            return self.controls.press(key, &self.view);
        }
        let is_starting = self.shell.is_none() && !self.awaited.is_empty();
        let page = self.arrangement().shell.height as isize / 2;
        let scrolls = key.modifiers.intersects(KeyModifiers::ALT | KeyModifiers::SHIFT);
        match (&mut self.shell, key.code) {
            (Some(shell), KeyCode::PageUp) if scrolls => shell.scroll(page),
            (Some(shell), KeyCode::PageDown) if scrolls => shell.scroll(-page),
            (Some(shell), _) if !shell.has_exited => shell.press(key),
            (_, KeyCode::Enter) if self.has_asked_for_shell && !is_starting => return Some(Request::OpenShell),
            // With no shell to interrupt, it is meant for podlab.
            (None, KeyCode::Char('c')) if key.modifiers == KeyModifiers::CONTROL => return Some(Request::Interrupt),
            _ => {}
        }
        None
    }

    fn point(&mut self, mouse: MouseEvent) -> Option<Request> {
        let at = Position::new(mouse.column, mouse.row);
        let is_in_shell = self.arrangement().shell.contains(at);
        let tone = self.arrangement().tone_at(at);
        match mouse.kind {
            MouseEventKind::Down(_) if is_in_shell && !self.controls.shell_has_keys() => {
                self.controls.mode = Mode::Reading
            }
            _ if is_in_shell => {
                self.shell.iter_mut().for_each(|shell| shell.point(mouse));
                return None;
            }
            MouseEventKind::ScrollUp => self.controls.scroll = self.controls.scroll.saturating_add_signed(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => self.controls.scroll = self.controls.scroll.saturating_add_signed(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => {
                let mut commands = self.controls.commands(&self.view).into_iter();
                return commands.find(|command| Some(Tone::of_command(command)) == tone).map(Request::Paste);
            }
            _ => return None,
        }
        self.arrangement = None;
        None
    }

    fn serve(&mut self, request: Request) {
        let tutor = self.tutor;
        match request {
            Request::Send(command) => self.awaited.push(tutor.send(command).map(Arrival::Reply).boxed_local()),
            Request::OpenShell => {
                self.shell = None;
                self.has_asked_for_shell = self.controls.is_workbench;
                self.awaited.push(tutor.shell().map(Arrival::Shell).boxed_local());
            }
            Request::Paste(command) => {
                self.controls.mode = Mode::Reading;
                let put = self.shell.as_mut().map_or(Ok(()), |shell| shell.put_on_prompt(&command));
                self.explain(put);
            }
            Request::Quit | Request::Interrupt => {}
        }
        self.arrangement = None;
    }

    fn explain(&mut self, result: Result<()>) {
        result.unwrap_or_else(|error| self.controls.turn_to(Some(Page::Refusal(error))));
    }

    fn take_arrival(&mut self, arrival: Arrival) {
        let shows_usage = |controls: &Controls| matches!(controls.page, Some(Page::Usage(_)));
        match arrival {
            Arrival::Reply(reply) => {
                if matches!(reply, Ok(Reply::Usage(_))) {
                    self.awaited.push(sleep(TOP_REFRESH).map(|()| Arrival::TimeToMeasure).boxed_local());
                }
                let width = self.arrangement().text_width;
                self.controls.take_reply(reply, &self.view, width);
            }
            Arrival::TimeToMeasure if shows_usage(&self.controls) => self.serve(Request::Send(Command::Top)),
            Arrival::TimeToMeasure => {}
            Arrival::Shell(program) => {
                let started = program.and_then(|program| self.start_shell(program));
                self.explain(started);
            }
        }
        self.arrangement = None;
    }

    fn start_shell(&mut self, program: std::process::Command) -> Result<()> {
        if self.controls.is_workbench {
            self.shell = Some(Shell::start(program, self.arrangement().shell)?);
        } else if matches!(self.holder, Holder::Podlab(_)) {
            self.holder = Holder::Nobody;
            let task = self.view.lab.iter().flat_map(|lab| ui::step::introduction(lab, ui::width()));
            let advice =
                Line::new(Tone::Unsure, "kubectl is pointed at the lab. Type `exit` to go back to the checks.");
            ui::print([Line::default()].into_iter().chain(task).chain([advice]));
            let shell = tokio::process::Command::from(program).kill_on_drop(true).spawn().doing("start your shell")?;
            self.holder = Holder::Shell(Box::new(shell));
        }
        Ok(())
    }
}
