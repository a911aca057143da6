//! A learner's results and present activity, read from the store that their attempts are in.

use serde::{Deserialize, Serialize};

use super::limits::{LONGEST_CHANGES, MOST_CHECKS, clipped};
use super::syllabus::{ClassLab, ClassStep, Question};
use crate::catalog::Listed;
use crate::check::Verdict;
use crate::engine::{self, Home, Plan};
use crate::error::Result;
use crate::lab::{Lab, Role};
use crate::store::{Answer, AttemptRecord, Phase, Purpose, Store, now};

/// Over all of a learner's attempts: the best points for each step, and all the help that they took.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LabResult {
    pub lab: String,
    pub steps: Vec<StepResult>,
    /// An unfinished attempt at it has saved changes.
    #[serde(default, rename = "holdsWork")]
    pub holds_work: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", default)]
pub struct StepResult {
    pub id: String,
    /// `None` until it is passed.
    pub earned: Option<u32>,
    /// The time that was spent on the step until it was first passed, or until its lab was last stopped.
    pub seconds: u32,
    pub hints: u32,
    pub saw_solution: bool,
    pub wrong_answers: u32,
    /// Everyone is right in the end, so it is the first answer that shows what the room believes.
    pub first_answers: Vec<FirstAnswer>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FirstAnswer {
    pub position: usize,
    pub text: String,
    pub is_right: bool,
    /// The answer's place among the choices, whose words differ from seed to seed. The server adds this and `expected`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub choice: Option<usize>,
    /// The right answer for this learner's seed, unless only their cluster knows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub expected: Option<Expected>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Expected {
    pub text: String,
    pub choice: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Whereabouts"))]
pub struct Activity {
    pub lab: String,
    pub step: String,
    /// When the step began, in seconds since 1970.
    pub since: i64,
    /// The checks that do not pass.
    pub checks: Vec<Obstacle>,
    /// What the learner has changed in the step, as `podlab diff` shows it, without their own machine's files.
    #[serde(default)]
    pub changes: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Obstacle {
    /// The check's place in its step. The words differ from seed to seed, and this does not.
    pub position: usize,
    pub role: Role,
    /// `None` while it is on its way.
    pub verdict: Option<Verdict>,
    pub says: String,
    pub expected: String,
    pub observed: String,
}

impl LabResult {
    /// This result without the steps that the lab lacks, and with no more points than it gives.
    pub fn fitted_to(&self, class_lab: &ClassLab) -> Self {
        let fitted = |class_step: &ClassStep| {
            let step = self.steps.iter().find(|step| step.id == class_step.id)?;
            let answers = class_step.questions.iter().filter_map(|question| {
                let answer = step.first_answers.iter().find(|answer| answer.position == question.position)?;
                Some(FirstAnswer { text: clipped(&answer.text), ..answer.clone() })
            });
            let earned = step.earned.map(|earned| earned.min(class_step.possible));
            Some(StepResult { id: class_step.id.clone(), earned, first_answers: answers.collect(), ..*step })
        };
        Self { lab: class_lab.id.clone(), steps: class_lab.steps.iter().filter_map(fitted).collect(), ..*self }
    }

    pub fn has_answers(&self) -> bool {
        self.steps.iter().any(|step| !step.first_answers.is_empty())
    }

    /// Adds what the `lab`, as this learner's seed makes it, says of each first answer.
    pub fn compare_answers_with(&mut self, lab: Option<&Lab>) {
        for result in &mut self.steps {
            let step = lab.and_then(|lab| lab.steps.iter().find(|step| step.id == result.id));
            for answer in &mut result.first_answers {
                let question = step.and_then(|step| step.checks.get(answer.position));
                let choice = |text: &str| question?.choice_of(text);
                let right = question.and_then(|question| question.written_answers().into_iter().next());
                answer.expected = right.map(|text| Expected { choice: choice(&text), text: clipped(&text) });
                answer.choice = choice(&answer.text);
            }
        }
    }

    /// A step that was passed stays so, though the learner's store has been replaced or the lab no longer has the step.
    pub fn keep_points_of(&mut self, earlier: &Self) {
        for passed in earlier.steps.iter().filter(|step| step.earned.is_some()) {
            match self.steps.iter_mut().find(|step| step.id == passed.id) {
                Some(step) if step.earned < passed.earned => step.clone_from(passed),
                Some(_) => {}
                None => self.steps.push(passed.clone()),
            }
        }
    }

    /// This lab as far as the `room`'s results show it: each step is worth the most that anyone earned for it.
    pub fn implied_lab<'a>(&self, room: impl Iterator<Item = &'a Self> + Clone) -> ClassLab {
        let class_step = |step: &StepResult| {
            let all = room.clone().filter(|result| result.lab == self.lab).flat_map(|result| &result.steps);
            let most = all.filter(|other| other.id == step.id).filter_map(|other| other.earned).max();
            ClassStep { id: step.id.clone(), possible: most.unwrap_or(0), ..ClassStep::default() }
        };
        let steps = self.steps.iter().map(class_step).collect();
        ClassLab { id: self.lab.clone(), title: self.lab.clone(), is_open: false, steps }
    }

    pub fn has_passed(&self, step: &str) -> bool {
        self.steps.iter().any(|result| result.id == step && result.earned.is_some())
    }

    pub fn is_finished(&self, class_lab: &ClassLab) -> bool {
        class_lab.steps.iter().all(|class_step| self.has_passed(&class_step.id))
    }
}

impl Activity {
    pub fn clipped(mut self) -> Self {
        self.checks.truncate(MOST_CHECKS);
        self.changes = crate::text::printable(&self.changes[..self.changes.floor_char_boundary(LONGEST_CHANGES)]);
        for check in &mut self.checks {
            for text in [&mut check.says, &mut check.expected, &mut check.observed] {
                *text = clipped(text);
            }
        }
        self
    }
}

fn obstacles(report: &engine::Report) -> Vec<Obstacle> {
    let open = report.checks.iter().enumerate().filter(|(_, check)| check.verdict != Verdict::Pass);
    let obstacle = |(position, check): (usize, &engine::CheckReport)| Obstacle {
        position,
        role: check.role,
        verdict: Some(check.verdict).filter(|_| !check.is_pending),
        says: check.says.clone(),
        expected: check.expected.clone(),
        observed: check.observed.clone(),
    };
    open.map(obstacle).collect()
}

/// An answer needs no grading, so the store may know more of the questions than the last grading does.
fn take_answers(checks: &mut Vec<Obstacle>, questions: &[Question], answers: &[Answer]) {
    for question in questions {
        let given = answers.iter().filter(|answer| answer.position == question.position);
        let Some(best) = given.max_by_key(|answer| answer.is_right) else { continue };
        let graded = checks.extract_if(.., |check| check.position == question.position).last();
        checks.extend((!best.is_right).then(|| Obstacle {
            position: question.position,
            role: Role::Question,
            verdict: Some(Verdict::Fail),
            says: graded.map_or_else(|| question.ask.clone(), |graded| graded.says),
            expected: String::new(),
            observed: format!("answered \"{}\"", best.text),
        }));
    }
    checks.sort_by_key(|check| check.position);
}

fn step_result(store: &Store, attempts: &[&AttemptRecord], id: &str) -> Result<StepResult> {
    let mut result = StepResult { id: id.to_owned(), ..StepResult::default() };
    for attempt in attempts {
        let record = store.step_record(attempt.id, id)?;
        if result.earned.is_none() {
            let is_interrupted = record.earned.is_none() && attempt.step == id;
            result.seconds += if is_interrupted { store.paused_seconds(attempt)? } else { record.seconds };
        }
        result.earned = result.earned.max(record.earned);
        result.hints = result.hints.max(record.hints);
        result.saw_solution |= record.saw_solution;
        for answer in store.answers(attempt.id, id)? {
            result.wrong_answers += u32::from(!answer.is_right);
            if result.first_answers.iter().all(|first| first.position != answer.position) {
                let position = answer.position;
                let text = clipped(&answer.text);
                let is_right = answer.is_right;
                result.first_answers.push(FirstAnswer { position, text, is_right, ..FirstAnswer::default() });
            }
        }
    }
    Ok(result)
}

/// Which of a store's attempts belong to the class. Nothing about any other leaves the machine.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Scope {
    pub seed: u32,
    /// The last attempt from before joining.
    pub after: i64,
}

impl Scope {
    pub fn holds(self, attempt: &AttemptRecord) -> bool {
        attempt.seed == self.seed && attempt.id > self.after
    }

