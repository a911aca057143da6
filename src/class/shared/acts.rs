//! What a coach does with each of its learner's requests.

use tokio::sync::{mpsc, oneshot};

use super::coach::{Coach, Wish};
use super::desk::{Act, Reply, Status, no_lab};
use crate::engine::{Attempt, Patience, sweep};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Phase;

pub type Errand = (Act, oneshot::Sender<Result<Reply>>);

impl Coach {
    /// Returns once the learner has been removed, and what they had on the cluster with them.
    pub async fn run(&self, mut errands: mpsc::Receiver<Errand>) -> Result<()> {
        let mut announcements = self.campus.room.announcements();
        let mut work = Box::pin(self.work(Wish::AsBefore));
        while self.campus.room.state().learners.get(&self.number).is_some_and(|learner| !learner.is_removed) {
            tokio::select! {
                never = &mut work => match never {},
                _ = announcements.changed() => {}
                Some((act, reply)) = errands.recv() => {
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

    async fn serve(&self, act: Act) -> Result<(Reply, Option<Wish>)> {
        let wish = |wish| Ok((Reply::default(), Some(wish)));
        let (text, is_right) = match act {
            Act::Open { lab } => return self.bulletin().require_open(&lab).and_then(|()| wish(Wish::Lab(lab))),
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
