//! What was observed, at one moment.

use jiff::Timestamp;

use super::Throttling;
use crate::object::{Fields, Object};
use crate::pod::Container;
use crate::text::{counted, shorten};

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
        let path = format!("{{{}}}", container.name());
        let mut events = self.events(pod);
        events
            .retain(|event| event["reason"] == reason && event["involvedObject"]["fieldPath"].text().ends_with(&path));
        events
    }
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

/// A message of the cluster's, which can be of any length.
pub(super) fn excerpt(message: &str) -> String {
    shorten(message, 400)
}
