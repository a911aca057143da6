//! What was observed, at one moment.

use std::collections::HashMap;
use std::fmt::Display;

use jiff::{SignedDuration, Timestamp};

use super::explanation::{Cause, Explanation};
use super::{Socket, Throttling};
use crate::check::Instance;
use crate::object::{Condition, Event, Known, KubeObject, Node, Observed, OrEmpty, Pod, timestamp};
use crate::pod::{self, Container};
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
    pub objects: Vec<Observed>,
    /// Without the pods of every namespace, a node's requests cannot be added up.
    pub has_all_pods: bool,
    pub throttling: Vec<Throttling>,
    pub gaps: Vec<String>,
    /// The kinds that could not be read. Nothing of these is called missing.
    pub unread: Vec<&'static str>,
    /// The last lines of the runs that matter.
    pub logs: HashMap<Instance, String>,
    /// The sockets that each pod listens on, by its UID.
    pub listening: HashMap<String, Vec<Socket>>,
    /// `None` where the nodes pull from registries by themselves.
    pub image_supply: Option<ImageSupply>,
}

/// The images that podlab gives to nodes which reach no registry.
#[derive(Debug, Clone, Default)]
pub struct ImageSupply {
    pub at_hand: Vec<String>,
    /// Those from which podlab pulls any other. There are none while it is offline.
    pub registries: &'static [&'static str],
    /// The image that it is pulling, and how far that is.
    pub under_way: Option<(String, String)>,
}

impl Evidence {
    pub fn all<K: Known>(&self) -> impl Iterator<Item = &K> {
        self.objects.iter().filter_map(|object| object.as_kind())
    }

    /// The objects in the namespace that is asked about.
    pub fn here<K: Known>(&self) -> impl Iterator<Item = &K> {
        self.all::<K>().filter(|object| object.namespace() == self.namespace)
    }

    /// `namespace` is empty for a kind that has none.
    pub fn of_kind(&self, kind: &str, namespace: &str) -> Vec<&dyn KubeObject> {
        let objects = self.objects.iter().map(Observed::as_object);
        objects.filter(|object| object.kind() == kind && object.namespace() == namespace).collect()
    }

    pub(super) fn has_read(&self, kind: &str) -> bool {
        !self.unread.contains(&kind)
    }

    pub(super) fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&dyn KubeObject> {
        self.of_kind(kind, namespace).into_iter().find(|object| object.name() == name)
    }

    pub(super) fn get<K: Known>(&self, namespace: &str, name: &str) -> Option<&K> {
        self.all::<K>().find(|object| object.name() == name && object.namespace() == namespace)
    }

    pub(super) fn node_of(&self, pod: &Pod) -> Option<&Node> {
        self.get("", pod::node_name(pod)?)
    }

    fn names(&self, kind: &str, namespace: &str) -> Vec<&str> {
        self.of_kind(kind, namespace).into_iter().map(KubeObject::name).collect()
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
        object: &dyn KubeObject,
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

    /// Says how long ago that was. The cluster's clock may be ahead of this machine's.
    pub(super) fn in_words(&self, time: Option<Timestamp>) -> String {
        minutes_and_seconds(self.since(time).as_secs().max(0).try_into().unwrap_or(u32::MAX))
    }

    pub(super) fn age(&self, object: &dyn KubeObject) -> SignedDuration {
        self.since(object.created())
    }

    pub(super) fn age_in_words(&self, object: &dyn KubeObject) -> String {
        self.in_words(object.created())
    }

    /// The last lines of the container's log, each worded as a fact.
    pub(super) fn last_lines(&self, pod: &Pod, container: &Container) -> Vec<String> {
        // The kubelet answers so, and with no error, for a log that it has already removed.
        let log = self.logs.get(&Instance::of(pod, container)).filter(|log| !log.starts_with("unable to retrieve"));
        match log.map(|log| tail(log, LOG_LINES as usize)) {
            Some(lines) if lines.is_empty() => vec!["Its log is empty.".to_owned()],
            lines => lines.unwrap_or_default().lines().map(|line| format!("Log: {}", excerpt(line))).collect(),
        }
    }

    /// The object, its owner, and so on up to a Deployment.
    pub(super) fn lineage<'a>(&'a self, object: &'a dyn KubeObject) -> impl Iterator<Item = &'a dyn KubeObject> {
        let owner = |owned: &&dyn KubeObject| {
            self.objects.iter().map(Observed::as_object).find(|owner| owned.is_owned_by(*owner))
        };
        // Nothing stops owner references from running in a circle.
        std::iter::successors(Some(object), owner).take(3)
    }

    /// The newest comes first. Events are matched by UID, because an earlier pod of the same name leaves its events behind.
    pub(super) fn events(&self, about: &dyn KubeObject) -> Vec<&Event> {
        let mut events: Vec<&Event> =
            self.all::<Event>().filter(|event| event.involved_object.uid.or_empty() == about.uid()).collect();
        events.sort_by_key(|event| std::cmp::Reverse(last_seen(event)));
        events
    }

    pub(super) fn container_events(&self, pod: &Pod, container: &Container, reason: &str) -> Vec<&Event> {
        let mut events = self.events(pod);
        events.retain(|event| event.reason.or_empty() == reason && is_about(event, container));
        events
    }
}

pub(super) fn is_about(event: &Event, container: &Container) -> bool {
    event.involved_object.field_path.or_empty().ends_with(&format!("{{{}}}", container.name()))
}

pub(super) fn last_seen(event: &Event) -> Option<Timestamp> {
    let last_of_series = event.series.as_ref().and_then(|series| series.last_observed_time.as_ref());
    last_of_series
        .map(|time| time.0)
        .or(timestamp(&event.last_timestamp))
        .or(event.event_time.as_ref().map(|time| time.0))
}

/// "Event Unhealthy, 3 times: Liveness probe failed".
pub(super) fn quote(event: &Event) -> String {
    let times = match usize::try_from(event.count.unwrap_or(0)) {
        Ok(count @ 2..) => format!(", {}", counted(count, "time")),
        _ => String::new(),
    };
    format!("Event {}{times}: {}", event.reason.or_empty(), excerpt(event.message.or_empty()))
}

/// "Condition Ready is False (KubeletNotReady): the runtime is down".
pub(super) fn state_of(Condition { name, status, reason, message, .. }: Condition) -> String {
    let reason = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
    let end = if message.is_empty() { ".".to_owned() } else { format!(": {}", excerpt(message)) };
    format!("Condition {name} is {status}{reason}{end}")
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

/// Shortens a message from the cluster, which can be of any length.
pub(super) fn excerpt(message: &str) -> String {
    shorten(message, 400)
}
