//! A claim that has no volume, and the pods that wait for one.

use super::evidence::{USUAL_START, quote, some_of};
use super::{Cause, Evidence, Explanation};
use crate::check::selects;
use crate::object::{Fields, Object};
use crate::pod;
use crate::quantity::Quantity;

const CLAIM: &str = "PersistentVolumeClaim";
const VOLUMES_NAMED: usize = 5;
const BINDING: &str = "A claim binds to an Available volume of the same class that is large enough, and has all its \
    access modes. A class with a provisioner makes one.";

pub fn of_pod(pod: &Object) -> impl Iterator<Item = &str> {
    pod["spec"]["volumes"].items().iter().filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str())
}

pub fn users<'a>(evidence: &'a Evidence, claim: &Object) -> Vec<&'a Object> {
    evidence.here("Pod").filter(|pod| of_pod(pod).any(|name| name == claim.name())).collect()
}

fn class_of<'a>(evidence: &'a Evidence, claim: &Object) -> Option<&'a Object> {
    evidence.find("StorageClass", "", claim["spec"]["storageClassName"].text())
}

fn awaits_pod(evidence: &Evidence, claim: &Object) -> bool {
    class_of(evidence, claim).is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer")
        && claim["metadata"]["annotations"]["volume.kubernetes.io/selected-node"].is_null()
        && claim["spec"]["volumeName"].is_null()
}

/// For a pod that has no node.
pub fn awaited_by(evidence: &Evidence, pod: &Object) -> Vec<Explanation> {
    let explain = |name| match evidence.beside(pod, CLAIM, name) {
        None => evidence.missing(pod, CLAIM, pod.namespace(), name),
        Some(claim) if claim["status"]["phase"] == "Bound" || awaits_pod(evidence, claim) => None,
        Some(claim) => Some(
            Explanation::new(pod, Cause::UnboundClaim, format!("Pending: its claim {name} has no volume"))
                .fact(format!("{} is {}.", claim.reference(), claim["status"]["phase"].text()))
                .see_description(),
        ),
    };
    of_pod(pod).filter(|_| pod::node_name(pod).is_none()).filter_map(explain).collect()
}

fn objection(claim: &Object, volume: &Object) -> Option<String> {
    let (asked, has) = (&claim["spec"], &volume["spec"]);
    let (wanted, size) = (&asked["resources"]["requests"]["storage"], &has["capacity"]["storage"]);
    let lacking = asked["accessModes"].items().iter().find(|mode| !has["accessModes"].items().contains(mode));
    let holder = has.get("claimRef").filter(|it| it["name"] != claim.name() || it["namespace"] != claim.namespace());
    let class = has["storageClassName"].text();
    let why = match (holder, lacking) {
        _ if volume["status"]["phase"] == "Released" => {
            "is Released: its claimRef still names a claim that is gone".to_owned()
        }
        (Some(holder), _) => format!("belongs to the claim {}", holder["name"].text()),
        _ if class != asked["storageClassName"].text() && class.is_empty() => "has no class".to_owned(),
        _ if class != asked["storageClassName"].text() => format!("has the class {class}"),
        _ if Quantity::of(size) < Quantity::of(wanted) => {
            format!("holds {}, and the claim asks for {}", size.text(), wanted.text())
        }
        (_, Some(mode)) => format!("lacks the access mode {}", mode.text()),
        _ if has["volumeMode"] != asked["volumeMode"] => format!("has the volumeMode {}", has["volumeMode"].text()),
        _ if !selects(&asked["selector"], &volume["metadata"]["labels"]) => {
            "lacks the labels that the claim selects".to_owned()
        }
        _ => return None,
    };
    Some(format!("The volume {} {why}.", volume.name()))
}

pub fn explain(evidence: &Evidence, claim: &Object) -> Option<Explanation> {
    let (users, spec) = (users(evidence, claim), &claim["spec"]);
    let unbound = |summary: &str| Explanation::new(claim, Cause::UnboundClaim, summary).see_description();
    if claim.is_terminating() && !users.is_empty() {
        let found = Explanation::new(claim, Cause::Terminating, "It is being deleted, and stays while a pod uses it");
        return Some(
            found.fact(format!("Used by {}.", some_of(users.iter().map(|pod| pod.name()), ", "))).see_description(),
        );
    } else if claim["status"]["phase"] == "Bound" {
        return None;
    }
    let (class, named) = (class_of(evidence, claim), spec["volumeName"].as_str());
    if let Some(missing) = named.and_then(|name| evidence.missing(claim, "PersistentVolume", "", name)) {
        return Some(missing);
    }
    let is_candidate =
        |volume: &&Object| named.map_or(volume["status"]["phase"] != "Bound", |name| name == volume.name());
    let mut volumes: Vec<&Object> = evidence.all("PersistentVolume").filter(is_candidate).collect();
    let is_of_its_class =
        |volume: &&Object| volume["spec"]["storageClassName"].text() == spec["storageClassName"].text();
    volumes.sort_by_key(|volume| !is_of_its_class(volume));
    // A class need not exist for a volume that was made by hand.
    let class_name =
        spec["storageClassName"].as_str().filter(|name| !name.is_empty() && !volumes.iter().any(is_of_its_class));
    if let Some(missing) = class_name.and_then(|name| evidence.missing(claim, "StorageClass", "", name)) {
        return Some(missing.means(BINDING));
    }
    let provisioner = class.map(|class| class["provisioner"].text()).filter(|name| !name.ends_with("/no-provisioner"));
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
            let has_failed = latest.is_some_and(|event| event["type"] == "Warning");
            unbound(&summary)
                .fact(format!("It has waited for {}.", evidence.age_in_words(claim)))
                .facts(latest.map(quote))
                .problem_if(has_failed || evidence.age(claim) > USUAL_START)
        }
    })
}
