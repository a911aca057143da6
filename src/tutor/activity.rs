//! The things that a learner can be doing, each from its beginning to its end.

use std::ops::RangeInclusive;
use std::rc::Rc;

use serde::Deserialize;

use super::command::{Choice, Command};
use super::drill::{DRILL_LENGTHS, DrillOptions};
use super::exam_gate::{self, DuringExam, latest_marks, remove_remains, strays_text};
use super::policy::KEPT;
use super::session::Session;
use super::sitting::{EXAM_LENGTHS, ExamOptions};
use super::teaching::Tutor;
use super::view::Ending;
use crate::engine::RemovalWait;
use crate::error::{Error, ErrorKind, Result};
use crate::store::Purpose;
use crate::text::joined;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Activity {
    /// The course or the class, from this lab or else from where the learner left it.
    Labs(Option<String>),
    Drill(DrillOptions),
    Exam(ExamOptions),
    /// The exam that is under way.
    #[serde(skip)]
    Sitting,
    /// Judges what is left of an exam that was handed in.
    Marking {
        accept: bool,
    },
    Abandoning,
}

/// Shows an activity to the learner, who may call it off.
pub trait Attendant {
    async fn until_called_off<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T>;

    /// Has the tutor guide the learner, and closes it however that ends.
    async fn attend(&self, tutor: &Rc<Tutor>) -> Result<()>;
}

fn require_within(count: usize, range: &RangeInclusive<i64>, what: &str) -> Result<()> {
    let error = || Error::input(format!("give from {} to {} {what}", range.start(), range.end()));
    i64::try_from(count).is_ok_and(|count| range.contains(&count)).then_some(()).ok_or_else(error)
}

impl Activity {
    /// The exam or the lab that is running, with a name that tells it from any other.
    pub(super) fn under_way(session: &Session) -> Result<Option<(String, Self)>> {
        let home = &session.home;
        if let Some(exam) = session.running_exam()? {
            return Ok(exam.handed_in.is_none().then(|| (exam.record.id.to_string(), Self::Sitting)));
        }
        let Some(site) = home.current_site()? else { return Ok(None) };
        let attempt = home.store.attempt(site.attempt)?;
        let is_open = attempt.purpose == Purpose::Learner && !attempt.is_finished && !home.is_drilling()?;
        Ok(is_open.then_some((site.id, Self::Labs(None))))
    }

    /// Refuses it before anything is given up for it.
    pub(super) async fn admit(&self, session: &Session) -> Result<()> {
        if let (Self::Labs(lab), Some(class), None) = (self, session.shared_class()?, session.running_exam()?) {
            return lab.iter().try_for_each(|lab| class.bulletin()?.require_open(lab));
        }
        session.require_own_machine()?;
        match self {
            Self::Labs(lab) => lab.iter().try_for_each(|lab| session.catalog()?.find(lab).map(drop))?,
            Self::Drill(options) => require_within(options.count, &DRILL_LENGTHS, "tasks")?,
            Self::Exam(options) => require_within(options.minutes as usize, &EXAM_LENGTHS, "minutes")?,
            Self::Sitting | Self::Marking { .. } | Self::Abandoning => return session.exam_under_way().map(drop),
        }
        exam_gate::admit(session, DuringExam::Barred).await
    }

    pub(super) async fn pursue(self, session: &Session, attendant: &impl Attendant) -> Result<Option<Ending>> {
        match self {
            Self::Labs(mut named) => loop {
                let opening = Tutor::guided(session, named.as_deref().map(Choice::of));
                let tutor = Rc::new(attendant.until_called_off(opening).await?);
                attendant.attend(&tutor).await?;
                // After a lab that was chosen by name, the course goes on.
                if named.take().is_none() || !tutor.view().is_finished() {
                    return Ok(tutor.view().farewell.filter(|text| text != KEPT).map(Ending::Farewell));
                }
            },
            Self::Drill(options) => {
                let tutor = Rc::new(attendant.until_called_off(Tutor::for_drill(session, options)).await?);
                match attendant.attend(&tutor).await {
                    Err(error) if error.kind != ErrorKind::Interrupted => Err(error),
                    _ => Ok(tutor.view().drill.map(|drill| Ending::Drill(drill.results))),
                }
            }
            Self::Exam(options) => {
                let link = attendant.until_called_off(session.bring_up_for_exam()).await?;
                let started = attendant.until_called_off(session.start_exam(&link, options)).await;
                started.and(session.sweep_up(&link).await)?;
                end_exam(session, async |tutor| attendant.attend(tutor).await).await
            }
            Self::Sitting => end_exam(session, async |tutor| attendant.attend(tutor).await).await,
            Self::Marking { accept } => {
                end_exam(session, async |tutor| {
                    tutor.close(tutor.send(Command::Finish { accept }).await.map(drop)).await
                })
                .await
            }
            Self::Abandoning => {
                end_exam(session, async |_| session.exam_under_way()?.abandon(&session.progress).await.map(drop)).await
            }
        }
    }
}

/// Says how `work` has ended the exam that is under way, and removes its tasks.
async fn end_exam(session: &Session, work: impl AsyncFnOnce(&Rc<Tutor>) -> Result<()>) -> Result<Option<Ending>> {
    let exam = session.exam_under_way()?.record.id;
    work(&Rc::new(Tutor::for_exam(session))).await?;
    remove_remains(session, RemovalWait::UntilVacant).await?;
    Ok(Some(match latest_marks(session)?.filter(|marks| marks.id == exam) {
        Some(marks) => {
            let summary = joined([marks.summary()].into_iter().chain(strays_text(&marks.strays)), " ");
            Ending::Exam { summary, is_open: marks.open }
        }
        None => Ending::Farewell("The exam is abandoned, and does not count.".to_owned()),
    }))
}
