//! On objects captured from real failures (Kubernetes 1.34, containerd, cgroup v2), without the fields that nothing reads.

mod ends;
mod scheduling;
mod services;
mod start_up;
mod usage;

use serde_json::Value;

use super::evidence::last_seen;
use super::*;
use crate::object::{KubeObject, Observed, parsed};

const SHOP: &str = include_str!("../captures/many-failures.json");

fn capture(json: &str, namespace: &str) -> Evidence {
    let objects: Vec<Observed> = serde_json::from_str::<Vec<Value>>(json).unwrap().into_iter().map(parsed).collect();
    let taken_at = objects.iter().filter_map(|it| last_seen(it.as_kind::<Event>()?)).max().unwrap_or_default();
    Evidence { namespace: namespace.to_owned(), taken_at, objects, has_all_pods: true, ..Evidence::default() }
}

fn shop() -> Evidence {
    capture(SHOP, "shop")
}

fn team() -> Evidence {
    capture(SHOP, "team")
}

fn why(evidence: &Evidence, name: &str) -> Vec<Explanation> {
    diagnose(evidence, &Scope::of(evidence, Some(name)).unwrap()).explanations
}

fn causes(evidence: &Evidence, name: &str) -> Vec<Cause> {
    why(evidence, name).iter().map(|explanation| explanation.cause).collect()
}

/// The one explanation of `name`, which must have this cause.
#[track_caller]
fn only(evidence: &Evidence, name: &str, cause: Cause) -> Explanation {
    assert_eq!(causes(evidence, name), [cause]);
    why(evidence, name).remove(0)
}

#[track_caller]
fn assert_shows(explanation: &Explanation, text: &str) {
    assert!(explanation.evidence.iter().any(|fact| fact.contains(text)), "no `{text}` in {:#?}", explanation.evidence);
}

/// The object of this name, with a change to its JSON.
fn edited(evidence: &Evidence, name: &str, change: impl FnOnce(&mut Value)) -> Observed {
    let mut json = evidence.objects.iter().find(|object| object.name() == name).unwrap().json().0.clone();
    change(&mut json);
    parsed(json)
}

fn edit(evidence: &mut Evidence, name: &str, change: impl FnOnce(&mut Value)) {
    let changed = edited(evidence, name, change);
    *evidence.objects.iter_mut().find(|object| object.name() == name).unwrap() = changed;
}

#[test]
fn a_mistyped_pod_gets_the_nearest_name() {
    let error = Scope::of(&shop(), Some("pod/spiner")).err().unwrap();
    assert_eq!(error.hints[0], "did you mean `spinner`?");
}

#[test]
fn a_name_is_taken_as_kubectl_takes_it_and_only_in_its_namespace() {
    let evidence = shop();
    let subject = |name| Scope::of(&evidence, Some(name)).ok().and_then(|scope| scope.named).map(KubeObject::reference);
    assert_eq!(subject("pods/hog").unwrap(), "pod/hog");
    assert_eq!(subject("deploy/surge").unwrap(), "deployment/surge");
    assert_eq!([subject("deploy/hog"), subject("defaulted")], [None, None]);
}

#[test]
fn a_silent_node_is_named_for_the_pods_on_it() {
    let mut evidence = shop();
    edit(&mut evidence, "node1", |it| {
        it["status"]["conditions"] = serde_json::json!([{"type": "Ready", "status": "Unknown"}])
    });
    assert_eq!(only(&evidence, "spinner", Cause::SickNode).object, "node/node1");
}

#[test]
fn a_healthy_pod_has_nothing_said_about_it() {
    assert_eq!(causes(&shop(), "spinner"), []);
}

#[test]
fn every_sick_pod_is_explained_with_evidence_and_a_command() {
    for evidence in [shop(), team()] {
        for explanation in diagnose(&evidence, &Scope::of(&evidence, None).unwrap()).explanations {
            assert_ne!(explanation.cause, Cause::Unexplained, "{explanation:#?}");
            assert!(!explanation.evidence.is_empty(), "{explanation:#?}");
            assert!(explanation.commands[0].starts_with(&format!("kubectl -n {} ", evidence.namespace)));
        }
    }
}

#[test]
fn replicas_with_one_cause_are_explained_once() {
    let mut evidence = shop();
    let pending = evidence.here::<Pod>().find(|pod| pod.name().starts_with("surge") && !pod::is_ready(pod)).unwrap();
    let twin = edited(&evidence, pending.name(), |twin| {
        twin["metadata"]["name"] = "twin".into();
        twin["metadata"]["uid"] = "twin".into();
    });
    evidence.objects.push(twin);
    assert_eq!(causes(&evidence, "surge"), [Cause::StalledSurge, Cause::NoRoom]);
    assert_eq!(why(&evidence, "surge")[1].also, ["pod/twin"]);
}
