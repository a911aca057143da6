//! The learner's own machine as the tutor's place. It chooses the lesson that suits their situation.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::process::Command as Program;
use std::rc::Rc;

use async_trait::async_trait;

use super::catalogue::catalogue;
use super::class_policy::{ClassPolicy, running_in};
use super::classroom::Classroom;
use super::command::{Activity, Choice, Command, DRILL_LENGTHS, EXAM_LENGTHS, Reply};
use super::course::Course;
use super::drill::Drill;
use super::enrolled::Enrolled;
use super::exam::ExamPolicy;
use super::exam_gate::{self, DuringExam};
use super::guide::Guide;
use super::handle::{Inbox, Tutor};
use super::lifecycle::{Lifecycle, Mode};
use super::own_cluster::OwnCluster;
use super::place::{Lesson, Place};
use super::policy::Policy;
use super::publisher::Publisher;
use super::remote::Remote;
use super::session::{ASKS_NOBODY, Session};
use crate::class::learner::Enrolment;
use crate::diagnose::{Diagnosis, Usage};
use crate::engine::Meter;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Purpose;

struct OwnMachine {
    session: Session,
    view: Publisher,
    class: RefCell<Option<Rc<Enrolled>>>,
    meter: Cell<Meter>,
}

/// Runs a tutor for as long as a command line's `front_end` does. `log` is told what a guided lab waits for.
pub async fn at_terminal<T>(
    session: &Session,
    log: &Progress,
    front_end: impl AsyncFnOnce(&Tutor) -> Result<T>,
) -> Result<T> {
    let (tutor, inbox) = Tutor::new();
    run(session.clone(), Mode::Terminal { log: log.clone() }, inbox, front_end(&tutor)).await
}

/// Runs a tutor that stays between activities. Nobody is at the terminal, so its waits go into the view.
pub async fn in_background<T>(session: &Session, front_end: impl AsyncFnOnce(&Tutor) -> Result<T>) -> Result<T> {
    let (tutor, inbox) = Tutor::new();
    let is_in_class = Enrolment::find(&session.home)?.is_some() && session.running_exam()?.is_none();
    let session =
        Session { progress: inbox.view.progress(&Progress::silent()), confirm: ASKS_NOBODY, ..session.clone() };
    let attending = async {
        if is_in_class {
            // The page shows why not, when the learner asks for a lab.
            let _ = tutor.send(Command::Begin(Activity::Labs(None))).await;
        }
        front_end(&tutor).await
    };
    run(session, Mode::Background, inbox, attending).await
}

async fn run<T>(
    session: Session,
    mode: Mode,
    mut inbox: Inbox,
    front_end: impl Future<Output = Result<T>>,
) -> Result<T> {
    let place = OwnMachine { session, view: inbox.view.clone(), class: RefCell::default(), meter: Cell::default() };
    let lifecycle = Lifecycle::new(&place, mode, &inbox.view);
    tokio::select! {
        biased;
        Err(error) = Box::pin(lifecycle.run(&mut inbox.requests)) => Err(error),
        ended = Box::pin(front_end) => ended,
    }
}

fn require_within(count: usize, range: &RangeInclusive<i64>, what: &str) -> Result<()> {
    let error = || Error::input(format!("give from {} to {} {what}", range.start(), range.end()));
    i64::try_from(count).is_ok_and(|count| range.contains(&count)).then_some(()).ok_or_else(error)
}

impl OwnMachine {
    /// The class that the learner is in now. Another podlab may have joined or left one.
    fn enrolled(&self) -> Result<Option<Rc<Enrolled>>> {
        let mut class = self.class.borrow_mut();
        if !class.as_ref().map_or(Ok(false), |class| class.enrolment.still_stands())? {
            *class = Enrolment::find(&self.session.home)?.map(|it| Rc::new(Enrolled::new(it, &self.session.progress)));
        }
        Ok(class.clone())
    }

    /// The class that a lesson belongs to. A lesson that `begins` a lab may name it in `choice`.
    async fn class_for(&self, begins: bool, choice: Option<&Choice>) -> Result<Option<Rc<Enrolled>>> {
        let Some(class) = self.enrolled()? else { return Ok(None) };
        let is_shared = class.enrolment.is_shared();
        if is_shared && begins && self.session.home.is_drilling()? {
            return Err(Error::input("a drill is under way, and podlab's commands act on its task")
                .hint("quit the drill to go on with the class"));
        }
        if is_shared && self.session.shared_class()?.is_none() {
            return Ok(None);
        }
        // A server that is away stops nothing: the last bulletin stands.
        let _ = class.enrolment.catch_up().await;
        if let Some(farewell) = class.enrolment.part()? {
            if is_shared {
                let next = "from now on, `podlab` takes you through the course on a cluster of your own";
                return Err(Error::input(farewell).hint(next));
            }
            self.session.progress.note(format!("{farewell} podlab goes on by itself."));
            return Ok(None);
        }
        let bulletin = class.bulletin()?;
        let is_of_class = match choice {
            _ if is_shared => true,
            Some(choice) => bulletin.lab(&choice.lab).is_some(),
            None if begins => true,
            None => running_in(&self.session, &*class)?.is_some_and(|(_, it)| bulletin.lab(&it.lab).is_some()),
        };
        if let Some(choice) = choice.filter(|_| is_of_class) {
            choice.require_plain_in_class()?;
            bulletin.require_open(&choice.lab)?;
        }
        Ok(is_of_class.then_some(class))
    }

