//! Everything that the server knows of a class. No I/O, and no clock.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::Class;
use crate::class::limits::{Allowance, LONGEST_POLL, clipped};
use crate::class::progress::Activity;
use crate::class::protocol::{Entry, Report};
use crate::class::{Bulletin, ClassLab, LabResult, StepResult, Syllabus};

const MESSAGES_SHOWN: usize = 10;
/// A podlab that is running asks for news again within this many seconds.
const IN_TOUCH_SECONDS: i64 = LONGEST_POLL.as_secs().cast_signed() + 5;

/// Whether the class has all of a learner's results.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Received {
    /// Their podlab may hold results that it has not sent.
    #[default]
    Unconfirmed,
    All,
    /// The instructor has added their report from a file.
    Late,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Learner {
    pub number: u32,
    pub name: String,
    pub token_digest: String,
    pub seed: u32,
    pub is_removed: bool,
    pub heard_at: i64,
    pub activity: Option<Activity>,
    pub activity_sequence: i64,
    pub hand: Option<Hand>,
    pub hand_sequence: i64,
    #[serde(default)]
    pub received: Received,
    /// The learner's results by lab. Each is stored as a record of its own.
    #[serde(skip)]
    pub results: BTreeMap<String, ReportedResult>,
    #[serde(skip)]
    pub allowance: Allowance,
    /// Whether this run of the server has heard from them.
    #[serde(skip)]
    pub is_heard: bool,
    /// The room's revision at this learner's last change. A dashboard is sent only newer learners.
    #[serde(skip)]
    pub revision: u64,
}

impl Learner {
    pub fn has_finished(&self, class_lab: &ClassLab) -> bool {
        self.results.get(&class_lab.id).is_some_and(|reported| reported.result.is_finished(class_lab))
    }

    /// The learner's results in `lab`, with the time that they have spent so far on a step that is under way.
    pub fn steps_of(&self, lab: &ClassLab) -> Vec<StepResult> {
        let mut steps =
            self.results.get(&lab.id).map(|reported| reported.result.fitted_to(lab).steps).unwrap_or_default();
        if let Some(activity) = self.activity.as_ref().filter(|activity| activity.lab == lab.id)
            && let Some(step) = steps.iter_mut().find(|step| step.id == activity.step && step.earned.is_none())
        {
            step.seconds = step.seconds.max(u32::try_from(self.heard_at - activity.since).unwrap_or(0));
        }
        steps
    }

    /// The learner's points in every lab that the class has ever taught.
    pub fn points(&self, class: &Class) -> u32 {
        let labs = self.results.keys().filter_map(|lab| class.ever_taught(lab));
        labs.flat_map(|lab| self.steps_of(&lab)).filter_map(|step| step.earned).sum()
    }

