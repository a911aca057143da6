//! Signs of trouble with no known cause: a fresh warning, or a condition that is the wrong way round.

use std::collections::HashMap;

use jiff::SignedDuration;

use super::evidence::{last_seen, quote, state_of};
use super::{Cause, Evidence, Explanation};
use crate::object::{Condition, Event, Fields, KubeObject, OrEmpty, Pod, Typed};
use crate::pod;

/// Of a warning that keeps coming, the kubelet reports only one in five minutes.
const FRESH: SignedDuration = SignedDuration::from_mins(6);
const WARNINGS_SHOWN: usize = 3;
const GOOD: [&str; 8] =
    ["Ready", "Available", "Progressing", "AbleToScale", "ScalingActive", "Accepted", "Programmed", "ResolvedRefs"];
const BAD: [&str; 5] =
    ["ReplicaFailure", "NetworkUnavailable", "PodResizePending", "Conflicted", "ControllerResizeError"];

/// Every pod of a cluster with no DNS add-on gets `MissingClusterDNS`, and starts all the same.
pub fn is_warning(event: &&Event) -> bool {
    event.type_.or_empty() == "Warning" && event.reason.or_empty() != "MissingClusterDNS"
}

/// The fresh warnings, newest first, by the UID of their object.
pub struct Warnings<'a>(HashMap<&'a str, Vec<&'a Event>>);

impl<'a> Warnings<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let mut fresh: Vec<&Event> = evidence.all::<Event>().filter(is_warning).collect();
        fresh.retain(|event| evidence.since(last_seen(event)) < FRESH);
        fresh.sort_by_key(|event| std::cmp::Reverse(last_seen(event)));
        let mut by_object: HashMap<&str, Vec<&Event>> = HashMap::new();
        fresh
            .into_iter()
            .for_each(|event| by_object.entry(event.involved_object.uid.or_empty()).or_default().push(event));
        Self(by_object)
    }

    pub fn about(&self, object: &dyn KubeObject) -> &[&'a Event] {
        // A kubelet gives its node's name in place of the UID.
        let by_name = || self.0.get(object.name()).filter(|_| object.kind() == "Node");
        self.0.get(object.uid()).or_else(by_name).map_or(&[], Vec::as_slice)
    }
}

fn is_finished(object: &dyn KubeObject) -> bool {
    object.as_kind::<Pod>().is_some_and(pod::is_finished)
}

pub fn bad_conditions(object: &dyn KubeObject) -> Vec<String> {
    let mut conditions = object.conditions();
    if let Typed::Other(untyped) = object.typed() {
        let parts = ["parents", "listeners"].into_iter().flat_map(|key| untyped.json["status"][key].items());
        conditions.extend(parts.flat_map(Condition::all_in));
    }
    conditions.retain(|condition| match condition.status {
        _ if is_finished(object) => false,
        "True" => BAD.contains(&condition.name),
        _ => GOOD.contains(&condition.name) && condition.reason != "ScalingDisabled",
    });
    conditions.into_iter().map(state_of).collect()
}

/// An object in which no cause was found must not pass for a healthy one.
pub fn explain(evidence: &Evidence, object: &dyn KubeObject, warnings: &[&Event]) -> Option<Explanation> {
    let conditions = bad_conditions(object);
    let found = if !conditions.is_empty() {
        Explanation::new(object, Cause::Unexplained, "Its status shows trouble").facts(conditions)
    } else {
        let seen = last_seen(warnings.first()?);
        let changes = object.conditions().into_iter().map(|it| it.changed_at);
        let is_over = is_finished(object) || changes.max().flatten().is_none_or(|changed| Some(changed) >= seen);
        let since = if is_over { "" } else { ", and its state has not changed since" };
        let found = Explanation::new(object, Cause::Warning, "It has had a warning");
        found.fact(format!("The last was {} ago{since}.", evidence.in_words(seen))).problem_if(!is_over)
    };
    Some(found.facts(warnings.iter().take(WARNINGS_SHOWN).map(|event| quote(event))).see_description())
}