    /// The class's attempts, oldest first.
    pub fn attempts(self, store: &Store) -> Result<Vec<AttemptRecord>> {
        Ok(store.learner_attempts()?.into_iter().filter(|attempt| self.holds(attempt)).collect())
    }

    /// Goes on where the learner left this lab, or else begins it.
    pub fn plan<'a>(self, lab: &'a Listed, store: &Store) -> Result<Plan<'a>> {
        let resumed = Plan::resuming(lab, &self.attempts(store)?, store)?;
        Ok(resumed.unwrap_or_else(|| Plan::new(lab, Purpose::Learner, self.seed)))
    }

    /// How things stand. `graded` is the latest grading, which counts only if it is of the current step.
    pub fn reports(self, home: &Home, syllabus: &[ClassLab], graded: Option<&engine::Report>) -> Result<Vec<Report>> {
        let store = &home.store;
        let attempts = self.attempts(store)?;
        let saved = store.saved_attempts()?;
        let mut reports = Vec::new();
        for class_lab in syllabus {
            let of_lab: Vec<_> = attempts.iter().filter(|attempt| attempt.lab == class_lab.id).collect();
            if !of_lab.is_empty() {
                let steps = class_lab.steps.iter().map(|class_step| step_result(store, &of_lab, &class_step.id));
                let steps = steps.collect::<Result<_>>()?;
                let holds_work = of_lab.iter().any(|attempt| saved.contains(&(attempt.id, true)));
                reports.push(Report::Lab(LabResult { lab: class_lab.id.clone(), steps, holds_work }));
            }
        }
        let site = home.current_site()?;
        let running = site.as_ref().and_then(|site| attempts.iter().find(|attempt| attempt.id == site.attempt));
        let running = running.filter(|it| !it.is_finished && syllabus.iter().any(|class_lab| class_lab.id == it.lab));
        let activity = |attempt: &AttemptRecord| -> Result<Activity> {
            let graded = graded.filter(|report| (&report.lab, &report.step) == (&attempt.lab, &attempt.step));
            let mut checks = graded.map(obstacles).unwrap_or_default();
            // The step's clock stands while its lab is set up.
            let since = match site.as_ref().map(|site| site.phase) {
                Some(Phase::Ready) => store.step_started_at(attempt.id)?,
                _ => now() - i64::from(store.paused_seconds(attempt)?),
            };
            let class_step =
                syllabus.iter().find(|class_lab| class_lab.id == attempt.lab).and_then(|it| it.step(&attempt.step));
            let questions = class_step.map_or(&[][..], |class_step| &class_step.questions);
            take_answers(&mut checks, questions, &store.answers(attempt.id, &attempt.step)?);
            let changes = store.work_summary(attempt.id, &attempt.step)?;
            Ok(Activity { lab: attempt.lab.clone(), step: attempt.step.clone(), since, checks, changes }.clipped())
        };
        reports.push(Report::Activity(running.map(activity).transpose()?));
        Ok(reports)
    }
}

/// A report is the whole present state of its subject, never a change to it. So one that arrives twice counts once,
/// and one that was never sent is made good by the next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Report {
    Lab(LabResult),
    Activity(Option<Activity>),
    /// A request for help, with a note that may be empty.
    Hand(Option<String>),
}

impl Report {
    pub fn subject(&self) -> String {
        match self {
            Self::Lab(result) => format!("lab/{}", result.lab),
            Self::Activity(_) => "activity".to_owned(),
            Self::Hand(_) => "hand".to_owned(),
        }
    }
}
