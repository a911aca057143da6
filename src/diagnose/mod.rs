//! Pure functions from observations to explanations. No I/O, no clock, and nothing that the evidence does not show.

mod admission;
mod autoscaler;
mod claims;
mod ends;
mod eviction;
mod evidence;
mod explanation;
mod fit;
mod follow_up;
mod health;
mod node;
mod pending;
mod policies;
mod rollout;
mod routes;
mod scope;
mod service;
mod signs;
mod sockets;
mod start_up;
mod throttled;
mod throttling;
mod units;
mod usage;
mod workloads;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use serde::Serialize;

pub use evidence::{Evidence, ImageSupply, LOG_LINES};
pub use explanation::{Cause, Explanation};
pub use follow_up::FollowUp;
pub use scope::Scope;
pub use sockets::{LIST_SOCKETS, Socket};
pub use throttling::{Throttling, cadvisor_totals, cpu_limited};
pub use usage::{Figures, NodeUsage, PodUsage, Usage};

use self::signs::Warnings;
use crate::object::{Deployment, Event, KubeObject, Pod, Service, Typed};
use crate::pod;

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub namespace: String,
    /// What was asked about, unless it was the whole namespace.
    pub subject: Option<String>,
    /// How many pods were looked at.
    pub pods: usize,
    /// Problems first.
    pub explanations: Vec<Explanation>,
    /// What could not be read, and so was not judged.
    pub gaps: Vec<String>,
}

impl Diagnosis {
    /// Whether nothing is wrong, nothing is under way, and there is no fresh warning.
    pub fn is_all_clear(&self) -> bool {
        self.explanations.iter().all(|explanation| !explanation.is_problem && explanation.cause.can_be_past())
    }
}

pub fn diagnose(evidence: &Evidence, scope: &Scope) -> Diagnosis {
    let warnings = Warnings::of(evidence);
    let policies = policies::read(evidence);
    let is_named = |object: &dyn KubeObject| scope.named.is_some_and(|named| named.uid() == object.uid());
    let mut of_pods = Vec::<Explanation>::new();
    let mut accounted_for = HashSet::new();
    for &pod in &scope.pods {
        let blocked = policies.iter().flat_map(|policies| policies::from_pod(evidence, policies, pod, is_named(pod)));
        let found: Vec<Explanation> = blocked.chain(about_pod(evidence, pod, warnings.about(pod))).collect();
        if !found.is_empty() && !pod::is_ready(pod) {
            accounted_for.extend(evidence.lineage(pod).map(KubeObject::uid));
        }
        for found in found {
            match of_pods.iter_mut().find(|earlier| earlier.covers(&found)) {
                Some(earlier) => earlier.also.push(found.object),
                None => of_pods.push(found),
            }
        }
    }
    let mut explanations = Vec::new();
    for &object in &scope.others {
        let service = policies.as_ref().zip(object.as_kind::<Service>());
        let mut found = about_other(evidence, object);
        found.extend(service.and_then(|(policies, service)| policies::to_service(evidence, policies, service)));
        if found.iter().any(|explanation| explanation.is_problem) {
            accounted_for.extend(evidence.lineage(object).map(KubeObject::uid));
        }
        explanations.extend(found);
    }
    for &object in scope.others.iter().filter(|object| !accounted_for.contains(object.uid())) {
        // A node's warnings are about everyone's pods, and most are from its start.
        let warnings = if object.kind() == "Node" && !is_named(object) { &[] } else { warnings.about(object) };
        explanations.extend(signs::explain(evidence, object, warnings));
    }
    explanations.extend(of_pods);
    explanations.sort_by_key(|explanation| !explanation.is_problem);
    Diagnosis {
        namespace: evidence.namespace.clone(),
        subject: scope.named.map(KubeObject::reference),
        pods: scope.pods.len(),
        explanations,
        gaps: evidence.gaps.clone(),
    }
}

fn about_other(evidence: &Evidence, object: &dyn KubeObject) -> Vec<Explanation> {
    match object.typed() {
        Typed::Service(service) => service::explain(evidence, service),
        Typed::PersistentVolumeClaim(claim) => Vec::from_iter(claims::explain(evidence, claim)),
        Typed::HorizontalPodAutoscaler(autoscaler) => Vec::from_iter(autoscaler::explain(evidence, autoscaler)),
        Typed::Node(node) => node::explain(node),
        _ if matches!(object.kind(), "Ingress" | "HTTPRoute" | "Gateway") => routes::explain(evidence, object),
        _ => {
            let mut found =
                Vec::from_iter(object.as_kind::<Deployment>().and_then(|it| rollout::stalled_surge(evidence, it)));
            if let Some(refusal) = admission::refusal(evidence, object) {
                found.extend(units::slips(evidence, object));
                found.push(refusal);
            }
            found.extend(workloads::explain(evidence, object));
            found
        }
    }
}

fn about_pod(evidence: &Evidence, pod: &Pod, warnings: &[&Event]) -> Vec<Explanation> {
    // The containers of these pods were killed on purpose, so their exit codes say nothing.
    if let Some(ended) = eviction::explain(evidence, pod).or_else(|| health::being_deleted(pod)) {
        return vec![ended];
    }
    let mut found = units::slips(evidence, pod);
    match claims::awaited_by(evidence, pod) {
        // Until they are bound, the scheduler looks at no node.
        claims if !claims.is_empty() => found.extend(claims),
        _ => found.extend(pending::explain(evidence, pod)),
    }
    found.extend(start_up::before_containers(evidence, pod));
    for container in &pod::containers(pod) {
        found.extend(start_up::explain(evidence, pod, container));
        found.extend(start_up::long_init(evidence, pod, container));
        let end = ends::explain(evidence, pod, container);
        let has_just_ended = end.as_ref().is_some_and(|end| end.is_problem);
        found.extend(end);
        found.extend(health::failing_probe(evidence, pod, container));
        found.extend(health::failing_liveness(evidence, pod, container, warnings).filter(|_| !has_just_ended));
    }
    if !found.iter().any(|explanation| explanation.is_problem) {
        let is_told = found.iter().any(|explanation| explanation.cause == Cause::FailingProbe);
        found.extend(
            health::unexplained(evidence, pod).or_else(|| signs::explain(evidence, pod, warnings).filter(|_| !is_told)),
        );
    }
    found.extend(throttled::explain(evidence, pod));
    found.extend(admission::injected_defaults(pod));
    found
}
