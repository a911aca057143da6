//! The clusters of an exam's control-plane tasks. Each takes a core, so only that of the current task runs.

use std::process::Stdio;
use std::time::Duration;

use super::Exam;
use super::sitting::lock_path;
use crate::cluster::Access;
use crate::engine::{Attempt, Home, Link, run_on_node};
use crate::error::{Doing, Error, Result};
use crate::lab::CONTROL_PLANE_NODE;
use crate::paths::Lock;
use crate::progress::Progress;
use crate::provider;

/// This is long enough for a control plane to start again, and then its pods.
pub(super) const SETTLING_LIMIT: Duration = Duration::from_mins(5);

/// The machine's own timers stand still while it is suspended, so the deadline is set anew at each resume. At the
/// deadline it refuses the host's connections to its API server, with no podlab alive.
const DEADLINE: &str = include_str!("deadline.sh");

/// Resumes a task's cluster. With `time_left`, the candidate's credentials work for that long.
pub(super) async fn resume(attempt: &Attempt, time_left: Option<Duration>, progress: &Progress) -> Result<Link> {
    let provider = provider::open(&attempt.site.target, &attempt.home.settings);
    provider.up(None, progress).await?;
    let seconds = time_left.map(|left| left.as_secs().to_string()).unwrap_or_default();
    match run_on_node(provider.as_ref(), CONTROL_PLANE_NODE, &format!("seconds={seconds}\n{DEADLINE}")).await? {
        (0, _) => Link::to(&attempt.home, &attempt.site).await,
        (_, said) => Err(Error::environment(format!("the exam's deadline could not be set on the machine: {said}"))),
    }
}

pub(super) async fn suspend(attempt: &Attempt, progress: &Progress) -> Result<()> {
    provider::open(&attempt.site.target, &attempt.home.settings).suspend(&|| true, progress).await
}

/// Lets the machine of a task that the candidate has left settle, and then suspends it.
pub async fn rest(home: &Home, number: u32) -> Result<()> {
    let Some(exam) = Exam::open(home)? else { return Ok(()) };
    let attempt = exam.attempt(exam.assigned(number)?)?;
    let link = Link::to(home, &attempt.site).await?;
    // What never comes to rest is suspended as it is.
    let _ = attempt.settle(&link, SETTLING_LIMIT).await;
    // The candidate may be back, or the exam may be being graded.
    let is_left = || {
        let is_elsewhere = Exam::open(home).is_ok_and(|exam| exam.is_some_and(|it| it.record.current != number));
        is_elsewhere && Lock::is_held(&lock_path(home)).is_ok_and(|is_held| !is_held)
    };
    link.provider.suspend(&is_left, &Progress::silent()).await
}

impl Exam<'_> {
    /// The candidate's credentials for the current task.
    pub fn credentials(&self) -> Result<Access> {
        match self.current_attempt()?.site.target {
            target if target.kubeadm().is_some() => Link::access(self.home, &target),
            _ => self.exam_site()?.credentials(),
        }
    }

    /// Makes this the current task, with its cluster running.
    pub async fn go_to(&mut self, number: u32, progress: &Progress) -> Result<()> {
        let before = self.record.current;
        let left = self.current_attempt()?;
        self.turn_to(number)?;
        if before != number && left.site.target.kubeadm().is_some() {
            self.rest_later(before)?;
        }
        let attempt = self.current_attempt()?;
        if attempt.site.target.kubeadm().is_some()
            && let Err(error) = resume(&attempt, self.time_left(), progress).await
        {
            // The candidate must still be able to pass through this task.
            progress.note(format!("Warning: the cluster of task {number} does not run: {error}"));
        }
        Ok(())
    }

    /// Runs `rest` in a process of its own, since it takes minutes and the command that left the task returns at once.
    fn rest_later(&self, number: u32) -> Result<()> {
        let paths = &self.home.settings.paths;
        let activity = "start the podlab that suspends the task's cluster";
        let mut podlab = tokio::process::Command::new(std::env::current_exe().doing(activity)?);
        podlab.args(["exam", "rest", &number.to_string()]).envs(paths.variables()).process_group(0);
        podlab.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop).doing(activity)
    }
}
