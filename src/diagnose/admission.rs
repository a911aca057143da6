//! What quotas and LimitRanges do to a pod as it is created: refuse it, or fill in its blanks.

use super::evidence::excerpt;
use super::{Cause, Evidence, Explanation};
use crate::object::{KubeObject, LimitRange, OrEmpty, Parts, Pod, ResourceQuota, Typed};
use crate::pod::{self, Side};
use crate::text::joined;

const OVER_QUOTA: &str = "A quota caps the sum over a namespace. A pod that would exceed it is never created, so there \
    is nothing Pending to look at. Ask for less, remove other pods, or raise the quota.";
const UNSTATED: &str = "A quota on a request or a limit refuses every pod that leaves that figure out. State it for \
    each container, or add a LimitRange with a default.";
const OUT_OF_RANGE: &str = "A LimitRange fills in its defaults, and then each pod must be valid and within its bounds. \
    A pod that is not is never created. State a request and a limit that are within them.";

/// A refused pod never exists, so the evidence is on the controller that tried to create it.
pub fn refusal(evidence: &Evidence, controller: &dyn KubeObject) -> Option<Explanation> {
    let message = refusal_message(evidence, controller)?;
    // What comes before names a pod that never existed.
    let why = ["is forbidden: ", "is invalid: "].iter().find_map(|mark| message.split_once(mark));
    let why = why.map_or(message, |(_, why)| why);
    let workload = evidence.lineage(controller).last()?;
    let refused = |cause, by: &str| {
        Explanation::new(workload, cause, format!("{by} refuses its pods"))
            .fact(format!("FailedCreate: {}", excerpt(why)))
            .see(format!("describe {}", controller.reference()))
    };
    let quota = ["exceeded quota: ", "failed quota: "].iter().find_map(|mark| why.strip_prefix(mark));
    if let Some(name) = quota.and_then(|rest| rest.split([',', ':']).next()) {
        let found = refused(Cause::Quota, &format!("ResourceQuota {name}"))
            .facts(evidence.here::<ResourceQuota>().find(|quota| quota.name() == name).map(quota_use))
            .means(if why.contains("must specify") { UNSTATED } else { OVER_QUOTA });
        return Some(found.see(format!("describe resourcequota {name}")));
    }
    let is_out_of_bounds = ["usage per ", "ratio per "].iter().any(|mark| why.contains(mark));
    // The template itself was valid, so a limit below the request can only have been filled in.
    let has_default_too_low =
        why.contains("must be less than or equal to") && evidence.here::<LimitRange>().count() > 0;
    if is_out_of_bounds || has_default_too_low {
        let found = refused(Cause::LimitRange, "A LimitRange").facts(evidence.here::<LimitRange>().flat_map(bounds));
        return Some(found.means(OUT_OF_RANGE).see("describe limitrange"));
    }
    Some(refused(Cause::Refused, "The API server"))
}

fn refusal_message<'a>(evidence: &'a Evidence, controller: &'a dyn KubeObject) -> Option<&'a str> {
    let live = || evidence.here::<Pod>().filter(|pod| pod.is_owned_by(controller) && !pod::is_finished(pod)).count();
    let is_short_of =
        |wanted: Option<i32>| wanted.and_then(|it| usize::try_from(it).ok()).is_some_and(|it| live() < it);
    let wants_pods = match controller.typed() {
        Typed::ReplicaSet(set) => {
            return Some(set.condition("ReplicaFailure").filter(|_| is_short_of(set.spec().replicas))?.message);
        }
        Typed::StatefulSet(set) => is_short_of(set.spec().replicas),
        Typed::DaemonSet(set) => is_short_of(Some(set.status().desired_number_scheduled)),
        Typed::Job(job) => {
            is_short_of(job.spec().parallelism) && !["Complete", "Failed", "Suspended"].iter().any(|it| job.is(it))
        }
        _ => false,
    };
    // These kinds keep no condition, and an event outlasts its trouble: only the latest attempt counts.
    let latest = evidence.events(controller).into_iter().find(|event| event.reason.or_empty().ends_with("Create"))?;
    (wants_pods && latest.reason.or_empty() == "FailedCreate").then(|| latest.message.or_empty())
}

fn quota_use(quota: &ResourceQuota) -> String {
    let status = quota.status();
    let used = |name| pod::written(&status.used, name).unwrap_or_default();
    let each = status.hard.or_empty().iter().map(|(name, most)| format!("{name} {} of {}", used(name), most.0));
    format!("In use now: {}.", joined(each, ", "))
}

fn bounds(range: &LimitRange) -> impl Iterator<Item = String> {
    range.spec.or_empty().limits.iter().map(|rule| {
        let bounds = [
            ("min", &rule.min),
            ("max", &rule.max),
            ("defaultRequest", &rule.default_request),
            ("default", &rule.default),
            ("maxLimitRequestRatio", &rule.max_limit_request_ratio),
        ];
        let settings = bounds.into_iter().flat_map(|(key, amounts)| {
            amounts.or_empty().iter().map(move |(resource, amount)| format!("{key} {resource} {}", amount.0))
        });
        format!("LimitRange {}, per {}: {}.", range.name(), rule.type_, joined(settings, ", "))
    })
}

pub fn injected_defaults(pod: &Pod) -> Option<Explanation> {
    let record = pod.annotation("kubernetes.io/limit-ranger")?;
    let filled = record.trim_start_matches("LimitRanger plugin set: ").split("; ").filter_map(|entry| {
        // "cpu, memory request for init container setup"
        let (what, whose) = entry.split_once(" for ")?;
        let (resources, side) = what.rsplit_once(' ')?;
        let container = pod::containers(pod).into_iter().find(|c| whose.rsplit(' ').next() == Some(c.name()))?;
        let figure =
            |resource| container.declared(if side == "limit" { Side::Limits } else { Side::Requests }, resource);
        let amounts =
            resources.split(", ").map(|resource| format!("{resource} {}", figure(resource).unwrap_or_default()));
        Some(format!("Filled in, as the {side} of {whose}: {}.", joined(amounts, ", ")))
    });
    let found = Explanation::new(pod, Cause::InjectedDefaults, "A LimitRange set figures that its manifest left out")
        .facts(filled)
        .means("Defaults go into the pod as it is created, and never show in its Deployment. State your own to replace them.");
    Some(found.problem_if(false).see_description().see("describe limitrange"))
}
