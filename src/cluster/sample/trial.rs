//! Makes a trial's Job, waits for its end, and removes it.

use std::time::Instant;

use serde_json::json;

use super::{INTERVAL, MOST_LOG, failure};
use crate::check::trial::{self, Progress, RUN_LIMIT, START_LIMIT, Trial};
use crate::check::{Instance, Reading};
use crate::cluster::{ApiPath, ApiResult, Cluster, Served};
use crate::object::{Job, KubeObject, Object, OrEmpty, Pod};

const LINES_READ: u32 = 200;

/// Removes the Job of a trial that is given up halfway, as when its template changes.
struct Unfinished(Option<(Cluster, ApiPath<Job>, String)>);

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let (Some((cluster, path, uid)), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(async move { cluster.delete(&path, &uid).await });
        }
    }
}

impl Cluster {
    pub(super) async fn run_trial(&self, trial: &Trial) -> ApiResult<Reading> {
        let Trial { namespace, job, .. } = trial;
        // A Job whose pod is refused only tries again, and says why in an event.
        let mut pod = json!({"metadata": job["spec"]["template"]["metadata"], "spec": job["spec"]["template"]["spec"]});
        pod["metadata"]["generateName"] = job["metadata"]["generateName"].clone();
        self.post(&Pod::within(namespace).dry_run(), &pod).await?;

        let jobs = Job::within(namespace);
        let job = self.post(&jobs, job).await?;
        let path = jobs.named(job.name());
        let mut unfinished = Unfinished(Some((self.clone(), path.clone(), job.uid().to_owned())));
        let reading = self.await_end(trial, &job).await;
        // The result stands even if this fails, since the Job expires by itself.
        let _ = self.delete(&path, job.uid()).await;
        unfinished.0 = None;
        reading
    }

    async fn await_end(&self, trial: &Trial, job: &Object) -> ApiResult<Reading> {
        let pods = Pod::within(&trial.namespace).with_labels(&format!("job-name={}", job.name()));
        let began = Instant::now();
        let mut running_since = None;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let Some(pod) = self.list(&pods).await?.into_iter().find(|pod| pod.owner_uids().contains(&job.uid()))
            else {
                if running_since.is_some() || began.elapsed() > START_LIMIT {
                    return Err(failure("it has no pod"));
                }
                continue;
            };
            let (succeeded, how) = match trial::progress(&pod) {
                Progress::Ended { succeeded, how } => (succeeded, how),
                Progress::Prevented(why) => return Err(failure(why)),
                Progress::Starting(state) if began.elapsed() > START_LIMIT => {
                    return Err(failure(format!("its pod did not start within {} s: {state}", START_LIMIT.as_secs())));
                }
                Progress::Running if running_since.get_or_insert_with(Instant::now).elapsed() > RUN_LIMIT => {
                    (false, format!("was still running after {} s", RUN_LIMIT.as_secs()))
                }
                Progress::Starting(_) | Progress::Running => continue,
            };
            let log = self.log_of(trial, &pod).await?;
            if log.len() as u64 >= MOST_LOG {
                return Ok(Reading::Failed(format!(
                    "the trial run's log is longer than the {} MiB that podlab reads",
                    MOST_LOG >> 20
                )));
            }
            return Ok(Reading::Trial { succeeded, how, log });
        }
    }

    async fn log_of(&self, trial: &Trial, pod: &Pod) -> ApiResult<String> {
        let has_run = |container: &crate::pod::Container| {
            container.is_running() || container.terminations().any(|end| end.reason.or_empty() != "StartError")
        };
        match crate::pod::containers(pod).iter().find(|it| it.name() == trial.container && has_run(it)) {
            Some(container) => self.logs(&Instance::of(pod, container), false, LINES_READ).await,
            None => Ok(String::new()),
        }
    }
}
