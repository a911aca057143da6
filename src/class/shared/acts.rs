//! What a coach does with each of its learner's requests.

use tokio::sync::{mpsc, oneshot, watch};

use super::Campus;
use super::coach::{Coach, Wish};
use super::desk::{Act, Desk, Reply, Status, no_lab};
use crate::engine::{Attempt, Patience, sweep};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Phase;

pub type Errand = (Act, oneshot::Sender<Result<Reply>>);

impl Campus {
    fn is_present(&self, number: u32) -> bool {
        self.room.state().learners.get(&number).is_some_and(|learner| !learner.is_removed)
    }

    /// Refuses the next request of a learner whose store cannot be opened. False if they are removed first.
    pub(super) async fn turn_away(
        &self,
        number: u32,
        errands: &mut mpsc::Receiver<Errand>,
        desk: &watch::Sender<Desk>,
    ) -> Result<bool> {
        let (cause, mut announcements) = ("the server cannot read your progress", self.room.announcements());
        desk.send_modify(|desk| desk.status = Status::Trouble(cause.to_owned()));
        while self.is_present(number) {
            tokio::select! {
                _ = announcements.changed() => {}
                Some((_, reply)) = errands.recv() => {
                    let _ = reply.send(Err(Error::environment(cause).hint("tell the instructor")));
                    return Ok(true);
                }
            }
        }
        self.fence.expel(number).await?;
        Ok(false)
    }
}

impl Coach {
    /// Returns once the learner has been removed, and what they had on the cluster with them.
    pub async fn run(&self, mut errands: mpsc::Receiver<Errand>) -> Result<()> {
        let mut announcements = self.campus.room.announcements();
        let mut work = Box::pin(self.work(Wish::AsBefore));
        while self.campus.is_present(self.number) {
            tokio::select! {
                never = &mut work => match never {},
                _ = announcements.changed() => {}
                Some((act, reply)) = errands.recv() => {
                    // The learner has given up waiting, and has been shown an error.
                    if reply.is_closed() {
                        continue;
                    }
                    let served = self.serve(act).await.map(|(reply, wish)| {
                        if let Some(wish) = wish {
                            // Before the reply, so that the learner cannot take the old state for the new.
                            self.set_status(Status::Busy("Getting your lab ready".to_owned()));
                            work = Box::pin(self.work(wish));
                        }
                        reply
                    });
                    let _ = reply.send(served);
                }
            }
        }
        drop((work, errands));
        self.campus.fence.expel(self.number).await?;
        self.arrange(Wish::Nothing).await?;
        sweep(&self.home, &self.campus.link, Patience::UntilGone, &Progress::silent()).await
    }

    fn running(&self) -> Result<Attempt> {
        let attempt = self.attempt()?.ok_or_else(no_lab)?;
        self.bulletin().require_open(&attempt.record.lab).map(|()| attempt)
    }

    fn is_setting_up(&self, lab: &str) -> Result<bool> {
        let building = self.attempt()?.filter(|it| it.record.lab == lab && it.site.phase == Phase::Building);
        building.map_or(Ok(false), |attempt| self.home.is_in_use(&attempt.site))
    }

    async fn serve(&self, act: Act) -> Result<(Reply, Option<Wish>)> {
        let wish = |wish| Ok((Reply::default(), Some(wish)));
        let (text, is_right) = match act {
            Act::Open { lab } => {
                self.bulletin().require_open(&lab)?;
                return if self.is_setting_up(&lab)? { Ok((Reply::default(), None)) } else { wish(Wish::Lab(lab)) };
            }
            Act::Reset => return wish(Wish::Afresh(self.running()?.record.lab)),
            Act::Stop => return wish(Wish::Nothing),
            Act::Hint => (self.bulletin().hint(&self.running()?)?, false),
            Act::Solution => (self.bulletin().solution(&self.running()?)?, false),
            Act::Answer { text } => {
                let attempt = self.running()?;
                if attempt.site.phase != Phase::Ready {
                    return Err(Error::environment("the lab is still being set up").hint("try again in a moment"));
                }
                let link = std::future::ready(Ok(self.campus.link.clone()));
                let (question, is_right) = attempt.answer_through(link, &text).await?;
                // Until the next grading, which is the first to count this answer.
                self.desk.send_if_modified(|desk| {
                    let is_live = desk.status == Status::Ready;
                    if is_live {
                        desk.status = Status::Busy("Grading your answer".to_owned());
                    }
                    is_live
                });
                (question.explain.clone().filter(|_| is_right).unwrap_or_default(), is_right)
            }
        };
        Ok((Reply { text, is_right }, None))
    }
}
