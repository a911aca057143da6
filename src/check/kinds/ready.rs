//! `ready` and `rolledOut`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, negation};
use crate::check::{Finding, Judged, Scene, Subject, is_observed};
use crate::object::{Fields, Object};
use crate::pod;

/// A lab may name a workload of any kind, so its counts are read from JSON.
fn replicas_wanted(workload: &Object) -> i64 {
    workload["spec"]["replicas"].as_i64().unwrap_or_else(|| workload["status"]["desiredNumberScheduled"].number())
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Ready(bool);

impl Test for Ready {
    fn expected(&self, _: &str) -> String {
        format!("{}Ready", negation(self.0))
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let pods = subject.each_pod(|pod| Ok(Finding::of(pod::is_ready(pod) == self.0, pod::describe(pod))))?;
        let wanted: i64 = subject.owners.iter().map(|owner| replicas_wanted(owner.json())).sum();
        let found = subject.objects.len();
        if self.0 && !subject.alone && usize::try_from(wanted).is_ok_and(|wanted| found < wanted) {
            return Ok(Finding::of(false, format!("only {found} of {wanted} pods run the current template")));
        }
        Ok(pods)
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct RolledOut(bool);

impl Test for RolledOut {
    fn expected(&self, _: &str) -> String {
        format!("rollout {}complete", negation(self.0))
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let objects = if subject.owners.is_empty() { &subject.objects } else { &subject.owners };
        Subject { objects: objects.clone(), ..subject.clone() }.each(|workload| {
            if !is_observed(workload) {
                return Err(Finding::unobserved());
            }
            let workload = workload.json();
            let keys = match workload.kind() {
                "DaemonSet" => ["updatedNumberScheduled", "numberAvailable", "currentNumberScheduled"],
                _ => ["updatedReplicas", "availableReplicas", "replicas"],
            };
            let [updated, available, total] = keys.map(|key| workload["status"][key].number());
            let wanted = replicas_wanted(workload);
            if wanted == 0 {
                return Err(Finding::missing("it wants no replicas"));
            }
            let complete = [updated, available, total] == [wanted; 3];
            let observed = format!("{updated} of {wanted} updated, {available} available, {} old", total - updated);
            Ok(Finding::of(complete == self.0, observed))
        })
    }
}