    /// The highest sequence number of any report on their labs.
    pub fn last_sequence(&self) -> i64 {
        self.results.values().map(|reported| reported.sequence).fold(self.activity_sequence, i64::max)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Hand {
    pub since: i64,
    /// A hand that was raised later has a higher ticket.
    pub ticket: u32,
    pub note: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReportedResult {
    pub learner: u32,
    pub sequence: i64,
    pub result: LabResult,
    #[serde(skip)]
    pub revision: u64,
}

#[derive(Debug)]
pub struct State {
    pub class: Class,
    pub learners: BTreeMap<u32, Learner>,
    pub(super) by_token: HashMap<String, u32>,
    /// Counts changes, so that a dashboard is sent only what is new to it.
    pub(super) revision: u64,
    pub(super) class_revision: u64,
}

impl State {
    pub fn new(mut class: Class, learners: Vec<Learner>, results: Vec<ReportedResult>) -> Self {
        // podlab 0.1.0 kept the results of a lab that left the class, and nothing else about it.
        for ReportedResult { result, .. } in &results {
            if class.ever_taught(&result.lab).is_none() {
                class.former_labs.push(result.implied_lab(results.iter().map(|reported| &reported.result)));
            }
        }
        let by_token = learners.iter().map(|learner| (learner.token_digest.clone(), learner.number)).collect();
        let mut learners: BTreeMap<_, _> = learners.into_iter().map(|learner| (learner.number, learner)).collect();
        for reported in results {
            if let Some(learner) = learners.get_mut(&reported.learner) {
                learner.results.insert(reported.result.lab.clone(), reported);
            }
        }
        Self { class, learners, by_token, revision: 0, class_revision: 0 }
    }

    pub fn present(&self) -> impl Iterator<Item = &Learner> {
        self.learners.values().filter(|learner| !learner.is_removed)
    }

    pub fn received_from(&self, learner: &Learner) -> Received {
        let has_finished = || self.class.labs.iter().all(|class_lab| learner.has_finished(class_lab));
        match learner.received {
            Received::Unconfirmed if self.class.shared.is_some() || has_finished() => Received::All,
            received => received,
        }
    }

    /// The names of the learners who may have results that they have not sent. With the time of a server that is
    /// running, it leaves out those who are in touch with it, since they send theirs as the class ends.
    pub fn unconfirmed(&self, now: Option<i64>) -> Vec<String> {
        let is_in_touch =
            |learner: &Learner| learner.is_heard && now.is_some_and(|now| now - learner.heard_at <= IN_TOUCH_SECONDS);
        let doubtful = self.present().filter(|it| self.received_from(it) == Received::Unconfirmed && !is_in_touch(it));
        doubtful.map(|learner| learner.name.clone()).collect()
    }

    /// What the grade book covers: the class's labs, and any former lab or step in which a learner has points.
    pub fn graded_labs(&self) -> Syllabus {
        let has_points = |lab: &str, step: &str| {
            self.present()
                .any(|learner| learner.results.get(lab).is_some_and(|reported| reported.result.has_passed(step)))
        };
        let mut labs = self.class.all_ever_taught();
        labs.retain_mut(|ClassLab { id, steps, .. }| {
            if self.class.lab(id).is_none() {
                return steps.iter().any(|class_step| has_points(id, &class_step.id));
            }
            steps.retain(|class_step| self.class.teaches(id, &class_step.id) || has_points(id, &class_step.id));
            true
        });
        labs
    }

    fn hands(&self) -> impl Iterator<Item = &Hand> {
        self.present().filter_map(|learner| learner.hand.as_ref())
    }

    /// The learner, marked as changed.
    pub(super) fn touch(&mut self, number: u32) -> Option<&mut Learner> {
        self.revision += 1;
        let learner = self.learners.get_mut(&number)?;
        learner.revision = self.revision;
        Some(learner)
    }

    /// Takes a report in, unless a later one has been. One about a lab that the class never had is dropped.
    /// `ahead` is how far the sender's clock is in front of `now`.
    pub(super) fn take(&mut self, number: u32, Entry { sequence, report }: Entry, now: i64, ahead: i64) -> Option<()> {
        match report {
            Report::Lab(result) => {
                let mut result = result.fitted_to(&self.class.ever_taught(&result.lab)?);
                let learner = self.touch(number)?;
                let before = learner.results.get(&result.lab);
                if before.is_none_or(|reported| reported.sequence < sequence) {
                    if let Some(before) = before {
                        result.keep_points_of(&before.result);
                    }
                    let reported = ReportedResult { learner: number, sequence, result, revision: learner.revision };
                    learner.results.insert(reported.result.lab.clone(), reported);
                }
            }
            Report::Activity(activity) => {
                let activity = activity.filter(|it| self.class.teaches(&it.lab, &it.step));
                let learner = self.touch(number).filter(|learner| learner.activity_sequence < sequence)?;
                let on_time =
                    |it: Activity| Activity { since: it.since.saturating_sub(ahead).clamp(0, now), ..it.clipped() };
                learner.activity = activity.map(on_time);
                learner.activity_sequence = sequence;
            }
            Report::Hand(note) => {
                let ticket = self.hands().map(|hand| hand.ticket).max().unwrap_or(0) + 1;
                let learner = self.touch(number).filter(|learner| learner.hand_sequence < sequence)?;
                let (since, ticket) = learner.hand.as_ref().map_or((now, ticket), |hand| (hand.since, hand.ticket));
                learner.hand = note.map(|note| Hand { since, ticket, note: clipped(&note) });
                learner.hand_sequence = sequence;
            }
        }
        Some(())
    }

    pub(super) fn bulletin(&self, number: u32, edition: &str) -> Bulletin {
        let Some(learner) = self.learners.get(&number).filter(|learner| !learner.is_removed) else {
            let farewell = Some("The instructor has removed you from the class.".to_owned());
            return Bulletin { farewell, ..Bulletin::default() };
        };
        let mine = self.class.messages.iter().filter(|message| message.to.is_none_or(|to| to == number));
        Bulletin {
            labs: self.class.labs.clone(),
            withheld: self.class.withheld,
            messages: mine.clone().skip(mine.count().saturating_sub(MESSAGES_SHOWN)).cloned().collect(),
            place: learner.hand.as_ref().map(|own| self.hands().filter(|hand| hand.ticket <= own.ticket).count()),
            finished: self
                .class
                .labs
                .iter()
                .filter(|class_lab| learner.has_finished(class_lab))
                .map(|class_lab| class_lab.id.clone())
                .collect(),
            holding_work: learner
                .results
                .iter()
                .filter(|(_, it)| it.result.holds_work)
                .map(|(lab, _)| lab.clone())
                .collect(),
            farewell: self.class.has_ended.then(|| "The class has ended.".to_owned()),
            edition: edition.to_owned(),
        }
    }
}
