//! One learner's workspace, as every route can reach it.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::replies::PageReply;
use super::screen::Screen;
use super::terminal::{Terminals, Viewer};
use crate::error::{Error, Result};
use crate::pty::{self, OpenTerminal};
use crate::tutor::shell::ShellPod;
use crate::tutor::{Command, Guest, Tutor};

const MOST_TERMINALS: u32 = 128;
const MOST_TERMINALS_IN_A_POD: u32 = 8;
const START_LIMIT: Duration = Duration::from_mins(2);

pub struct Workspace {
    pub tutor: Tutor,
    pub terminals: Terminals,
    /// Where the learner's shell and files are, if not on this machine.
    pub shell_pod: Option<Arc<ShellPod>>,
    /// How many of the instructor's pages show the learner's terminal.
    pub watchers: watch::Sender<usize>,
    /// Changes with anything that is in a `Screen`.
    pub changed: watch::Sender<()>,
}

impl Workspace {
    /// Its terminals close when the tutor does.
    pub fn open(tutor: Tutor, shell_pod: Option<Arc<ShellPod>>) -> Arc<Self> {
        let terminals = Terminals::new(if shell_pod.is_some() { MOST_TERMINALS_IN_A_POD } else { MOST_TERMINALS });
        let watchers = watch::Sender::default();
        let workspace = Arc::new(Self { tutor, terminals, shell_pod, watchers, changed: watch::Sender::default() });
        tokio::spawn(workspace.clone().pass_changes_on());
        workspace
    }

    fn guest(&self) -> Option<Guest> {
        self.shell_pod.as_ref().map(|_| Guest { folders: ShellPod::folders() })
    }

    pub fn screen(&self) -> Result<Screen> {
        // The last view comes before the closing, so this is read first.
        let is_closed = self.tutor.is_closed();
        let mut view = self.tutor.view();
        if let Some(guest) = self.guest() {
            view = guest.view(&view)?;
        }
        let is_watched = *self.watchers.borrow() > 0;
        Ok(Screen { terminals: self.terminals.numbers(), is_watched, is_closed, ..Screen::of(view) })
    }

    pub async fn send(&self, command: Command) -> Result<PageReply> {
        let reply = self.tutor.send(command).await;
        match self.guest() {
            Some(guest) => guest.reply(reply, &self.tutor.view()).map(PageReply::of),
            None => reply.map(PageReply::of),
        }
    }

    /// Starts the terminal unless it runs.
    pub async fn terminal(&self, number: u32, size: [u16; 2]) -> Result<Viewer> {
        let viewing = self.terminals.view(number, size, |size| self.start_shell(number, size));
        let too_slow =
            |_| Err(Error::environment("your shell has not started within 2 min").hint("open another terminal"));
        tokio::time::timeout(START_LIMIT, viewing).await.unwrap_or_else(too_slow)
    }

    async fn start_shell(&self, number: u32, size: [u16; 2]) -> Result<OpenTerminal> {
        match &self.shell_pod {
            Some(pod) => pod.open_terminal(number, size).await,
            None => pty::open(self.tutor.shell().await?, size),
        }
    }

    async fn pass_changes_on(self: Arc<Self>) {
        let mut views = self.tutor.watch();
        let mut terminals = self.terminals.watch();
        let mut watchers = self.watchers.subscribe();
        while !self.tutor.is_closed() {
            tokio::select! {
                _ = views.changed() => {}
                _ = terminals.changed() => {}
                _ = watchers.changed() => {}
            }
            self.changed.send_replace(());
        }
        self.terminals.close();
    }
}
