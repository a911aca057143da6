//! What a dashboard is sent: everything at first, and from then on what has changed.

use serde::Serialize;

use super::state::{Hand, Learner, State};
use crate::class::bulletin::Message;
use crate::class::progress::Activity;
use crate::class::{ClassLab, Invitation, LabResult};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Frame<'a> {
    /// The time by the server's clock, which every time in a frame uses.
    now: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    class: Option<ClassFrame<'a>>,
    learners: Vec<LearnerFrame<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ClassFrame<'a> {
    #[serde(flatten)]
    invitation: &'a Invitation,
    labs: &'a [ClassLab],
    messages: &'a [Message],
    is_shared: bool,
    is_joinable: bool,
    has_ended: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct LearnerFrame<'a> {
    number: u32,
    name: &'a str,
    seed: u32,
    is_removed: bool,
    heard_at: i64,
    points: u32,
    activity: Option<&'a Activity>,
    hand: Option<&'a Hand>,
    results: Vec<&'a LabResult>,
}

impl State {
    /// The frame for a dashboard that has `seen` a revision, or has seen nothing.
    pub(super) fn frame<'a>(&'a self, seen: Option<u64>, invitation: &'a Invitation, now: i64) -> Frame<'a> {
        let class = &self.class;
        let is_new = |revision: u64| seen.is_none_or(|seen| revision > seen);
        let view = |learner: &'a Learner| LearnerFrame {
            number: learner.number,
            name: &learner.name,
            seed: learner.seed,
            is_removed: learner.is_removed,
            heard_at: learner.heard_at,
            points: learner.points(class),
            activity: learner.activity.as_ref(),
            hand: learner.hand.as_ref(),
            results: learner
                .results
                .values()
                .filter(|reported| is_new(reported.revision))
                .map(|reported| &reported.result)
                .collect(),
        };
        Frame {
            now,
            class: is_new(self.class_revision).then(|| ClassFrame {
                invitation,
                labs: &class.labs,
                messages: &class.messages,
                is_shared: class.shared.is_some(),
                is_joinable: class.is_joinable,
                has_ended: class.has_ended,
            }),
            learners: self.learners.values().filter(|learner| is_new(learner.revision)).map(view).collect(),
        }
    }
}
