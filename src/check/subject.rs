//! From a selector to the objects that are judged: for a workload, the pods that run its current template.

use serde_json::Value;

use super::finding::{Finding, Judged, settle};
use super::selector::Selector;
use super::world::{Instance, Scene};
use crate::object::{Fields, Object};
use crate::pod::{self, Container};
use crate::text::shorten;

#[derive(Debug, Clone, Default)]
pub struct Subject<'a> {
    pub objects: Vec<&'a Object>,
    /// The workloads that the pods were reached through.
    pub owners: Vec<&'a Object>,
    /// The evidence when there are no objects.
    pub why_none: String,
    pub container: Option<&'a str>,
    /// One object taken from among its owners' others.
    pub alone: bool,
}

impl<'a> Subject<'a> {
    /// The objects named, terminating ones too: they are not absent yet.
    pub fn named(scene: &Scene<'a>, selector: &Selector) -> Judged<Self> {
        let all = scene.list(&selector.kind, selector.namespace.as_deref())?;
        let objects = all.filter(|object| selector.accepts(object)).collect();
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

    /// Every object must pass, and there must be one.
    pub fn each(&self, judge: impl Fn(&'a Object) -> Judged) -> Judged {
        if self.objects.is_empty() {
            return Err(Finding::missing(&self.why_none));
        }
        let about = |object: &&'a Object| Finding { streak: streak(object), ..settle(judge(object)).about(object) };
        Ok(Finding::all(self.objects.iter().map(about)))
    }

    /// The container that the check names, or all those that keep running.
    pub fn containers(&self, object: &'a Object) -> Judged<Vec<Container<'a>>> {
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
    pub fn each_container(&self, judge: impl Fn(&'a Object, &Container<'a>) -> Judged) -> Judged {
        self.each(|object| {
            let several = pod::containers(object).len() > 1;
            let about = |container: &Container<'a>| {
                let finding = settle(judge(object, container));
                let prefix = if several { format!("container {}: ", container.name()) } else { String::new() };
                Finding { observed: prefix + &finding.observed, ..finding }
            };
            Ok(Finding::all(self.containers(object)?.iter().map(about)))
        })
    }

    /// The container that the check names, or the one that `kubectl exec` would take.
    pub fn main_container(&self, object: &'a Object) -> Judged<Container<'a>> {
        let chosen = self.containers(object)?;
        let first = &object.pod_spec()["containers"][0];
        Ok(chosen.iter().find(|container| container.spec == first).copied().unwrap_or(chosen[0]))
    }
}

/// The run of a container in which something can be sampled.
pub fn running(pod: &Object, container: &Container) -> Judged<Instance> {
    if container.is_running() { Ok(Instance::of(pod, container)) } else { Err(Finding::missing(pod::describe(pod))) }
}

fn streak(object: &Object) -> String {
    let restarts: i64 = pod::containers(object).iter().map(Container::restarts).sum();
    let ready_since = object.condition("Ready").map_or("", |ready| ready["lastTransitionTime"].text());
    format!("{} {restarts} {ready_since};", object.uid())
}

fn why_no_pods(owner: &Object) -> String {
    let why = match owner.condition("ReplicaFailure") {
        _ if owner["spec"]["replicas"] == 0 => "is scaled to zero".to_owned(),
        Some(failure) => format!("cannot create pods: {}", shorten(failure["message"].text(), 200)),
        None if owner["spec"]["paused"] == true => "is paused, and no pod runs its current template".to_owned(),
        None => "has no pod of its current revision".to_owned(),
    };
    format!("{} {why}", owner.reference())
}

/// Whether the controller has seen the object's latest change. Until then, its status is about the past.
pub fn is_observed(object: &Object) -> bool {
    let seen = object["status"]["observedGeneration"].as_i64();
    match object.kind() {
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => seen >= object["metadata"]["generation"].as_i64(),
        _ => true,
    }
}

pub fn replica_sets<'a>(scene: &Scene<'a>, deployment: &Object) -> Judged<Vec<&'a Object>> {
    Ok(scene.list("replicaset", Some(deployment.namespace()))?.filter(|set| set.is_owned_by(deployment)).collect())
}

// By template and not by revision number, which stays put while a rollout is paused.
fn runs_template_of(set: &Object, deployment: &Object) -> bool {
    let template = |object: &Object| {
        let mut template = object["spec"]["template"].clone();
        if let Some(Value::Object(labels)) = template.pointer_mut("/metadata/labels") {
            labels.remove("pod-template-hash");
        }
        template
    };
    template(set) == template(deployment)
}

pub fn current_pods<'a>(scene: &Scene<'a>, owner: &Object) -> Judged<Vec<&'a Object>> {
    let pods = scene.list("pod", Some(owner.namespace()));
    let mut sets = if owner.kind() == "Deployment" { replica_sets(scene, owner)? } else { Vec::new() };
    let pods = pods?;
    if !is_observed(owner) {
        return Err(Finding::unobserved().about(owner));
    }
    sets.retain(|set| runs_template_of(set, owner));
    let generation = &owner["metadata"]["annotations"]["deprecated.daemonset.template.generation"];
    let is_current = |pod: &Object| match owner.kind() {
        // An evicted pod lingers beside its replacement, and is no longer one of the replicas.
        "Deployment" => sets.iter().any(|set| pod.is_owned_by(set)) && !pod::is_finished(pod),
        "StatefulSet" => {
            pod.is_owned_by(owner)
                && pod.label("controller-revision-hash") == owner["status"]["updateRevision"].as_str()
        }
        "DaemonSet" => pod.is_owned_by(owner) && pod.label("pod-template-generation") == generation.as_str(),
        "Service" => owner["spec"]["selector"]
            .as_object()
            .is_some_and(|labels| labels.iter().all(|(key, value)| pod.label(key) == value.as_str())),
        _ => pod.is_owned_by(owner),
    };
    Ok(pods.filter(|pod| !pod.is_terminating() && is_current(pod)).collect())
}
