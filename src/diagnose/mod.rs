//! Pure functions from observations to explanations. No I/O, no clock, and nothing that the evidence does not show.

mod admission;
mod ends;
mod eviction;
mod evidence;
mod explanation;
mod fit;
mod health;
mod pending;
mod rollout;
mod start_up;
#[cfg(test)]
mod tests;
mod throttled;
mod throttling;
mod units;
mod usage;

use serde::Serialize;

pub use evidence::Evidence;
pub use explanation::{Cause, Explanation};
pub use throttling::{Throttling, cadvisor_totals, cpu_limited};
pub use usage::{Figures, NodeUsage, PodUsage, Usage};

use crate::error::{Error, Result};
use crate::object::Object;
use crate::pod;

const WORKLOADS: [&str; 5] = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"];

/// The pods and workloads that a question is about.
pub struct Scope<'a> {
    pub pods: Vec<&'a Object>,
    workloads: Vec<&'a Object>,
    named: Option<&'a Object>,
}

impl<'a> Scope<'a> {
    /// The whole namespace, or what `name` names: a pod or a workload, as `web` or as `deploy/web`.
    pub fn of(evidence: &'a Evidence, name: Option<&str>) -> Result<Self> {
        let mut pods: Vec<&Object> = evidence.here("Pod").collect();
        let mut workloads: Vec<&Object> = WORKLOADS.iter().flat_map(|kind| evidence.here(kind)).collect();
        let named = name.map(|name| find(name, &[&pods[..], &workloads].concat(), &evidence.namespace)).transpose()?;
        if let Some(named) = named {
            let is_under = |object: &Object, top: &Object| evidence.lineage(object).any(|one| one.uid() == top.uid());
            pods.retain(|pod| is_under(pod, named));
            workloads.retain(|workload| is_under(workload, named) || is_under(named, workload));
        }
        Ok(Self { pods, workloads, named })
    }
}

fn find<'a>(written: &str, known: &[&'a Object], namespace: &str) -> Result<&'a Object> {
    let (kind, name) = written.split_once('/').unwrap_or(("", written));
    let kind = match kind {
        "rs" => "replicaset".to_owned(),
        "sts" => "statefulset".to_owned(),
        "ds" => "daemonset".to_owned(),
        kind => kind.trim_end_matches(".apps").trim_end_matches('s').to_lowercase(),
    };
    let is_it = |object: &&Object| object.name() == name && object.kind().to_lowercase().starts_with(&kind);
    known.iter().copied().find(is_it).ok_or_else(|| {
        // A ReplicaSet's name is always close to that of a pod which is gone, and is never what was meant.
        let names = known.iter().filter(|object| object.kind() != "ReplicaSet").map(|object| object.name());
        Error::input(format!("there is no pod or workload `{written}` in namespace {namespace}"))
            .suggest(name, names)
            .hint("`podlab why` with no name looks at the whole namespace, and -n chooses another")
    })
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub namespace: String,
    /// What was asked about, unless it was the whole namespace.
    pub subject: Option<String>,
    /// How many were looked at.
    pub pods: usize,
    /// Problems first.
    pub explanations: Vec<Explanation>,
    /// What could not be read, and so was not judged.
    pub gaps: Vec<String>,
}

pub fn diagnose(evidence: &Evidence, scope: &Scope) -> Diagnosis {
    let mut explanations: Vec<Explanation> = Vec::new();
    for workload in &scope.workloads {
        explanations.extend(rollout::stalled_surge(evidence, workload));
        if let Some(refusal) = admission::refusal(evidence, workload) {
            explanations.extend(units::slips(evidence, workload));
            explanations.push(refusal);
        }
    }
    for found in scope.pods.iter().flat_map(|pod| about_pod(evidence, pod)) {
        match explanations.iter_mut().find(|earlier| earlier.covers(&found)) {
            Some(earlier) => earlier.also.push(found.object),
            None => explanations.push(found),
        }
    }
    explanations.sort_by_key(|explanation| !explanation.is_problem);
    Diagnosis {
        namespace: evidence.namespace.clone(),
        subject: scope.named.map(Object::reference),
        pods: scope.pods.len(),
        explanations,
        gaps: evidence.gaps.clone(),
    }
}

fn about_pod(evidence: &Evidence, pod: &Object) -> Vec<Explanation> {
    // The containers of these pods were killed on purpose, so their exit codes say nothing.
    if let Some(ended) = eviction::explain(evidence, pod).or_else(|| health::being_deleted(pod)) {
        return vec![ended];
    }
    let mut found = units::slips(evidence, pod);
    found.extend(pending::explain(evidence, pod));
    found.extend(start_up::missing_volumes(evidence, pod));
    for container in &pod::containers(pod) {
        found.extend(start_up::explain(evidence, pod, container));
        found.extend(ends::explain(evidence, pod, container));
        found.extend(health::failing_probe(evidence, pod, container));
    }
    if !found.iter().any(|explanation| explanation.is_problem) {
        found.extend(health::unexplained(evidence, pod));
    }
    found.extend(throttled::explain(evidence, pod));
    found.extend(admission::injected_defaults(pod));
    found
}
