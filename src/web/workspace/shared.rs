//! One learner's workspace, as every route can reach it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::calls::{self, Caller, Calls};
use super::screen::{Screen, Standing};
use super::terminal::{Terminals, Viewer};
use crate::error::{Error, Result};
use crate::pty::{self, OpenTerminal};
use crate::tutor::shell::ShellPod;
use crate::tutor::{Activities, View};

const MOST_TERMINALS: u32 = 128;
const MOST_TERMINALS_IN_A_POD: u32 = 8;
const START_LIMIT: Duration = Duration::from_mins(2);

pub struct Shared {
    pub view: watch::Receiver<View>,
    pub tutor: Caller,
    pub terminals: Terminals,
    /// Where the learner's shell and files are, if not on this machine.
    pub shell_pod: Option<Arc<ShellPod>>,
    /// How many of the instructor's pages show the learner's terminal.
    pub watchers: watch::Sender<usize>,
    /// Anything that is in a `Screen`.
    pub changed: watch::Sender<()>,
}

impl Shared {
    pub fn new(activities: &Activities) -> (Arc<Self>, Calls) {
        let ((tutor, calls), (watchers, changed)) = (calls::channel(), Default::default());
        let (view, shell_pod) = (activities.watch(), activities.session().shell_pod.clone());
        let terminals = Terminals::new(if shell_pod.is_some() { MOST_TERMINALS_IN_A_POD } else { MOST_TERMINALS });
        (Arc::new(Self { view, tutor, terminals, shell_pod, watchers, changed }), calls)
    }

    pub fn screen(&self) -> Screen {
        let (is_closed, is_watched) = (self.is_closed(), *self.watchers.borrow() > 0);
        let view = self.view.borrow().clone();
        Screen::of(view, Standing { terminals: self.terminals.numbers(), is_watched, is_closed })
    }

    /// Whether its tutor has gone.
    pub fn is_closed(&self) -> bool {
        self.view.has_changed().is_err()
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

    pub async fn serve(&self, calls: &mut Calls, activities: &Activities) -> Result<()> {
        tokio::select! {
            ended = activities.run() => ended,
            never = calls.answer(activities) => match never {},
            never = self.pass_changes_on() => match never {},
        }
    }

    async fn pass_changes_on(&self) -> Infallible {
        let (mut views, mut terminals, mut watchers) =
            (self.view.clone(), self.terminals.watch(), self.watchers.subscribe());
        loop {
            tokio::select! {
                Ok(()) = views.changed() => {}
                _ = terminals.changed() => {}
                _ = watchers.changed() => {}
            }
            self.changed.send_replace(());
        }
    }
}
