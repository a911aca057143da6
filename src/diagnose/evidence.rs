//! What was observed, at one moment.

use std::collections::HashMap;
use std::fmt::Display;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::explanation::{Cause, Explanation};
use super::{Socket, Throttling};
use crate::check::Instance;
use crate::object::{Fields, Object};
use crate::pod::Container;
use crate::text::{counted, joined, minutes_and_seconds, nearest, shorten, tail};

/// What is not ready after this long has a problem.
pub(super) const USUAL_START: SignedDuration = SignedDuration::from_secs(30);
pub const LOG_LINES: u32 = 3;
const MOST_NAMED: usize = 5;
pub(super) const WORKLOADS: [&str; 5] = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"];

#[derive(Debug, Default)]
pub struct Evidence {
    pub namespace: String,
    pub taken_at: Timestamp,
    /// The namespace's objects, the nodes with their events, and the pods of other namespaces.
    pub objects: Vec<Object>,
    /// Without the pods of every namespace, a node's requests cannot be added up.
    pub has_all_pods: bool,
    pub throttling: Vec<Throttling>,
    pub gaps: Vec<String>,
    /// The kinds that could not be read. Nothing of these is called missing.
    pub unread: Vec<&'static str>,
    /// The last lines of the runs that matter.
    pub logs: HashMap<Instance, String>,
    /// By the pod's UID.
    pub listening: HashMap<String, Vec<Socket>>,
    /// Every image that the nodes can pull, where they reach no registry.
    pub only_images: Option<Vec<String>>,
}

impl Evidence {
    pub fn all(&self, kind: &'static str) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(move |object| object.kind() == kind)
    }

    /// In the namespace that is asked about.
    pub fn here(&self, kind: &'static str) -> impl Iterator<Item = &Object> {
        self.all(kind).filter(|object| object.namespace() == self.namespace)
    }

    pub(super) fn has_read(&self, kind: &str) -> bool {
        !self.unread.contains(&kind)
    }

    /// `namespace` is empty for a kind that has none.
    pub(super) fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&Object> {
        self.objects.iter().find(|it| it.kind() == kind && it.name() == name && it.namespace() == namespace)
    }

    pub(super) fn beside(&self, object: &Object, kind: &str, name: &str) -> Option<&Object> {
        self.find(kind, object.namespace(), name)
    }

    fn names(&self, kind: &'static str, namespace: &str) -> Vec<&str> {
        self.all(kind).filter(|object| object.namespace() == namespace).map(Object::name).collect()
    }

    pub(super) fn those_there(&self, kind: &'static str, namespace: &str) -> String {
        let place = if namespace.is_empty() { "The cluster".to_owned() } else { format!("The namespace {namespace}") };
        match self.names(kind, namespace) {
            // Only the Secrets that are named are looked for.
            _ if kind == "Secret" => format!("{place} has none of that name."),
            names if names.is_empty() => format!("{place} has no {kind} at all."),
            names => format!("{place} has {}.", some_of(names, ", ")),
        }
    }

    /// Says that `object` names something which does not exist, if that is certain.
    pub(super) fn missing(
        &self,
        object: &Object,
        kind: &'static str,
        namespace: &str,
        name: &str,
    ) -> Option<Explanation> {
        (self.has_read(kind) && self.find(kind, namespace, name).is_none()).then(|| {
            Explanation::new(object, Cause::MissingObject, format!("It names the {kind} {name}, which does not exist"))
                .fact(self.those_there(kind, namespace))
                .facts(nearest(name, self.names(kind, namespace)).map(|near| format!("The nearest name is {near}.")))
                .see_description()
        })
    }

    pub(super) fn since(&self, time: Option<Timestamp>) -> SignedDuration {
        time.map_or(SignedDuration::MAX, |time| self.taken_at.duration_since(time))
    }

    /// How long ago. The cluster's clock may be ahead of this machine's.
    pub(super) fn in_words(&self, time: Option<Timestamp>) -> String {
        minutes_and_seconds(self.since(time).as_secs().max(0).try_into().unwrap_or(u32::MAX))
    }

    pub(super) fn age(&self, object: &Object) -> SignedDuration {
        self.since(object["metadata"]["creationTimestamp"].time())
    }

    pub(super) fn age_in_words(&self, object: &Object) -> String {
        self.in_words(object["metadata"]["creationTimestamp"].time())
    }

    /// Each as a fact.
    pub(super) fn last_lines(&self, pod: &Object, container: &Container) -> Vec<String> {
        // The kubelet answers so, and with no error, for a log that it has already removed.
        let log = self.logs.get(&Instance::of(pod, container)).filter(|log| !log.starts_with("unable to retrieve"));
        match log.map(|log| tail(log, LOG_LINES as usize)) {
            Some(lines) if lines.is_empty() => vec!["Its log is empty.".to_owned()],
            lines => lines.unwrap_or_default().lines().map(|line| format!("Log: {}", excerpt(line))).collect(),
        }
    }

    /// The object, its owner, and so on up to a Deployment.
    pub(super) fn lineage<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = &'a Object> {
        let owner = |owned: &&Object| self.objects.iter().find(|owner| owned.is_owned_by(owner));
        // Nothing stops owner references from running in a circle.
        std::iter::successors(Some(object), owner).take(3)
    }

    /// Newest first. By UID, because an earlier pod of the same name leaves its events behind.
    pub(super) fn events(&self, about: &Object) -> Vec<&Object> {
        let mut events: Vec<&Object> =
            self.all("Event").filter(|event| event["involvedObject"]["uid"] == about.uid()).collect();
        events.sort_by_key(|event| std::cmp::Reverse(last_seen(event)));
        events
    }

    pub(super) fn container_events(&self, pod: &Object, container: &Container, reason: &str) -> Vec<&Object> {
        let mut events = self.events(pod);
        events.retain(|event| event["reason"] == reason && is_about(event, container));
        events
    }
}

pub(super) fn is_about(event: &Object, container: &Container) -> bool {
    event["involvedObject"]["fieldPath"].text().ends_with(&format!("{{{}}}", container.name()))
}

pub(super) fn last_seen(event: &Object) -> Option<Timestamp> {
    event["series"]["lastObservedTime"].time().or(event["lastTimestamp"].time()).or(event["eventTime"].time())
}

/// "Event Unhealthy, 3 times: Liveness probe failed".
pub(super) fn quote(event: &Object) -> String {
    let times = match usize::try_from(event["count"].number()) {
        Ok(count @ 2..) => format!(", {}", counted(count, "time")),
        _ => String::new(),
    };
    format!("Event {}{times}: {}", event["reason"].text(), excerpt(event["message"].text()))
}

/// "Condition Ready is False (KubeletNotReady): the runtime is down".
pub(super) fn state_of(condition: &Value) -> String {
    let reason = condition["reason"].as_str().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let message = condition["message"].as_str().filter(|text| !text.is_empty());
    let end = message.map_or(".".to_owned(), |message| format!(": {}", excerpt(message)));
    format!("Condition {} is {}{reason}{end}", condition["type"].text(), condition["status"].text())
}

/// The first few, and how many more there are.
pub(super) fn some_of(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let mut items = items.into_iter();
    let named = joined(items.by_ref().take(MOST_NAMED), separator);
    match items.count() {
        0 => named,
        more => format!("{named}{separator}and {more} more"),
    }
}

/// A message of the cluster's, which can be of any length.
pub(super) fn excerpt(message: &str) -> String {
    shorten(message, 400)
}
