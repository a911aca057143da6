//! A workload that has given up, or that is not to run anything.

use super::evidence::{excerpt, quote, some_of};
use super::{Cause, Evidence, Explanation, fit};
use crate::object::{Fields, Object};
use crate::text::counted;

pub fn explain(evidence: &Evidence, workload: &Object) -> Option<Explanation> {
    let spec = &workload["spec"];
    let idle =
        |summary: &str, fact: &str| Some(Explanation::new(workload, Cause::Idle, summary).fact(fact).problem_if(false));
    let found = match workload.kind() {
        "Job" if workload.is("Failed") || workload.is("FailureTarget") => failed_job(evidence, workload),
        "Job" | "CronJob" if spec["suspend"] == true => {
            idle("It is suspended, and starts nothing", "spec.suspend is true.")
        }
        "CronJob" => overrun(evidence, workload),
        "Deployment" | "StatefulSet" if spec["replicas"] == 0 => idle("It is scaled to no pods", "spec.replicas is 0."),
        "Deployment" if spec["paused"] == true => idle("It is paused, so no change rolls out", "spec.paused is true."),
        "DaemonSet" if workload["status"]["desiredNumberScheduled"] == 0 => no_node(evidence, workload),
        _ => None,
    };
    found.map(Explanation::see_description)
}

fn failed_job(evidence: &Evidence, job: &Object) -> Option<Explanation> {
    let (failure, spec) = (job.condition("Failed").or(job.condition("FailureTarget"))?, &job["spec"]);
    let (summary, meaning) = match failure["reason"].text() {
        "DeadlineExceeded" => (
            format!("It passed its deadline of {} s", spec["activeDeadlineSeconds"].number()),
            "activeDeadlineSeconds counts from the Job's start, over all its tries. Its pods are then deleted, with their logs.",
        ),
        "BackoffLimitExceeded" => (
            format!("It failed more often than its backoffLimit of {} allows", spec["backoffLimit"].number()),
            "Its pods say why. With the restartPolicy OnFailure they are deleted at the end, and with Never they stay.",
        ),
        _ => ("It has failed".to_owned(), ""),
    };
    let created = |job: &Object| job["metadata"]["creationTimestamp"].time();
    let is_later_run = |other: &&Object| {
        evidence.lineage(job).nth(1).is_some_and(|owner| other.is_owned_by(owner)) && created(other) > created(job)
    };
    let success = evidence.here("Job").filter(is_later_run).find(|other| other.is("Complete"));
    let found = Explanation::new(job, Cause::JobFailed, summary)
        .fact(format!("{}: {}", failure["reason"].text(), excerpt(failure["message"].text())))
        .facts(success.map(|later| format!("A later run, {}, has succeeded.", later.name())));
    Some(
        found
            .means(format!("{meaning} A Job that has failed does not run again.").trim_start())
            .problem_if(success.is_none()),
    )
}

fn overrun(evidence: &Evidence, cron_job: &Object) -> Option<Explanation> {
    let active = cron_job["status"]["active"].items().first()?;
    let skipped = evidence.events(cron_job).into_iter().next().filter(|event| event["reason"] == "JobAlreadyActive")?;
    let summary = format!("It skips its runs while job/{} goes on", active["name"].text());
    let found = Explanation::new(cron_job, Cause::Idle, summary).fact(quote(skipped));
    Some(
        found.means(
            "With the concurrencyPolicy Forbid, one Job that hangs stops all later ones. Give the Jobs a deadline.",
        ),
    )
}

fn no_node(evidence: &Evidence, daemon_set: &Object) -> Option<Explanation> {
    let pod = Object(daemon_set["spec"]["template"].clone());
    let objection = |node: &Object| {
        let taints = fit::untolerated_taints(&pod, node).into_iter().map(|taint| format!("it has the taint {taint}"));
        Some(format!("{}: {}", node.name(), fit::unmet_labels(&pod, node).into_iter().chain(taints).next()?))
    };
    let objections = evidence.all("Node").map(objection).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?;
    let summary = format!("Its pods suit no node (of {})", counted(objections.len(), "node"));
    let found = Explanation::new(daemon_set, Cause::NodeSelector, summary).fact(some_of(objections, "; ") + ".");
    Some(found.means("A DaemonSet makes no pod for a node that its pod could not run on, so nothing is Pending."))
}
