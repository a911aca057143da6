//! A rolling update in which the new pod waits for the old one's room, and the old one for the new one.

use super::pending::tenants;
use super::{Cause, Evidence, Explanation, fit};
use crate::object::{Deployment, IntOrString, KubeObject, Parts, Pod, ReplicaSet};
use crate::pod;
use crate::text::counted;

const REVISION: &str = "deployment.kubernetes.io/revision";

pub fn stalled_surge(evidence: &Evidence, deployment: &Deployment) -> Option<Explanation> {
    let strategy = deployment.spec().strategy.as_ref()?.rolling_update.as_ref()?;
    let replicas = i64::from(deployment.spec().replicas.unwrap_or(0));
    let surge = pods_of(&strategy.max_surge, replicas, 99);
    let unavailable = pods_of(&strategy.max_unavailable, replicas, 0);
    let available = i64::from(deployment.status().available_replicas.unwrap_or(0));
    if surge == 0 || available > replicas - unavailable {
        return None;
    }

    let sets = evidence.here::<ReplicaSet>().filter(|set| set.is_owned_by(deployment));
    let (new_sets, old_sets): (Vec<_>, Vec<_>) =
        sets.partition(|set| set.annotation(REVISION) == deployment.annotation(REVISION));
    let pods_in = |sets: &[&ReplicaSet]| -> Vec<&Pod> {
        let owned = evidence.here::<Pod>().filter(|pod| sets.iter().any(|set| pod.is_owned_by(*set)));
        owned.filter(|pod| !pod::is_finished(pod)).collect()
    };
    let new = pods_in(&new_sets);
    let mut old = pods_in(&old_sets);
    // Either of these lets the rollout take another step by itself.
    let is_starting = |pod: &&Pod| pod::node_name(pod).is_some() && !pod::is_ready(pod);
    if old.iter().any(|pod| pod.is_terminating()) || new.iter().any(is_starting) {
        return None;
    }
    old.retain(|pod| pod::is_ready(pod));

    let (blocked, meaning) = match new.iter().find(|pod| pod::unschedulable(pod).is_some()) {
        Some(waiting) => {
            let holder = old.iter().find(|old| holds_the_room(evidence, old, waiting))?;
            (
                format!("The new pod {} is Pending. It would fit if {} were gone.", waiting.name(), holder.name()),
                "Make room for one more pod, or let an old one go first: maxUnavailable 1, or the strategy Recreate.",
            )
        }
        None => {
            let failure = new_sets.first()?.condition("ReplicaFailure")?;
            if old.is_empty() || !failure.message.contains("exceeded quota") {
                return None;
            }
            (
                "A quota refuses the new pod, and the old pods still count against it.".to_owned(),
                "A quota must have room for the surge as well as for the replicas.",
            )
        }
    };
    let setting = |key: &str, given: &Option<IntOrString>, pods| match given {
        Some(IntOrString::String(percent)) => format!("{key} is {percent} of {replicas}, rounded to {pods}"),
        _ => format!("{key} is {pods}"),
    };
    let found =
        Explanation::new(deployment, Cause::StalledSurge, "The rollout is stalled: old and new wait for each other")
            .fact(format!(
                "{}; {}.",
                setting("maxSurge", &strategy.max_surge, surge),
                setting("maxUnavailable", &strategy.max_unavailable, unavailable)
            ))
            .fact(format!("So {} must stay until a new one is Ready.", counted(old.len(), "old pod")))
            .fact(blocked);
    Some(found.means(format!("Surge rounds up, and unavailable rounds down. {meaning}")).see_description())
}

/// A number of pods, or a percentage of `replicas` to which `rounding` hundredths are added.
fn pods_of(setting: &Option<IntOrString>, replicas: i64, rounding: i64) -> i64 {
    match setting {
        Some(IntOrString::String(percent)) => {
            percent.trim_end_matches('%').parse::<i32>().map_or(0, |it| (i64::from(it) * replicas + rounding) / 100)
        }
        Some(IntOrString::Int(count)) => i64::from(*count),
        None => 0,
    }
}

fn holds_the_room(evidence: &Evidence, old: &Pod, new: &Pod) -> bool {
    let node = evidence.node_of(old);
    node.filter(|_| evidence.has_all_pods).is_some_and(|node| {
        let mut tenants = tenants(evidence, node);
        let is_full = !fit::shortfalls(new, node, &tenants).is_empty();
        tenants.retain(|tenant| tenant.uid() != old.uid());
        is_full
            && fit::shortfalls(new, node, &tenants).is_empty()
            && fit::untolerated_taints(new.spec(), node).is_empty()
            && fit::unmet_labels(new.spec(), node).is_empty()
    })
}
