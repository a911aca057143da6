//! What a check saw, and how several sightings combine.

use serde::{Deserialize, Serialize};

use crate::object::KubeObject;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    /// podlab could not judge. It is never the learner's mistake.
    Unknown,
}

/// The states are in the order in which they decide a conjunction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// A fail for want of anything to judge, which `not` cannot turn into a pass.
    Missing,
    Fail,
    Unknown,
    /// An answer is on its way.
    Waiting,
    /// A fail that a controller may yet mend. Only the grader has the clock that tells.
    Lagging,
    Pass,
}

impl State {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Missing | Self::Fail => Verdict::Fail,
            Self::Unknown | Self::Waiting | Self::Lagging => Verdict::Unknown,
            Self::Pass => Verdict::Pass,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub state: State,
    pub observed: String,
    /// The object that decided it.
    pub object: Option<String>,
    /// Names the unbroken run that was seen. A restart changes it, which resets a `holds`.
    pub streak: String,
    /// Whether it rests on a status that is about the past.
    pub is_unobserved: bool,
}

/// `Err` is a finding too: one that ended the judging early.
pub type Judged<T = Finding> = Result<T, Finding>;

/// Longer evidence is cut short after this many findings.
const MOST_SHOWN: usize = 3;

impl Finding {
    pub fn new(state: State, observed: impl Into<String>) -> Self {
        Self { state, observed: observed.into(), object: None, streak: String::new(), is_unobserved: false }
    }

    pub fn of(passed: bool, observed: impl Into<String>) -> Self {
        Self::new(if passed { State::Pass } else { State::Fail }, observed)
    }

    pub fn missing(observed: impl Into<String>) -> Self {
        Self::new(State::Missing, observed)
    }

    pub fn unknown(observed: impl Into<String>) -> Self {
        Self::new(State::Unknown, observed)
    }

    pub fn waiting(observed: impl Into<String>) -> Self {
        Self::new(State::Waiting, observed)
    }

    pub fn unobserved() -> Self {
        Self { is_unobserved: true, ..Self::waiting("its controller has not seen the change yet") }
    }

    pub fn awaits_controller(&self) -> bool {
        self.state == State::Waiting && self.is_unobserved
    }

    pub fn about(self, object: &dyn KubeObject) -> Self {
        self.called(object.reference())
    }

    /// Names what was looked at.
    pub fn called(mut self, reference: String) -> Self {
        self.observed = format!("{reference}: {}", self.observed);
        self.object = Some(reference);
        self
    }

    /// The worst decides. Nothing at all is a fail.
    pub fn all(findings: impl IntoIterator<Item = Self>) -> Self {
        let findings: Vec<Self> = findings.into_iter().collect();
        let worst = findings.iter().map(|finding| finding.state).min();
        Self::merge(findings, worst)
    }

    /// The best decides, and one pass speaks alone.
    pub fn any(findings: impl IntoIterator<Item = Self>) -> Self {
        let mut findings: Vec<Self> = findings.into_iter().collect();
        if let Some(passed) = findings.iter().position(|finding| finding.state == State::Pass) {
            return findings.swap_remove(passed);
        }
        let best = findings.iter().map(|finding| finding.state).max();
        let lacked_something = findings.iter().any(|finding| finding.state == State::Missing);
        let mut merged = Self::merge(findings, best);
        if merged.state == State::Fail && lacked_something {
            merged.state = State::Missing;
        }
        merged
    }

    pub fn negated(mut self) -> Self {
        self.state = match self.state {
            State::Pass => State::Fail,
            State::Fail => State::Pass,
            other => other,
        };
        self
    }

    fn merge(mut findings: Vec<Self>, deciding: Option<State>) -> Self {
        let Some(state) = deciding else { return Self::missing("nothing to judge") };
        findings.retain(|finding| finding.state.verdict() == state.verdict());
        // A check that does not count yet has observed nothing.
        findings.retain(|finding| {
            !finding.observed.is_empty() || finding.state != State::Pass || !finding.streak.is_empty()
        });
        findings.dedup_by(|a, b| a.observed == b.observed && a.streak == b.streak);
        let mut observed = String::new();
        let mut last_object = None;
        for finding in findings.iter().take(MOST_SHOWN) {
            let same_object = finding.object.as_ref().filter(|object| last_object == Some(*object));
            observed += &match same_object.and_then(|object| finding.observed.strip_prefix(&format!("{object}: "))) {
                Some(rest) => format!(", {rest}"),
                None if observed.is_empty() => finding.observed.clone(),
                None => format!("; {}", finding.observed),
            };
            last_object = finding.object.as_ref();
        }
        if findings.len() > MOST_SHOWN {
            observed += &format!("; and {} more", findings.len() - MOST_SHOWN);
        }
        Self {
            state,
            observed,
            object: findings.iter().find_map(|finding| finding.object.clone()),
            streak: findings.iter().map(|finding| finding.streak.as_str()).collect(),
            is_unobserved: findings.iter().any(|finding| finding.is_unobserved),
        }
    }
}

/// Takes an early end as the finding.
pub fn settle(judged: Judged) -> Finding {
    judged.unwrap_or_else(|early| early)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_controller_is_known_even_when_its_evidence_is_cut() {
        let others = || (0..MOST_SHOWN).map(|number| Finding::waiting(number.to_string()));
        assert!(!Finding::all(others()).awaits_controller());
        assert!(Finding::all(others().chain([Finding::unobserved()])).awaits_controller());
    }
}
