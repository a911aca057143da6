use serde_json::json;

use super::*;
use crate::check::trial::{self, Progress, Trial};

const CRON_JOB: &str = "{kind: CronJob, metadata: {name: nightly}, spec: {suspend: false, jobTemplate: {
    metadata: {finalizers: [a/b]}, spec: {parallelism: 9, backoffLimit: 4, template: {
        metadata: {labels: {app: night, job-name: old}, finalizers: [a/b]},
        spec: {restartPolicy: OnFailure, containers: [{name: work, command: [ehco], envFrom: [{configMapRef: {name: words}}]}]}}}}}}";
const WORDS: &str = "{kind: ConfigMap, metadata: {name: words, resourceVersion: '1'}}";
const PRINTS: &str = "{object: cronjob/nightly, fields: {spec.suspend: false}, trial: {log: {contains: done}}}";

fn stage() -> Stage {
    Stage::with(&[CRON_JOB, WORDS])
}

fn asked_for(mut stage: Stage, yaml: &str) -> Option<Trial> {
    stage.state(yaml);
    let trial = |probe| if let Probe::Trial(trial) = probe { Some(trial) } else { None };
    stage.look(&check(yaml)).1.probes.into_iter().find_map(trial)
}

#[test]
fn a_trial_is_judged_by_its_end_and_its_log_and_is_unknown_when_it_cannot_be_made() {
    let after = |reading| stage().judge_with(PRINTS, &[reading]).state;
    let run = |succeeded, log: &str| Reading::Trial { succeeded, how: String::new(), log: log.to_owned() };
    assert_eq!(after(run(true, "done\n")), State::Pass);
    assert_eq!(after(run(true, "")), State::Fail);
    assert_eq!(after(run(false, "done\n")), State::Fail);
    assert_eq!(after(Reading::Failed("exceeded quota".to_owned())), State::Unknown);
    assert_eq!(stage().without("ConfigMap").state(PRINTS), State::Missing);
}

#[test]
fn a_trial_is_one_pod_of_the_template_that_nothing_owns_and_that_expires() {
    let job = asked_for(stage(), PRINTS).unwrap().job;
    let (spec, template) = (&job["spec"], &job["spec"]["template"]);
    assert_eq!(template["spec"]["containers"], stage().objects[0].pod_spec()["containers"]);
    assert_eq!(template["metadata"]["labels"], json!({"app": "night"}));
    assert_eq!((&spec["backoffLimit"], &template["spec"]["restartPolicy"]), (&json!(0), &json!("Never")));
    assert!(spec["activeDeadlineSeconds"].is_number() && spec["ttlSecondsAfterFinished"].is_number());
    assert!(["finalizers", "ownerReferences", "parallelism"].iter().all(|key| !job.to_string().contains(key)));
}

#[test]
fn only_a_change_in_what_would_run_calls_for_another_trial() {
    let first = asked_for(stage(), PRINTS);
    let edited = |kind, pointer: &str, value: Value| {
        asked_for(stage().edit(kind, |object| *object.pointer_mut(pointer).unwrap() = value.clone()), PRINTS)
    };
    assert_eq!(edited("CronJob", "/spec/jobTemplate/spec/backoffLimit", json!(2)), first);
    assert_ne!(edited("CronJob", "/spec/jobTemplate/spec/template/spec/containers/0/command/0", json!("2")), first);
    assert_ne!(edited("ConfigMap", "/metadata/resourceVersion", json!("2")), first);
    assert_eq!(edited("CronJob", "/spec/suspend", json!(true)), None);
}

#[test]
fn nothing_is_run_from_outside_the_labs_namespace() {
    let elsewhere = || stage().edit("CronJob", |object| object["metadata"]["namespace"] = json!("kube-system"));
    let yaml = "{object: cronjob/nightly -n kube-system, trial: {}}";
    assert_eq!((elsewhere().state(yaml), asked_for(elsewhere(), yaml)), (State::Unknown, None));
    assert!(mistake("{object: job, all: [{trial: {}}], holds: 5s}").contains("run once"));
}

#[test]
fn other_checks_do_not_see_a_trial_and_a_name_alone_hides_nothing() {
    let job = trial::job(&stage().objects[0]);
    let pods_left = |kind: &str, name: &str, spec: &Value| {
        let object = json!({"kind": kind, "metadata": {"name": name}, "spec": spec}).to_string();
        Stage::with(&[&object]).state(&format!("{{object: {kind}, absent: true}}"))
    };
    assert_eq!(pods_left("Job", "podlab-trial-abcde", &job["spec"]), State::Pass);
    assert_eq!(pods_left("Pod", "podlab-trial-abcde-fghij", &job["spec"]["template"]["spec"]), State::Pass);
    assert_eq!(pods_left("Pod", "web", &job["spec"]["template"]["spec"]), State::Fail);
    assert_eq!(pods_left("Pod", "podlab-trial-mine", &json!({})), State::Fail);
}

#[test]
fn the_templates_faults_fail_and_the_clusters_do_not() {
    let progress = |state: Value, reason: Option<&str>| {
        let status = json!({"reason": reason, "containerStatuses": [{"name": "work", "state": state}]});
        let spec = json!({"nodeName": "one", "containers": [{"name": "work", "image": "far"}]});
        trial::progress(&parsed(json!({"kind": "Pod", "spec": spec, "status": status})))
    };
    let ended = |reason, message| json!({"terminated": {"exitCode": 128, "reason": reason, "message": message}});
    let mistyped = ended("StartError", r#"runc create failed: exec: "ehco": executable file not found in $PATH"#);
    let how = r#"could not start: "ehco": executable file not found in $PATH"#.to_owned();
    assert_eq!(progress(mistyped, None), Progress::Ended { succeeded: false, how });
    assert!(matches!(progress(ended("Error", ""), None), Progress::Ended { succeeded: false, .. }));
    assert!(matches!(progress(ended("Error", ""), Some("Evicted")), Progress::Prevented(_)));
    assert!(matches!(progress(ended("StartError", "context deadline exceeded"), None), Progress::Prevented(_)));
    assert!(matches!(progress(json!({"waiting": {"reason": "ErrImagePull"}}), None), Progress::Prevented(_)));
    assert!(matches!(progress(json!({"waiting": {"reason": "ContainerCreating"}}), None), Progress::Starting(_)));
    assert_eq!(progress(json!({"running": {}}), None), Progress::Running);
}
