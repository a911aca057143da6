//! How a learner's lab runner answers each of their commands.

use tokio::sync::{mpsc, watch};

use super::SharedClass;
use super::lab_state::{LabCommand, LabState, PendingCommand, Reply, Status, no_lab};
use super::runner::{DesiredLab, LabRunner};
use crate::engine::{Attempt, RemovalWait, sweep};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Phase;

impl SharedClass {
    fn is_present(&self, number: u32) -> bool {
        self.room.state().learners.get(&number).is_some_and(|learner| !learner.is_removed)
    }

    /// Refuses the next request of a learner whose store cannot be opened. False if they are removed first.
    pub(super) async fn turn_away(
        &self,
        number: u32,
        commands: &mut mpsc::Receiver<PendingCommand>,
        lab_state: &watch::Sender<LabState>,
    ) -> Result<bool> {
        let (cause, mut announcements) = ("the server cannot read your progress", self.room.announcements());
        lab_state.send_modify(|lab_state| lab_state.status = Status::Trouble(cause.to_owned()));
        while self.is_present(number) {
            tokio::select! {
                _ = announcements.changed() => {}
                Some((_, reply)) = commands.recv() => {
                    let _ = reply.send(Err(Error::environment(cause).hint("tell the instructor")));
                    return Ok(true);
                }
            }
        }
        self.isolation.expel(number).await?;
        Ok(false)
    }
}

impl LabRunner {
    /// Returns once the learner has been removed, and what they had on the cluster with them.
    pub async fn run(&self, mut commands: mpsc::Receiver<PendingCommand>) -> Result<()> {
        let mut announcements = self.shared_class.room.announcements();
        let mut work = Box::pin(self.work(DesiredLab::AsBefore));
        while self.shared_class.is_present(self.number) {
            tokio::select! {
                never = &mut work => match never {},
                _ = announcements.changed() => {}
                Some((act, reply)) = commands.recv() => {
                    // The learner has given up waiting, and has been shown an error.
                    if reply.is_closed() {
                        continue;
                    }
                    let served = self.serve(act).await.map(|(reply, desired)| {
                        if let Some(desired) = desired {
                            // Before the reply, so that the learner cannot take the old state for the new.
                            self.set_status(Status::Busy("Getting your lab ready".to_owned()));
                            work = Box::pin(self.work(desired));
                        }
                        reply
                    });
                    let _ = reply.send(served);
                }
            }
        }
        drop((work, commands));
        self.shared_class.isolation.expel(self.number).await?;
        self.arrange(DesiredLab::Nothing).await?;
        sweep(&self.home, &self.shared_class.link, RemovalWait::UntilGone, &Progress::silent()).await
    }

    fn running(&self) -> Result<Attempt> {
        let attempt = self.attempt()?.ok_or_else(no_lab)?;
        self.bulletin().require_open(&attempt.record.lab).map(|()| attempt)
    }

    fn is_setting_up(&self, lab: &str) -> Result<bool> {
        let building = self.attempt()?.filter(|it| it.record.lab == lab && it.site.phase == Phase::Building);
        building.map_or(Ok(false), |attempt| self.home.is_in_use(&attempt.site))
    }

    async fn serve(&self, act: LabCommand) -> Result<(Reply, Option<DesiredLab>)> {
        let desired = |desired| Ok((Reply::default(), Some(desired)));
        let (text, is_right) = match act {
            LabCommand::Open { lab } => {
                self.bulletin().require_open(&lab)?;
                return if self.is_setting_up(&lab)? {
                    Ok((Reply::default(), None))
                } else {
                    desired(DesiredLab::Lab(lab))
                };
            }
            LabCommand::Reset => return desired(DesiredLab::Afresh(self.running()?.record.lab)),
            LabCommand::Stop => return desired(DesiredLab::Nothing),
            LabCommand::Hint => (self.bulletin().hint(&self.running()?)?, false),
            LabCommand::Solution => (self.bulletin().solution(&self.running()?)?, false),
            LabCommand::Answer { text } => {
                let attempt = self.running()?;
                if attempt.site.phase != Phase::Ready {
                    return Err(Error::environment("the lab is still being set up").hint("try again in a moment"));
                }
                let link = std::future::ready(Ok(self.shared_class.link.clone()));
                let (question, is_right) = attempt.answer_through(link, &text).await?;
                // Until the next grading, which is the first to count this answer.
                self.lab_state.send_if_modified(|lab_state| {
                    let is_live = lab_state.status == Status::Ready;
                    if is_live {
                        lab_state.status = Status::Busy("Grading your answer".to_owned());
                    }
                    is_live
                });
                (question.explain.clone().filter(|_| is_right).unwrap_or_default(), is_right)
            }
        };
        Ok((Reply { text, is_right }, None))
    }
}
