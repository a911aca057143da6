//! What a question is about: the object that it names, and all that this depends on.

use std::collections::HashSet;

use super::evidence::WORKLOADS;
use super::{Evidence, claims, routes, service};
use crate::error::{Error, Result};
use crate::object::kinds::built_in;
use crate::object::{KubeObject, Parts, Pod, Typed};
use crate::pod;

/// The kinds that can be named. A bare name is looked for in this order.
const KINDS: [&str; 14] = [
    "Pod",
    "Deployment",
    "ReplicaSet",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
    "Service",
    "Ingress",
    "HTTPRoute",
    "Gateway",
    "PersistentVolumeClaim",
    "HorizontalPodAutoscaler",
    "Node",
];

pub struct Scope<'a> {
    pub pods: Vec<&'a Pod>,
    /// The objects other than pods. The nearest to what was named come first.
    pub(super) others: Vec<&'a dyn KubeObject>,
    pub(super) named: Option<&'a dyn KubeObject>,
}

impl<'a> Scope<'a> {
    /// The whole namespace, or what `name` names, as `web` or as `svc/web`.
    pub fn of(evidence: &'a Evidence, name: Option<&str>) -> Result<Self> {
        let namespace_of = |kind: &str| if kind == "Node" { "" } else { &evidence.namespace };
        let known: Vec<&dyn KubeObject> =
            KINDS.iter().flat_map(|kind| evidence.of_kind(kind, namespace_of(kind))).collect();
        let named = name.map(|name| find(name, &known, &evidence.namespace)).transpose()?;
        let mut all = match named {
            Some(named) => vec![named],
            None => known.iter().copied().filter(|object| object.kind() != "Node").collect(),
        };
        let mut seen: HashSet<&str> = all.iter().map(|object| object.uid()).collect();
        let mut next = 0;
        while let Some(&object) = all.get(next) {
            let owned = known.iter().copied().filter(|it| named.is_some() && it.is_owned_by(object));
            all.extend(
                owned.chain(needs(evidence, object, named)).filter(|it| seen.insert(it.uid())).collect::<Vec<_>>(),
            );
            next += 1;
        }
        // An owner says why a pod is missing, but its other pods were not asked about.
        let above = all.iter().filter(|_| named.is_some()).flat_map(|object| evidence.lineage(*object).skip(1));
        all.extend(
            above.filter(|owner| WORKLOADS.contains(&owner.kind()) && seen.insert(owner.uid())).collect::<Vec<_>>(),
        );
        let pods = all.iter().filter_map(|it| it.as_kind::<Pod>()).collect();
        all.retain(|object| object.kind() != "Pod");
        Ok(Self { pods, others: all, named })
    }
}

/// The objects that `object` directly depends on.
fn needs<'a>(
    evidence: &'a Evidence,
    object: &'a dyn KubeObject,
    named: Option<&dyn KubeObject>,
) -> Vec<&'a dyn KubeObject> {
    let as_objects = |pods: Vec<&'a Pod>| pods.into_iter().map(|pod| pod as &dyn KubeObject).collect();
    match object.typed() {
        Typed::Pod(pod) => {
            let node = pod::node_name(pod).and_then(|name| evidence.find("Node", "", name));
            let claim = |name| evidence.find("PersistentVolumeClaim", pod.namespace(), name);
            claims::of_pod(pod).filter_map(claim).chain(node).collect()
        }
        Typed::Service(service) => match service::pods(evidence, service) {
            pods if pods.is_empty() => service::workloads(evidence, service),
            pods => as_objects(pods),
        },
        Typed::Ingress(_) | Typed::Other(_) => routes::links(evidence, object),
        Typed::PersistentVolumeClaim(claim) if named.is_some_and(|named| named.uid() == claim.uid()) => {
            as_objects(claims::users(evidence, claim))
        }
        Typed::HorizontalPodAutoscaler(autoscaler) => {
            let target = &autoscaler.spec().scale_target_ref;
            Vec::from_iter(evidence.find(&target.kind, object.namespace(), &target.name))
        }
        _ => Vec::new(),
    }
}

fn is_kind(written: &str, kind: &str) -> bool {
    let written = written.split('.').next().unwrap_or(written).to_lowercase();
    let full = kind.to_lowercase();
    let is_short = built_in(&written).is_some_and(|it| it.name == kind) || kind == "Gateway" && written == "gtw";
    is_short || full.starts_with(written.trim_end_matches('s')) || written == format!("{full}es")
}

fn find<'a>(written: &str, known: &[&'a dyn KubeObject], namespace: &str) -> Result<&'a dyn KubeObject> {
    let (kind, name) = written.split_once('/').unwrap_or(("", written));
    known.iter().copied().find(|object| object.name() == name && is_kind(kind, object.kind())).ok_or_else(|| {
        let error = match KINDS.iter().any(|its| is_kind(kind, its)) {
            true => Error::input(format!("there is no `{written}` in namespace {namespace}")),
            false => Error::input(format!("`why` does not know the kind `{kind}`"))
                .hint("it takes a pod, a workload, a Service, a route, a Gateway, a claim, an autoscaler or a node"),
        };
        // A ReplicaSet's name is always close to that of a pod which is gone, and is never what was meant.
        let others = known.iter().filter(|object| object.kind() != "ReplicaSet");
        let error = match others.clone().find(|object| object.name() == name) {
            Some(namesake) => error.hint(format!("did you mean `{}`?", namesake.reference())),
            None => error.suggest(name, others.map(|object| object.name())),
        };
        error.hint("`podlab why` with no name looks at the whole namespace, and -n chooses another")
    })
}
