//! All that the screen knows beyond the view: which pane has the keys, what is open, and how far it is scrolled.

use super::page::{Page, lab_lines};
use crate::error::Result;
use crate::tutor::{Answered, Choice, Command, Receipt, Reply, View};
use crate::ui::{Line, markdown};

/// What a key or a click asks for.
#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    Send(Command),
    /// Puts a command on the shell's prompt, and does not run it.
    Paste(String),
    /// Hands the whole terminal to a shell, where there is no room for one beside the task.
    OpenShell,
    Quit,
    Interrupt,
}

#[derive(Default)]
pub enum Mode {
    #[default]
    Reading,
    /// The workbench's panel has the keys, which do what they do on the one-pane screen.
    Menu,
    Answering(String),
    /// Asks before a request that cannot be taken back.
    Confirming(Request, &'static str),
    Choosing(Vec<(Request, Line)>, usize),
}

#[derive(Default)]
pub struct Controls {
    /// Whether a shell is on the screen, and has the keys while the mode is `Reading`.
    pub is_workbench: bool,
    pub mode: Mode,
    pub page: Option<Page>,
    /// The last right answer.
    pub lesson: Option<Answered>,
    pub scroll: usize,
    /// Names the released help on the open page, until the tutor has been told that it was drawn.
    pub receipt: Option<Receipt>,
}

impl Controls {
    pub fn shell_has_keys(&self) -> bool {
        self.is_workbench && matches!(self.mode, Mode::Reading)
    }

    pub fn turn_to(&mut self, page: Option<Page>) {
        self.page = page;
        self.scroll = 0;
        self.receipt = None;
    }

    pub fn take_view(&mut self, before: &View, view: &View) {
        let place = |view: &View| view.lab.as_ref().map(|lab| (lab.namespace.clone(), lab.record.step.clone()));
        let was = place(before);
        let is = place(view);
        if was != is {
            // What was about to be confirmed or answered belongs to the step that has gone.
            if !matches!(self.mode, Mode::Menu | Mode::Confirming(Request::Quit, _)) {
                self.mode = Mode::Reading;
            }
            self.turn_to(None);
            self.lesson.take_if(|_| was.map(|(namespace, _)| namespace) != is.map(|(namespace, _)| namespace));
        }
        if let Some(report) = view.passed_since(before).last() {
            self.turn_to(Some(Page::Passed(report.clone())));
        }
        if let Some(handout) = view.handout.as_ref().filter(|_| view.handout != before.handout) {
            self.turn_to(Some(Page::Markdown(handout.newest_first())));
            self.receipt = Some(handout.receipt.clone());
        }
    }

    pub fn take_reply(&mut self, reply: Result<Reply>, view: &View, width: usize) {
        match reply {
            Ok(reply) if let Some(labs) = lab_lines(&reply, width.saturating_sub(2)) => {
                let current =
                    labs.iter().position(|(id, _)| view.lab.as_ref().is_some_and(|lab| lab.record.lab == *id));
                let choice = |(id, line): (String, Line)| (Request::Send(Command::Open(Choice::of(&id))), line);
                self.mode = Mode::Choosing(labs.into_iter().map(choice).collect(), current.unwrap_or(0));
            }
            Ok(Reply::Answered(answered)) if answered.is_right => {
                self.lesson = Some(answered.clone());
                // The step may have been seen to pass first, and its page has the explanation too.
                if !matches!(&self.page, Some(Page::Passed(report)) if report.step == answered.step) {
                    self.turn_to(Some(Page::Answered(answered)));
                }
            }
            // The learner has closed it, or has opened something else.
            Ok(Reply::Usage(_) | Reply::Diagnosis(_))
                if !matches!(self.page, Some(Page::Awaiting(_) | Page::Usage(_))) => {}
            Ok(Reply::Usage(usage)) => self.page = Some(Page::Usage(usage)),
            reply => Page::of(reply).into_iter().for_each(|page| self.turn_to(Some(page))),
        }
    }

    /// The open page's commands, and then the task's.
    pub fn commands(&self, view: &View) -> Vec<String> {
        let of_task = view.lab.iter().flat_map(|lab| markdown::commands(&lab.text));
        let mut commands = Vec::new();
        for command in self.page.iter().flat_map(Page::commands).chain(of_task) {
            commands.extend(Some(command).filter(|command| !commands.contains(command)));
        }
        commands
    }
}
