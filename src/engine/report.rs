//! A step's verdict and score, from its checks' findings. `check --json` prints this.

use serde::{Deserialize, Serialize};

use crate::check::{Finding, State, Verdict};
use crate::lab::{Role, Step};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Score {
    pub earned: u32,
    pub possible: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CheckReport {
    pub says: String,
    pub verdict: Verdict,
    pub expected: String,
    pub observed: String,
    pub object: Option<String>,
    pub role: Role,
    /// Whether the check's verdict is still on its way.
    #[serde(skip)]
    pub is_pending: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Report {
    pub lab: String,
    pub step: String,
    pub verdict: Verdict,
    pub score: Score,
    pub checks: Vec<CheckReport>,
    /// Evidence that is shown and not graded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |a, b| Self { earned: a.earned + b.earned, possible: a.possible + b.possible })
    }
}

impl Score {
    /// The percentage is rounded down, so that it never shows a pass mark that was missed.
    pub fn percent(self) -> u32 {
        (self.earned * 100).checked_div(self.possible).unwrap_or(0)
    }
}

impl Report {
    /// `findings` follow `Step::graded`. `open` holds the positions of the checks that failed when the step began.
    pub fn new(lab: &str, step: &Step, findings: &[Finding], open: &[usize]) -> Self {
        let graded = || step.graded().zip(findings);
        let verdict = findings.iter().map(|finding| finding.state).min().map_or(Verdict::Fail, State::verdict);
        let guards_hold = graded().all(|((role, _), finding)| role != Role::Guard || finding.state == State::Pass);
        let earns = |position: usize, role: Role, finding: &Finding| {
            let is_own_work = verdict == Verdict::Pass || role == Role::Question || open.contains(&position);
            guards_hold && is_own_work && finding.state == State::Pass
        };
        let earning = graded().enumerate().filter(|(position, ((role, _), finding))| earns(*position, *role, finding));
        let checks = graded().map(|((role, check), finding)| CheckReport {
            says: check.says(),
            verdict: finding.state.verdict(),
            expected: check.expected(),
            observed: finding.observed.clone(),
            object: finding.object.clone(),
            role,
            is_pending: finding.state == State::Waiting,
        });
        Self {
            lab: lab.to_owned(),
            step: step.id.clone(),
            verdict,
            score: Score {
                earned: earning.map(|(_, ((role, check), _))| role.points(check)).sum(),
                possible: step.possible(),
            },
            checks: checks.collect(),
            remarks: Vec::new(),
        }
    }

    /// The report of a step in which nothing at all could be judged.
    pub fn unknown(lab: &str, step: &Step, why: &str) -> Self {
        Self::new(lab, step, &vec![Finding::unknown(why); step.graded().count()], &[])
    }

    /// The same checks, for when none of them can be judged.
    pub fn unjudged(mut self, why: &str) -> Self {
        for check in &mut self.checks {
            check.verdict = Verdict::Unknown;
            check.observed = why.to_owned();
            check.object = None;
            check.is_pending = false;
        }
        Self { verdict: Verdict::Unknown, score: Score { earned: 0, ..self.score }, remarks: Vec::new(), ..self }
    }

    /// Takes out the evidence that would give an answer away.
    pub fn conceal(&mut self, step: &Step) {
        let marked = self.checks.iter_mut().zip(step.graded()).filter(|(_, (_, check))| check.conceal);
        for (shown, (_, check)) in
            marked.filter(|(shown, _)| shown.verdict != Verdict::Pass || shown.role == Role::Guard)
        {
            shown.expected = "what the task asks you to find".to_owned();
            if !check.observes_only_their_own() {
                shown.object = None;
                shown.observed = match shown.verdict {
                    Verdict::Pass => "as it should be",
                    Verdict::Fail => "not yet so; the evidence is hidden, since it would give the answer away",
                    Verdict::Unknown => "not judged yet",
                }
                .to_owned();
            }
        }
    }

    /// A task that fails now, and is not among `open`, which are those that failed when the step began.
    pub fn late_failure(&self, open: &[usize]) -> Option<&CheckReport> {
        let late = self.failing().into_iter().filter(|position| !open.contains(position));
        late.map(|position| &self.checks[position]).find(|check| check.role == Role::Task)
    }

    /// The positions of the checks that fail.
    pub fn failing(&self) -> Vec<usize> {
        (0..self.checks.len()).filter(|position| self.checks[*position].verdict == Verdict::Fail).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A step with two tasks, a question and a guard, of which only the first task failed when it began.
    fn report(states: [State; 4]) -> Report {
        let task = serde_json::json!({"object": "pod", "exists": true});
        let step = serde_json::json!({"id": "fix", "text": "", "solutions": [""], "guards": [task], "checks": [task, task, {"ask": "", "answer": 1}]});
        let report = Report::new(
            "lab",
            &serde_json::from_value(step).unwrap(),
            &states.map(|state| Finding::new(state, "")),
            &[0],
        );
        assert_eq!(report.score.possible, 3);
        report
    }

    fn graded(states: [State; 4]) -> (Verdict, u32) {
        let report = report(states);
        (report.verdict, report.score.earned)
    }

    #[test]
    fn only_a_task_that_passed_when_the_step_began_can_fail_late() {
        use State::{Fail, Pass};
        assert!(report([Fail, Fail, Fail, Pass]).late_failure(&[0]).is_some());
        assert!(report([Fail, Pass, Fail, Fail]).late_failure(&[0]).is_none());
    }

    #[test]
    fn a_check_that_was_already_true_earns_only_with_the_whole_step() {
        use State::{Fail, Pass};
        assert_eq!(graded([Fail, Pass, Fail, Pass]), (Verdict::Fail, 0));
        assert_eq!(graded([Pass, Pass, Fail, Pass]), (Verdict::Fail, 1));
        assert_eq!(graded([Pass, Pass, Pass, Pass]), (Verdict::Pass, 3));
    }

    #[test]
    fn a_concealed_check_gives_nothing_away_until_it_passes() {
        let check = serde_json::json!({"says": "", "conceal": true, "object": "pod", "fields": {"code": 42}});
        let step = serde_json::json!({"id": "fix", "text": "", "solutions": [""], "checks": [check]});
        let step = serde_json::from_value(step).unwrap();
        for (state, tells) in [(State::Fail, false), (State::Unknown, false), (State::Pass, true)] {
            let finding = Finding { object: Some("pod/42".to_owned()), ..Finding::new(state, "42") };
            let mut report = Report::new("lab", &step, &[finding], &[]);
            report.conceal(&step);
            assert_eq!(serde_json::to_string(&report).unwrap().contains("42"), tells);
        }
    }

    #[test]
    fn a_concealed_check_of_a_handed_in_file_shows_what_the_learner_wrote() {
        let check = serde_json::json!({"says": "", "conceal": true, "file": {"path": "a.txt", "text": 42}});
        let step = serde_json::json!({"id": "fix", "text": "", "solutions": [""], "checks": [check]});
        let step = serde_json::from_value(step).unwrap();
        let mut report = Report::new("lab", &step, &[Finding::of(false, "it holds 41")], &[]);
        report.conceal(&step);
        assert!(report.checks[0].observed == "it holds 41" && !serde_json::to_string(&report).unwrap().contains("42"));
    }

    #[test]
    fn a_broken_guard_zeroes_the_step() {
        assert_eq!(graded([State::Pass, State::Pass, State::Pass, State::Fail]), (Verdict::Fail, 0));
    }

    #[test]
    fn what_cannot_be_judged_is_no_fail() {
        assert_eq!(graded([State::Unknown, State::Pass, State::Pass, State::Pass]), (Verdict::Unknown, 1));
    }
}