    fn guide(&self, policy: impl Policy + 'static, activity: Option<&Activity>) -> Rc<dyn Lesson> {
        let host = Rc::new(OwnCluster::new(&self.session));
        Rc::new(Guide::new(host, Rc::new(policy), activity, &self.view, &self.session.progress))
    }
}

#[async_trait(?Send)]
impl Place for OwnMachine {
    fn classroom(&self) -> Result<Option<Rc<dyn Classroom>>> {
        Ok(self.enrolled()?.map(|class| class as Rc<dyn Classroom>))
    }

    fn under_way(&self) -> Result<Option<(String, Activity)>> {
        let home = &self.session.home;
        if let Some(exam) = self.session.running_exam()? {
            return Ok(exam.handed_in.is_none().then(|| (exam.record.id.to_string(), Activity::Sitting)));
        }
        let Some(site) = home.current_site()? else { return Ok(None) };
        let attempt = home.store.attempt(site.attempt)?;
        let is_open = attempt.purpose == Purpose::Learner && !attempt.is_finished && !home.is_drilling()?;
        Ok(is_open.then_some((site.id, Activity::Labs(None))))
    }

    async fn admit(&self, command: &Command) -> Result<()> {
        let Command::Begin(activity) = command else { return Ok(()) };
        match (activity, activity.choice(), self.enrolled()?) {
            (Activity::Drill(options), ..) => require_within(options.count, &DRILL_LENGTHS, "tasks")?,
            (Activity::Exam(options), ..) => require_within(options.minutes as usize, &EXAM_LENGTHS, "minutes")?,
            (Activity::Sitting | Activity::Marking { .. } | Activity::Abandoning, ..) => {
                return self.session.exam_under_way().map(drop);
            }
            (_, Some(Choice { lab, .. }), Some(class))
                if class.enrolment.is_shared() || class.bulletin()?.lab(&lab).is_some() =>
            {
                class.bulletin()?.require_open(&lab)?;
            }
            (_, Some(choice), _) => drop(self.session.catalog()?.find(&choice.lab)?),
            (_, None, _) => {}
        }
        exam_gate::admit(&self.session, DuringExam::Barred).await
    }

    async fn begin(&self, activity: Activity) -> Result<Rc<dyn Lesson>> {
        let Self { session, view, .. } = self;
        let choice = activity.choice();
        let guided = Some(&activity);
        if choice.is_some() || matches!(activity, Activity::Drill(_) | Activity::Exam(_)) {
            session.require_consent_to_leave(choice.as_ref().map(|choice| &*choice.lab)).await?;
        }
        Ok(match activity {
            Activity::Drill(options) => self.guide(Drill::begin(session, view, options).await?, guided),
            _ if !activity.kind().is_of_labs() => self.guide(ExamPolicy::new(session, view, &activity)?, guided),
            _ => match self.class_for(true, choice.as_ref()).await? {
                Some(class) if class.enrolment.is_shared() => Rc::new(Remote::new(session, view, class, guided)),
                Some(class) => self.guide(ClassPolicy::new(session, view, class)?.on_own_cluster().await?, guided),
                None => self.guide(Course::guided(session, view, choice.as_ref()).await?, guided),
            },
        })
    }

    async fn for_command(&self, command: &Command) -> Result<Rc<dyn Lesson>> {
        let Self { session, view, .. } = self;
        let choice = if let Command::Open(choice) = command { Some(choice) } else { None };
        if matches!(command, Command::Open(_) | Command::Stop { .. }) {
            session.require_consent_to_leave(choice.map(|choice| &*choice.lab)).await?;
        }
        Ok(match self.class_for(choice.is_some(), choice).await? {
            Some(class) if class.enrolment.is_shared() => Rc::new(Remote::new(session, view, class, None)),
            Some(class) => self.guide(ClassPolicy::new(session, view, class)?, None),
            None => self.guide(Course::for_one_command(session, view), None),
        })
    }

    fn catalogue(&self) -> Result<Reply> {
        catalogue(&self.session).map(Reply::Labs)
    }

    async fn diagnose(&self) -> Result<Diagnosis> {
        let (link, namespace) = self.session.connect(None).await?;
        link.diagnose(&namespace, None).await
    }

    async fn usage(&self) -> Result<Usage> {
        let (link, namespace) = self.session.connect(None).await?;
        let mut meter = self.meter.take();
        let usage = self.session.usage(&link, Some(&namespace), &mut meter).await;
        self.meter.set(meter);
        usage
    }

    async fn shell(&self) -> Result<Program> {
        self.session.shell().await
    }
}
