//! A claim that has no volume, and the pods that wait for one.

use super::evidence::{USUAL_START, quote, some_of};
use super::{Cause, Evidence, Explanation};
use crate::check::selects;
use crate::object::{KubeObject, OrEmpty, Parts, PersistentVolume, PersistentVolumeClaim, Pod, StorageClass};
use crate::pod;

const VOLUMES_NAMED: usize = 5;
const BINDING: &str = "A claim binds to an Available volume of the same class that is large enough, and has all its \
    access modes. A class with a provisioner makes one.";

pub fn of_pod(pod: &Pod) -> impl Iterator<Item = &str> {
    pod.spec()
        .volumes
        .or_empty()
        .iter()
        .filter_map(|volume| Some(&*volume.persistent_volume_claim.as_ref()?.claim_name))
}

pub fn users<'a>(evidence: &'a Evidence, claim: &PersistentVolumeClaim) -> Vec<&'a Pod> {
    evidence.here::<Pod>().filter(|pod| of_pod(pod).any(|name| name == claim.name())).collect()
}

fn class_of<'a>(evidence: &'a Evidence, claim: &PersistentVolumeClaim) -> Option<&'a StorageClass> {
    evidence.get("", claim.spec().storage_class_name.or_empty())
}

fn awaits_pod(evidence: &Evidence, claim: &PersistentVolumeClaim) -> bool {
    class_of(evidence, claim).is_some_and(|class| class.volume_binding_mode.or_empty() == "WaitForFirstConsumer")
        && claim.annotation("volume.kubernetes.io/selected-node").is_none()
        && claim.spec().volume_name.is_none()
}

/// Explains the claims that keep a pod from getting a node.
pub fn awaited_by(evidence: &Evidence, pod: &Pod) -> Vec<Explanation> {
    let explain = |name| match evidence.get::<PersistentVolumeClaim>(pod.namespace(), name) {
        None => evidence.missing(pod, "PersistentVolumeClaim", pod.namespace(), name),
        Some(claim) if claim.status().phase.or_empty() == "Bound" || awaits_pod(evidence, claim) => None,
        Some(claim) => Some(
            Explanation::new(pod, Cause::UnboundClaim, format!("Pending: its claim {name} has no volume"))
                .fact(format!("{} is {}.", claim.reference(), claim.status().phase.or_empty()))
                .see_description(),
        ),
    };
    of_pod(pod).filter(|_| pod::node_name(pod).is_none()).filter_map(explain).collect()
}

fn objection(claim: &PersistentVolumeClaim, volume: &PersistentVolume) -> Option<String> {
    let asked = claim.spec();
    let has = volume.spec();
    let wanted = pod::written(&asked.resources.or_empty().requests, "storage");
    let size = pod::written(&has.capacity, "storage");
    let lacking = asked.access_modes.or_empty().iter().find(|mode| !has.access_modes.or_empty().contains(mode));
    let holder = has
        .claim_ref
        .as_ref()
        .filter(|it| it.name.or_empty() != claim.name() || it.namespace.or_empty() != claim.namespace());
    let class = has.storage_class_name.or_empty();
    let why = match (holder, lacking) {
        _ if volume.status().phase.or_empty() == "Released" => {
            "is Released: its claimRef still names a claim that is gone".to_owned()
        }
        (Some(holder), _) => format!("belongs to the claim {}", holder.name.or_empty()),
        _ if class != asked.storage_class_name.or_empty() && class.is_empty() => "has no class".to_owned(),
        _ if class != asked.storage_class_name.or_empty() => format!("has the class {class}"),
        _ if pod::amount(size) < pod::amount(wanted) => {
            format!("holds {}, and the claim asks for {}", size.unwrap_or_default(), wanted.unwrap_or_default())
        }
        (_, Some(mode)) => format!("lacks the access mode {mode}"),
        _ if has.volume_mode != asked.volume_mode => format!("has the volumeMode {}", has.volume_mode.or_empty()),
        _ if !selects(&asked.selector, volume.metadata.labels.or_empty()) => {
            "lacks the labels that the claim selects".to_owned()
        }
        _ => return None,
    };
    Some(format!("The volume {} {why}.", volume.name()))
}

pub fn explain(evidence: &Evidence, claim: &PersistentVolumeClaim) -> Option<Explanation> {
    let users = users(evidence, claim);
    let spec = claim.spec();
    let unbound = |summary: &str| Explanation::new(claim, Cause::UnboundClaim, summary).see_description();
    if claim.is_terminating() && !users.is_empty() {
        let found = Explanation::new(claim, Cause::Terminating, "It is being deleted, and stays while a pod uses it");
        return Some(
            found.fact(format!("Used by {}.", some_of(users.iter().map(|pod| pod.name()), ", "))).see_description(),
        );
    } else if claim.status().phase.or_empty() == "Bound" {
        return None;
    }
    let named = spec.volume_name.as_deref();
    if let Some(missing) = named.and_then(|name| evidence.missing(claim, "PersistentVolume", "", name)) {
        return Some(missing);
    }
    let is_candidate = |volume: &&PersistentVolume| {
        named.map_or(volume.status().phase.or_empty() != "Bound", |name| name == volume.name())
    };
    let mut volumes: Vec<&PersistentVolume> = evidence.all::<PersistentVolume>().filter(is_candidate).collect();
    let is_of_its_class =
        |volume: &&PersistentVolume| volume.spec().storage_class_name.or_empty() == spec.storage_class_name.or_empty();
    volumes.sort_by_key(|volume| !is_of_its_class(volume));
    // A class need not exist for a volume that was made by hand.
    let class_name =
        spec.storage_class_name.as_deref().filter(|name| !name.is_empty() && !volumes.iter().any(is_of_its_class));
    if let Some(missing) = class_name.and_then(|name| evidence.missing(claim, "StorageClass", "", name)) {
        return Some(missing.means(BINDING));
    }
    let provisioner =
        class_of(evidence, claim).map(|class| &class.provisioner).filter(|name| !name.ends_with("/no-provisioner"));
    let objections: Option<Vec<String>> = volumes.iter().map(|volume| objection(claim, volume)).collect();
    let latest = evidence.events(claim).into_iter().next();
    Some(match (provisioner.filter(|_| named.is_none()), objections) {
        (None, Some(objections)) if evidence.has_read("PersistentVolume") && evidence.has_read("StorageClass") => {
            unbound("No volume suits it, and nothing will make one")
                .facts(objections.is_empty().then_some("The cluster has no volume that is free."))
                .facts(objections.into_iter().take(VOLUMES_NAMED))
                .means(BINDING)
                .see_cluster("get persistentvolumes")
        }
        _ if awaits_pod(evidence, claim) => unbound("It gets a volume once a pod that uses it has been given a node")
            .fact("Its class has the volumeBindingMode WaitForFirstConsumer.")
            .facts(users.is_empty().then_some("No pod uses it."))
            .problem_if(false),
        (provisioner, _) => {
            let summary = provisioner.map_or("It has no volume".to_owned(), |name| {
                format!("The provisioner {name} has made no volume for it")
            });
            let has_failed = latest.is_some_and(|event| event.type_.or_empty() == "Warning");
            unbound(&summary)
                .fact(format!("It has waited for {}.", evidence.age_in_words(claim)))
                .facts(latest.map(quote))
                .problem_if(has_failed || evidence.age(claim) > USUAL_START)
        }
    })
}
