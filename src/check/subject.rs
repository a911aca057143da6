//! From a selector to the objects that are judged: for a workload, the pods that run its current template.

use serde_json::Value;

use super::finding::{Finding, Judged, settle};
use super::selector::Selector;
use super::world::{Instance, Scene, typed};
use crate::object::{KubeObject, Object, Observed, Parts, Pod, Typed};
use crate::pod::{self, Container};
use crate::quantity::Quantity;
use crate::text::shorten;

#[derive(Debug, Clone, Default)]
pub struct Subject<'a> {
    pub objects: Vec<&'a Observed>,
    /// The workloads that the pods were reached through.
    pub owners: Vec<&'a Observed>,
    /// The evidence when there are no objects.
    pub why_none: String,
    pub container: Option<&'a str>,
    /// Whether it is one object, judged apart from the other pods of its owners.
    pub alone: bool,
}

impl<'a> Subject<'a> {
    /// The objects named, terminating ones too: they are not absent yet.
    pub fn named(scene: &Scene<'a>, selector: &Selector) -> Judged<Self> {
        let all = scene.list(&selector.kind, selector.namespace.as_deref())?;
        let objects = all.filter(|object| selector.chooses(object.name(), |key| object.label(key))).collect();
        Ok(Self { objects, why_none: format!("{selector} not found"), ..Self::default() })
    }

    pub fn objects(scene: &Scene<'a>, selector: &Selector) -> Judged<Self> {
        let mut subject = Self::named(scene, selector)?;
        subject.objects.retain(|object| !object.is_terminating());
        Ok(subject)
    }

    pub fn pods(scene: &Scene<'a>, selector: &Selector) -> Judged<Self> {
        let mut subject = Self::objects(scene, selector)?;
        if subject.objects.iter().all(|object| object.kind() == "Pod") {
            return Ok(subject);
        }
        subject.owners = std::mem::take(&mut subject.objects);
        for owner in &subject.owners {
            subject.objects.extend(current_pods(scene, owner)?);
            subject.why_none = why_no_pods(owner);
        }
        Ok(subject)
    }

    /// False for a check that names no objects, as opposed to one that found none.
    pub fn is_selected(&self) -> bool {
        !self.why_none.is_empty()
    }

    /// Each object as a subject of its own.
    pub fn one_by_one(&self) -> impl Iterator<Item = Self> {
        self.objects.iter().map(|object| Self { objects: vec![object], alone: true, ..self.clone() })
    }

    /// Its objects. Having none is a fail.
    pub fn some(&self) -> Judged<&[&'a Observed]> {
        if self.objects.is_empty() { Err(Finding::missing(&self.why_none)) } else { Ok(&self.objects) }
    }

    /// Every object must pass, and there must be one.
    pub fn each(&self, judge: impl Fn(&'a Observed) -> Judged) -> Judged {
        let about = |object: &&'a Observed| Finding {
            streak: streak(object),
            ..settle(judge(object)).about(object.as_object())
        };
        Ok(Finding::all(self.some()?.iter().map(about)))
    }

