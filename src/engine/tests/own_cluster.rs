//! Grading on a cluster whose API server is the learner's to break.

use std::process::Command;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;

use super::*;
use crate::check::Verdict;
use crate::cluster::fake::Fault;
use crate::error::Result;
use crate::provider::{Abilities, Maker, Provider, Requirement, Status};

/// A machine that gives every script the same answer: the file `said`. Without that file, it has no shell.
struct Machine {
    folder: tempfile::TempDir,
}

#[async_trait]
impl Provider for Machine {
    fn abilities(&self) -> Abilities {
        Abilities { wreckable: true, maker: Some(Maker::Builtin), ..Abilities::OWN }
    }

    fn dead_node(&self) -> Option<&'static str> {
        self.folder.path().join("dead").exists().then_some("controlplane")
    }

    async fn node_shell(&self, _: &str, _: &str, _: bool, _: &Progress) -> Result<Command> {
        let mut command = Command::new("cat");
        command.arg(self.folder.path().join("said"));
        Ok(command)
    }

    fn access(&self) -> Result<Option<Access>> {
        Ok(None)
    }

    async fn status(&self) -> Result<Status> {
        Ok(Status::Running)
    }

    fn nodes(&self) -> Result<Option<usize>> {
        Ok(Some(1))
    }

    async fn up(&self, _: Option<usize>, _: &Progress) -> Result<Access> {
        panic!("grading starts no cluster")
    }

    async fn down(&self, _: &Progress) -> Result<()> {
        panic!("grading removes no cluster")
    }

    async fn requirements(&self) -> Vec<Requirement> {
        Vec::new()
    }
}

/// Its files changed long ago, and no API server runs.
const BROKEN: &str = "0\nnow 9000 5000\nchanged 1\n";
const CHECKS: &str =
    "checks: [{object: configmap/it, exists: true}, {script: {node: controlplane, run: 'true'}, says: It runs}]";

async fn with_a_silent_server() -> (Fixture, Attempt, Arc<Machine>) {
    let (mut it, machine) = (Fixture::new().await, Arc::new(Machine { folder: tempfile::tempdir().unwrap() }));
    std::fs::write(machine.folder.path().join("said"), BROKEN).unwrap();
    (it.link.provider, it.link.abilities) = (machine.clone(), machine.abilities());
    let attempt = it.start_as(Purpose::Learner, "needs: [control-plane],", CHECKS).await;
    it.put(&attempt, "configmaps/it", json!({}));
    it.fake.set_faults(|_| Some(Fault::Refuse(503)));
    (it, attempt, machine)
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.checks.iter().map(|check| check.verdict).collect()
}

#[tokio::test]
async fn silence_fails_with_its_evidence_while_a_check_on_the_node_passes() {
    let (it, attempt, _machine) = with_a_silent_server().await;

    let report = attempt.grade(&it.link, None, &it.progress).await.unwrap();

    assert_eq!(verdicts(&report), [Verdict::Fail, Verdict::Pass]);
    assert_eq!(report.checks[0].observed, "the API server does not answer: kube-apiserver is not running");
}

#[tokio::test]
async fn a_change_that_no_controller_sees_is_a_fail() {
    let (it, _, _machine) = with_a_silent_server().await;
    it.fake.set_faults(|_| None);
    let checks = "checks: [{object: configmap/it, condition: {type: Ready}}]";
    let attempt = it.start_as(Purpose::Learner, "needs: [control-plane],", checks).await;
    let stale = json!({"type": "Ready", "status": "True", "observedGeneration": 1});
    it.put(&attempt, "configmaps/it", json!({"metadata": {"generation": 2}, "status": {"conditions": [stale]}}));

    let report = attempt.grade(&it.link, None, &it.progress).await.unwrap();

    assert_eq!(verdicts(&report), [Verdict::Fail]);
    assert!(report.checks[0].observed.contains("its controller has not seen"), "{report:?}");
}

#[tokio::test]
async fn a_machine_with_no_shell_or_no_life_is_not_the_learners_mistake() {
    let (it, attempt, machine) = with_a_silent_server().await;

    std::fs::remove_file(machine.folder.path().join("said")).unwrap();
    let report = attempt.grade(&it.link, None, &it.progress).await.unwrap();
    assert_eq!(verdicts(&report), [Verdict::Unknown; 2]);

    std::fs::write(machine.folder.path().join("dead"), "").unwrap();
    let error = attempt.grade(&it.link, None, &it.progress).await.unwrap_err();
    assert!(
        error.cause.contains("controlplane has stopped") && error.remedies == [crate::remedy::Remedy::Resume],
        "{error}"
    );
}

#[tokio::test]
async fn one_grading_waits_for_an_api_server_that_is_on_its_way_and_says_so() {
    let (it, attempt, machine) = with_a_silent_server().await;
    std::fs::write(machine.folder.path().join("said"), BROKEN.replace("changed 1", "changed 8980")).unwrap();
    let fake = it.fake.clone();
    let mending = Progress::new(move |update| {
        if matches!(update, Update::Detail(news) if news.starts_with("the kubelet has yet to start")) {
            fake.set_faults(|_| None);
        }
    });

    let report = tokio::time::timeout(Duration::from_mins(1), attempt.grade(&it.link, None, &mending)).await;

    assert_eq!(report.unwrap().unwrap().verdict, Verdict::Pass);
}

#[tokio::test]
async fn a_control_plane_lab_is_never_set_up_on_a_cluster_that_others_use() {
    let mut it = Fixture::new().await;
    let lab = Catalog::open(None).unwrap().find("cka-api-server-down").unwrap();
    let plan = Plan::new(&lab, Purpose::Learner, 0);
    let refusal = Attempt::prepare_with_cluster(&it.home, &it.link.target, &plan, &it.progress).await.err().unwrap();
    assert!(refusal.cause.contains("only for its own providers"), "{refusal}");

    it.link.abilities = Abilities { maker: Some(Maker::Builtin), ..Abilities::OWN };
    let survey = Survey::take(&it.link, true).await.unwrap();
    assert!(Attempt::prepare(&it.home, &it.link, &survey, &plan).unwrap_err().cause.contains("a cluster of its own"));
    assert_eq!(it.home.store.sites().unwrap(), []);
}
