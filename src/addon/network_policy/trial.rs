//! Finds out whether a cluster enforces NetworkPolicies, by trying one. No object says so, and a plugin may fail open.

use std::time::Duration;

use serde_json::{Value, json};

use crate::check::Instance;
use crate::cluster::{Cluster, Served};
use crate::error::{Error, Result};
use crate::object::{KubeObject, NetworkPolicy, OrEmpty, Parts, Pod, ServiceAccount};
use crate::pod;
use crate::wait::{Look, until};

const LABEL: &str = "podlab/policy-trial";
const ALLOWED_PORT: u16 = 8080;
const BARRED_PORT: u16 = 8081;
/// This covers a node's first pull of the image.
const START_LIMIT: Duration = Duration::from_mins(3);
/// A plugin may take this long to apply a policy to a new pod.
const POLICY_LIMIT: Duration = Duration::from_secs(30);

fn trial_pod(name: &str, image: &str, script: &str) -> Value {
    let container = json!({"name": "trial", "image": image, "command": ["sh", "-c", script]});
    // The deadline ends a pod that a killed podlab has left.
    json!({"metadata": {"name": name, "labels": {LABEL: name}}, "spec": {
        "containers": [container], "restartPolicy": "Never", "automountServiceAccountToken": false,
        "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 600,
    }})
}

/// Whether the barred port is closed while the allowed one answers, both before and after.
async fn bars_a_port<F: Future<Output = Result<bool>>>(answers: impl Fn(u16) -> F) -> Result<bool> {
    let look = async |_| {
        Ok(match answers(ALLOWED_PORT).await? {
            true if answers(BARRED_PORT).await? => Look::NotYet(Ok(false)),
            true if answers(ALLOWED_PORT).await? => Look::Done(()),
            _ => Look::NotYet(Err(Error::environment("one pod cannot reach another even where a policy allows it"))),
        })
    };
    match until(POLICY_LIMIT, &look).await? {
        Look::Done(()) => Ok(true),
        Look::NotYet(verdict) => verdict,
    }
}

pub struct PolicyTrial<'a> {
    pub cluster: &'a Cluster,
    pub namespace: &'a str,
    /// A busybox.
    pub image: &'a str,
}

impl PolicyTrial<'_> {
    /// One pod serves two ports, of which a policy allows one, and another pod calls both.
    pub async fn is_enforced(&self) -> Result<bool> {
        let id = crate::crypto::secret(3)?;
        let [server, caller] = ["server", "caller"].map(|role| format!("trial-{role}-{id}"));
        let verdict = self.try_policy(&server, &caller).await;
        // What is left if this fails does no harm: the pods end by their deadline, and the policy selects only one of them.
        for name in [&server, &caller] {
            let _ = self.cluster.delete_if_present(&Pod::within(self.namespace).named(name)).await;
        }
        let _ = self.cluster.delete_if_present(&NetworkPolicy::within(self.namespace).named(&server)).await;
        verdict
    }

    async fn try_policy(&self, server: &str, caller: &str) -> Result<bool> {
        let spec =
            json!({"podSelector": {"matchLabels": {LABEL: server}}, "ingress": [{"ports": [{"port": ALLOWED_PORT}]}]});
        let policy = json!({"metadata": {"name": server}, "spec": spec});
        self.cluster.post(&NetworkPolicy::within(self.namespace), &policy).await?;
        let account = json!({"metadata": {"name": "default"}});
        self.cluster.create_if_absent(&ServiceAccount::within(self.namespace), &account).await?;
        // The first has its port before the second starts, so an answer on the allowed port shows that both listen.
        let serve = format!("httpd -p {BARRED_PORT} -h /etc && exec httpd -f -p {ALLOWED_PORT} -h /etc");
        let (server, caller) = tokio::try_join!(self.start(server, &serve), self.start(caller, "exec sleep 600"))?;
        let address = server.0.status().pod_ip.or_empty();
        let host = if address.contains(':') { format!("[{address}]") } else { address.to_owned() };
        let answers = async |port: u16| {
            let url = format!("http://{host}:{port}/hosts");
            let call = ["wget", "-q", "-T", "2", "-O", "/dev/null", &url].map(str::to_owned);
            Ok(self.cluster.exec(&caller.1, &call).await?.0 == 0)
        };
        bars_a_port(&answers).await
    }

    async fn start(&self, name: &str, script: &str) -> Result<(Pod, Instance)> {
        let pods = Pod::within(self.namespace);
        self.cluster.post(&pods, &trial_pod(name, self.image, script)).await?;
        let not_started = |state| Error::environment(format!("a pod of {} did not start: {state}", self.image));
        let look = async |_| {
            let found = self.cluster.get(&pods.named(name)).await?;
            let running = pod::containers(&found).iter().find(|it| it.is_running()).map(|it| Instance::of(&found, it));
            match running.filter(|_| found.status().pod_ip.is_some() && !found.is_terminating()) {
                Some(instance) => Ok(Look::Done((found, instance))),
                None if pod::is_finished(&found) => Err(not_started(pod::describe(&found))),
                None => Ok(Look::NotYet(pod::describe(&found))),
            }
        };
        until(START_LIMIT, &look).await?.done_or(not_started)
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::*;

    /// `answers` is given the port, and the seconds since the trial began.
    async fn verdict(answers: fn(u16, u64) -> bool) -> Option<bool> {
        let began = Instant::now();
        bars_a_port(|port| std::future::ready(Ok(answers(port, began.elapsed().as_secs())))).await.ok()
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_barred_port_beside_one_that_answers_shows_enforcement() {
        assert_eq!(verdict(|port, _| port == ALLOWED_PORT).await, Some(true));
        assert_eq!(verdict(|port, seconds| port == ALLOWED_PORT || seconds < 20).await, Some(true), "a slow plugin");
        assert_eq!(verdict(|_, _| true).await, Some(false));
        assert_eq!(verdict(|_, seconds| seconds > 5).await, Some(false), "a slow server");
        assert_eq!(verdict(|_, _| false).await, None, "a broken network");
    }
}
