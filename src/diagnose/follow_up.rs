//! What is worth reading only once the objects have been seen.

use std::collections::{BTreeSet, HashSet};

use super::{Evidence, Scope, routes, service};
use crate::check::Instance;
use crate::object::{KubeObject, OrEmpty, Parts, Service};
use crate::pod::{self, Container};

/// Each log or list of sockets costs a request to a kubelet.
const MOST_READ: usize = 12;

pub struct FollowUp {
    /// The containers whose logs to read, and whether to read that of the previous run.
    pub logs: Vec<(Instance, bool)>,
    /// The containers whose sockets to list, each after its pod's UID.
    pub sockets: Vec<(String, Instance)>,
    /// The namespaces and names of Secrets. Only whether they exist is kept.
    pub secrets: BTreeSet<(String, String)>,
}

impl FollowUp {
    pub fn of(evidence: &Evidence, scope: &Scope) -> Self {
        let mut logs = Vec::new();
        let mut told = HashSet::new();
        for pod in scope.pods.iter().copied().filter(|pod| pod.status().phase.or_empty() != "Succeeded") {
            // Replicas with one cause are explained once.
            let owner = pod.owner_uids().first().copied().unwrap_or(pod.uid());
            for container in pod::containers(pod) {
                let has_failed =
                    container.terminations().next().is_some_and(|end| !container.is_init || end.exit_code != 0);
                if (has_failed || container.is_init && container.is_running()) && told.insert((owner, container.name()))
                {
                    let is_earlier = has_failed && container.current_end().is_none();
                    logs.push((Instance::of(pod, &container), is_earlier));
                }
            }
        }
        logs.truncate(MOST_READ);
        let sockets = scope.others.iter().filter_map(|it| it.as_kind::<Service>()).filter_map(|service| {
            let pod = service::sample(evidence, service)
                .filter(|pod| scope.named.is_some() || service::is_doubtful(service, pod))?;
            let container = pod::containers(pod).into_iter().find(Container::is_running)?;
            Some((pod.uid().to_owned(), Instance::of(pod, &container)))
        });
        let secrets = scope.others.iter().copied().flat_map(|object| {
            routes::secrets(object).into_iter().map(|name| (object.namespace().to_owned(), name.to_owned()))
        });
        Self { logs, sockets: sockets.take(MOST_READ).collect(), secrets: secrets.collect() }
    }
}
