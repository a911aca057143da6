//! A workload that has given up, or that is not to run anything.

use super::evidence::{excerpt, quote, some_of};
use super::{Cause, Evidence, Explanation, fit};
use crate::object::{CronJob, DaemonSet, Job, KubeObject, Node, OrEmpty, Parts, Typed};
use crate::text::counted;

pub fn explain(evidence: &Evidence, workload: &dyn KubeObject) -> Option<Explanation> {
    let idle =
        |summary: &str, fact: &str| Some(Explanation::new(workload, Cause::Idle, summary).fact(fact).problem_if(false));
    let suspended = || idle("It is suspended, and starts nothing", "spec.suspend is true.");
    let scaled_down = || idle("It is scaled to no pods", "spec.replicas is 0.");
    let found = match workload.typed() {
        Typed::Job(job) if job.is("Failed") || job.is("FailureTarget") => failed_job(evidence, job),
        Typed::Job(job) if job.spec().suspend == Some(true) => suspended(),
        Typed::CronJob(cron_job) if cron_job.spec().suspend == Some(true) => suspended(),
        Typed::CronJob(cron_job) => overrun(evidence, cron_job),
        Typed::StatefulSet(set) if set.spec().replicas == Some(0) => scaled_down(),
        Typed::Deployment(it) if it.spec().replicas == Some(0) => scaled_down(),
        Typed::Deployment(it) if it.spec().paused == Some(true) => {
            idle("It is paused, so no change rolls out", "spec.paused is true.")
        }
        Typed::DaemonSet(set) if set.status.as_ref().is_some_and(|it| it.desired_number_scheduled == 0) => {
            no_node(evidence, set)
        }
        _ => None,
    };
    found.map(Explanation::see_description)
}

fn failed_job(evidence: &Evidence, job: &Job) -> Option<Explanation> {
    let failure = job.condition("Failed").or(job.condition("FailureTarget"))?;
    let spec = job.spec();
    let (summary, meaning) = match failure.reason {
        "DeadlineExceeded" => (
            format!("It passed its deadline of {} s", spec.active_deadline_seconds.unwrap_or(0)),
            "activeDeadlineSeconds counts from the Job's start, over all its tries. Its pods are then deleted, with their logs.",
        ),
        "BackoffLimitExceeded" => (
            format!("It failed more often than its backoffLimit of {} allows", spec.backoff_limit.unwrap_or(0)),
            "Its pods say why. With the restartPolicy OnFailure they are deleted at the end, and with Never they stay.",
        ),
        _ => ("It has failed".to_owned(), ""),
    };
    let is_later_run = |other: &&Job| {
        evidence.lineage(job).nth(1).is_some_and(|owner| other.is_owned_by(owner)) && other.created() > job.created()
    };
    let success = evidence.here::<Job>().filter(is_later_run).find(|other| other.is("Complete"));
    let found = Explanation::new(job, Cause::JobFailed, summary)
        .fact(format!("{}: {}", failure.reason, excerpt(failure.message)))
        .facts(success.map(|later| format!("A later run, {}, has succeeded.", later.name())));
    Some(
        found
            .means(format!("{meaning} A Job that has failed does not run again.").trim_start())
            .problem_if(success.is_none()),
    )
}

fn overrun(evidence: &Evidence, cron_job: &CronJob) -> Option<Explanation> {
    let active = cron_job.status().active.or_empty().first()?;
    let skipped =
        evidence.events(cron_job).into_iter().next().filter(|event| event.reason.or_empty() == "JobAlreadyActive")?;
    let summary = format!("It skips its runs while job/{} goes on", active.name.or_empty());
    let found = Explanation::new(cron_job, Cause::Idle, summary).fact(quote(skipped));
    Some(
        found.means(
            "With the concurrencyPolicy Forbid, one Job that hangs stops all later ones. Give the Jobs a deadline.",
        ),
    )
}

fn no_node(evidence: &Evidence, daemon_set: &DaemonSet) -> Option<Explanation> {
    let spec = daemon_set.pod_spec()?;
    let objection = |node: &Node| {
        let taints = fit::untolerated_taints(spec, node).into_iter().map(|taint| format!("it has the taint {taint}"));
        Some(format!("{}: {}", node.name(), fit::unmet_labels(spec, node).into_iter().chain(taints).next()?))
    };
    let objections = evidence.all::<Node>().map(objection).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?;
    let summary = format!("Its pods suit no node (of {})", counted(objections.len(), "node"));
    let found = Explanation::new(daemon_set, Cause::NodeSelector, summary).fact(some_of(objections, "; ") + ".");
    Some(found.means("A DaemonSet makes no pod for a node that its pod could not run on, so nothing is Pending."))
}