    pub fn each_pod(&self, judge: impl Fn(&'a Pod) -> Judged) -> Judged {
        self.each(|object| judge(typed(object)?))
    }

    /// The container that the check names, or all those that keep running.
    pub fn containers(&self, object: &'a dyn KubeObject) -> Judged<Vec<Container<'a>>> {
        let mut all = pod::containers(object);
        // `kubectl create deployment` names the container after its image, and that route must pass too.
        let only_one = all.len() == 1;
        all.retain(|container| only_one || self.container.map_or(!container.is_init, |name| container.name() == name));
        if all.is_empty() {
            return Err(Finding::missing(format!("no container {}", self.container.unwrap_or_default())));
        }
        Ok(all)
    }

    /// Every chosen container of every pod must pass.
    pub fn each_container(&self, judge: impl Fn(&'a Observed, &Container<'a>) -> Judged) -> Judged {
        self.each(|object| {
            let several = pod::containers(object.as_object()).len() > 1;
            let about = |container: &Container<'a>| {
                let finding = settle(judge(object, container));
                let prefix = if several { format!("container {}: ", container.name()) } else { String::new() };
                Finding { observed: prefix + &finding.observed, ..finding }
            };
            Ok(Finding::all(self.containers(object.as_object())?.iter().map(about)))
        })
    }

    /// The container that the check names, or the one that `kubectl exec` would take.
    pub fn main_container(&self, object: &'a dyn KubeObject) -> Judged<Container<'a>> {
        let chosen = self.containers(object)?;
        let first = object.pod_spec().and_then(|spec| spec.containers.first());
        Ok(chosen.iter().find(|it| first.is_some_and(|first| first.name == it.name())).copied().unwrap_or(chosen[0]))
    }
}

/// The run of a container in which something can be sampled.
pub fn running(pod: &Pod, container: &Container) -> Judged<Instance> {
    if container.is_running() { Ok(Instance::of(pod, container)) } else { Err(Finding::missing(pod::describe(pod))) }
}

fn streak(object: &Observed) -> String {
    let restarts: usize = pod::containers(object.as_object()).iter().map(Container::restarts).sum();
    let ready_since = object.condition("Ready").and_then(|ready| ready.changed_at);
    format!("{} {restarts} {ready_since:?};", object.uid())
}

fn why_no_pods(owner: &Observed) -> String {
    let spec = &owner.json()["spec"];
    let why = match owner.condition("ReplicaFailure") {
        _ if spec["replicas"] == 0 => "is scaled to zero".to_owned(),
        Some(failure) => format!("cannot create pods: {}", shorten(failure.message, 200)),
        None if spec["paused"] == true => "is paused, and no pod runs its current template".to_owned(),
        None => "has no pod of its current revision".to_owned(),
    };
    format!("{} {why}", owner.reference())
}

/// Whether the controller has seen the object's latest change. Until then, its status is about the past.
pub fn is_observed(object: &Observed) -> bool {
    match object.typed() {
        Typed::Deployment(it) => it.status().observed_generation >= it.metadata.generation,
        Typed::StatefulSet(it) => it.status().observed_generation >= it.metadata.generation,
        Typed::DaemonSet(it) => it.status().observed_generation >= it.metadata.generation,
        Typed::ReplicaSet(it) => it.status().observed_generation >= it.metadata.generation,
        _ => true,
    }
}

pub fn replica_sets<'a>(scene: &Scene<'a>, deployment: &Observed) -> Judged<Vec<&'a Observed>> {
    Ok(scene
        .list("replicaset", Some(deployment.namespace()))?
        .filter(|set| set.is_owned_by(deployment.as_object()))
        .collect())
}

fn with_plain_amounts(value: &mut Value, is_amount: bool) {
    let holds_amounts = |key: &str| ["requests", "limits", "overhead", "sizeLimit", "divisor"].contains(&key);
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, inner)| with_plain_amounts(inner, is_amount || holds_amounts(key)))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| with_plain_amounts(item, is_amount)),
        _ if is_amount && let Some(amount) = Quantity::of(value) => *value = amount.as_number().into(),
        _ => {}
    }
}

/// The revision number stays put while a rollout is paused, so the templates are compared. They are compared as JSON,
/// since they may differ only in a field that the types lack. Like the controller, this takes `1Ki` for `1024`.
pub fn runs_template_of(set: &Object, deployment: &Object) -> bool {
    let template = |object: &Object| {
        let mut template = object["spec"]["template"].clone();
        if let Some(Value::Object(labels)) = template.pointer_mut("/metadata/labels") {
            labels.remove("pod-template-hash");
        }
        with_plain_amounts(&mut template, false);
        template
    };
    template(set) == template(deployment)
}

pub fn current_pods<'a>(scene: &Scene<'a>, owner: &Observed) -> Judged<Vec<&'a Observed>> {
    let pods = scene.list("pod", Some(owner.namespace()));
    let mut sets = if owner.kind() == "Deployment" { replica_sets(scene, owner)? } else { Vec::new() };
    let pods = pods?;
    if !is_observed(owner) {
        return Err(Finding::unobserved().about(owner.as_object()));
    }
    sets.retain(|set| runs_template_of(set.json(), owner.json()));
    let is_current = |pod: &Observed| match owner.typed() {
        // An evicted pod lingers beside its replacement, and is no longer one of the replicas.
        Typed::Deployment(_) => {
            sets.iter().any(|set| pod.is_owned_by(set.as_object()))
                && !pod.as_kind::<Pod>().is_some_and(pod::is_finished)
        }
        Typed::StatefulSet(set) => {
            pod.is_owned_by(set) && pod.label("controller-revision-hash") == set.status().update_revision.as_deref()
        }
        Typed::DaemonSet(set) => {
            pod.is_owned_by(set)
                && pod.label("pod-template-generation") == set.annotation("deprecated.daemonset.template.generation")
        }
        Typed::Service(service) => {
            let selector = service.spec().selector.as_ref();
            selector.is_some_and(|labels| labels.iter().all(|(key, value)| pod.label(key) == Some(value)))
        }
        _ => pod.is_owned_by(owner.as_object()),
    };
    Ok(pods.filter(|pod| !pod.is_terminating() && is_current(pod)).collect())
}
