//! What a question is about: the object that it names, and all that this depends on.

use std::collections::HashSet;

use super::evidence::WORKLOADS;
use super::{Evidence, claims, routes, service};
use crate::error::{Error, Result};
use crate::object::{Fields, Object};
use crate::pod;

/// What can be named, with kubectl's short name for it. A bare name is looked for in this order.
const KINDS: [(&str, &str); 14] = [
    ("Pod", "po"),
    ("Deployment", "deploy"),
    ("ReplicaSet", "rs"),
    ("StatefulSet", "sts"),
    ("DaemonSet", "ds"),
    ("Job", "job"),
    ("CronJob", "cj"),
    ("Service", "svc"),
    ("Ingress", "ing"),
    ("HTTPRoute", "httproute"),
    ("Gateway", "gtw"),
    ("PersistentVolumeClaim", "pvc"),
    ("HorizontalPodAutoscaler", "hpa"),
    ("Node", "no"),
];

pub struct Scope<'a> {
    pub pods: Vec<&'a Object>,
    /// Those nearest to what was named come first.
    pub(super) others: Vec<&'a Object>,
    pub(super) named: Option<&'a Object>,
}

impl<'a> Scope<'a> {
    /// The whole namespace, or what `name` names, as `web` or as `svc/web`.
    pub fn of(evidence: &'a Evidence, name: Option<&str>) -> Result<Self> {
        let is_in_sight = |object: &&Object| object.kind() == "Node" || object.namespace() == evidence.namespace;
        let known: Vec<&Object> = KINDS.iter().flat_map(|(kind, _)| evidence.all(kind)).filter(is_in_sight).collect();
        let named = name.map(|name| find(name, &known, &evidence.namespace)).transpose()?;
        let mut all = match named {
            Some(named) => vec![named],
            None => known.iter().copied().filter(|object| object.kind() != "Node").collect(),
        };
        let (mut seen, mut next): (HashSet<&str>, usize) = (all.iter().map(|object| object.uid()).collect(), 0);
        while let Some(&object) = all.get(next) {
            let owned = known.iter().copied().filter(|it| named.is_some() && it.is_owned_by(object));
            all.extend(
                owned.chain(needs(evidence, object, named)).filter(|it| seen.insert(it.uid())).collect::<Vec<_>>(),
            );
            next += 1;
        }
        // An owner says why a pod is missing, but its other pods were not asked about.
        let above = all.iter().filter(|_| named.is_some()).flat_map(|object| evidence.lineage(object).skip(1));
        all.extend(
            above.filter(|owner| WORKLOADS.contains(&owner.kind()) && seen.insert(owner.uid())).collect::<Vec<_>>(),
        );
        let (pods, others) = all.into_iter().partition(|object| object.kind() == "Pod");
        Ok(Self { pods, others, named })
    }
}

/// The next links of the chain.
fn needs<'a>(evidence: &'a Evidence, object: &'a Object, named: Option<&Object>) -> Vec<&'a Object> {
    match object.kind() {
        "Pod" => {
            let node = pod::node_name(object).and_then(|name| evidence.find("Node", "", name));
            claims::of_pod(object)
                .filter_map(|name| evidence.beside(object, "PersistentVolumeClaim", name))
                .chain(node)
                .collect()
        }
        "Service" => match service::pods(evidence, object) {
            pods if pods.is_empty() => service::workloads(evidence, object),
            pods => pods,
        },
        "Ingress" | "HTTPRoute" => routes::links(evidence, object),
        "PersistentVolumeClaim" if named.is_some_and(|named| named.uid() == object.uid()) => {
            claims::users(evidence, object)
        }
        "HorizontalPodAutoscaler" => {
            let target = &object["spec"]["scaleTargetRef"];
            evidence.beside(object, target["kind"].text(), target["name"].text()).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn is_kind(written: &str, kind: &str) -> bool {
    let written = written.split('.').next().unwrap_or(written).to_lowercase();
    let (full, short) = (kind.to_lowercase(), KINDS.iter().find(|(its, short)| *its == kind && *short == written));
    short.is_some() || full.starts_with(written.trim_end_matches('s')) || written == format!("{full}es")
}

fn find<'a>(written: &str, known: &[&'a Object], namespace: &str) -> Result<&'a Object> {
    let (kind, name) = written.split_once('/').unwrap_or(("", written));
    known.iter().copied().find(|object| object.name() == name && is_kind(kind, object.kind())).ok_or_else(|| {
        let error = match KINDS.iter().any(|(its, _)| is_kind(kind, its)) {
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
