//! Holds each learner to the class's ceiling by what their pods use. The admission policy sees only what they ask for.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::class::room::Sharing;
use crate::cluster::{ApiPath, Cluster, Served};
use crate::error::Result;
use crate::object::{Fields, Object, Pod};
use crate::text::shorten;

/// A kubelet's figures change about this often.
pub const CEILING_PAUSE: Duration = Duration::from_secs(10);
/// A start or a rollout takes more CPU for a moment. Memory gets no such time, since a full node evicts the others.
const CPU_PATIENCE: Duration = Duration::from_secs(30);
/// A pod that is held to exactly the ceiling by its limit is measured a little above it.
const CPU_TOLERANCE_PERCENT: u64 = 110;
/// A pod that has been stopped is in the figures for this long: its usual grace period, and their lag.
const STOPPING_TIME: Duration = Duration::from_secs(50);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Resource {
    Cpu,
    Memory,
}

impl Resource {
    /// In millicores or MiB.
    fn used_by(self, stats: &Value) -> u64 {
        match self {
            Self::Cpu => stats["cpu"]["usageNanoCores"].as_u64().unwrap_or(0) / 1_000_000,
            Self::Memory => stats["memory"]["workingSetBytes"].as_u64().unwrap_or(0) >> 20,
        }
    }

    fn amount(self, amount: u64) -> String {
        match self {
            Self::Cpu => format!("{amount}m of CPU"),
            Self::Memory => format!("{amount}Mi of memory"),
        }
    }
}

/// Pods that are stopped together, since their controller would replace any one of them.
#[derive(Default)]
struct Workload {
    used: u64,
    pods: Vec<Object>,
}

pub struct Ceiling {
    cluster: Cluster,
    most_cpu: u64,
    most_memory: u64,
    /// Since when each namespace has used too much CPU.
    busy_since: HashMap<String, Instant>,
    /// When each pod was stopped, by its UID.
    stopped: HashMap<String, Instant>,
}

/// The kind and the name of the object's controller.
fn controller_of(object: &Object) -> Option<(&str, &str)> {
    let owner = object["metadata"]["ownerReferences"].items().iter().find(|owner| owner["controller"] == true)?;
    Some((owner["kind"].text(), owner["name"].text()))
}

impl Ceiling {
    pub fn new(cluster: Cluster, sharing: &Sharing) -> Self {
        Self {
            cluster,
            most_cpu: sharing.most_cpu.into(),
            most_memory: sharing.most_memory.into(),
            busy_since: HashMap::new(),
            stopped: HashMap::new(),
        }
    }

    /// Stops the namespace's largest workloads until the rest fit, and returns what to tell the learner of each.
    /// `summaries` are the kubelets'.
    pub async fn hold(&mut self, namespace: &str, summaries: &[Object]) -> Result<Vec<String>> {
        self.stopped.retain(|_, at| at.elapsed() < STOPPING_TIME);
        let counts = |stats: &&Value| {
            stats["podRef"]["namespace"] == namespace && !self.stopped.contains_key(stats["podRef"]["uid"].text())
        };
        let pods: Vec<&Value> = summaries.iter().flat_map(|summary| summary["pods"].items()).filter(counts).collect();
        let total = |resource: Resource| pods.iter().map(|stats| resource.used_by(stats)).sum::<u64>();
        if total(Resource::Cpu) * 100 > self.most_cpu * CPU_TOLERANCE_PERCENT {
            self.busy_since.entry(namespace.to_owned()).or_insert_with(Instant::now);
        } else {
            self.busy_since.remove(namespace);
        }
        if total(Resource::Memory) > self.most_memory {
            self.stop_largest(namespace, &pods, Resource::Memory, self.most_memory).await
        } else if self.busy_since.get(namespace).is_some_and(|since| since.elapsed() >= CPU_PATIENCE) {
            self.stop_largest(namespace, &pods, Resource::Cpu, self.most_cpu).await
        } else {
            Ok(Vec::new())
        }
    }

    async fn stop_largest(
        &mut self,
        namespace: &str,
        figures: &[&Value],
        resource: Resource,
        most: u64,
    ) -> Result<Vec<String>> {
        let mut workloads: BTreeMap<String, Workload> = BTreeMap::new();
        for pod in self.cluster.list(&Pod::within(namespace).read_as::<Object>()).await? {
            // The figures may still have a pod that the learner has deleted, and lack one that is new.
            let stats = figures.iter().find(|stats| stats["podRef"]["uid"] == pod.uid());
            let (kind, name) = controller_of(&pod).unwrap_or(("Pod", pod.name()));
            let workload = workloads.entry(format!("{kind}/{name}")).or_default();
            workload.used += stats.map_or(0, |stats| resource.used_by(stats));
            workload.pods.push(pod);
        }
        let mut workloads: Vec<Workload> = workloads.into_values().collect();
        workloads.sort_by_key(|workload| workload.used);
        let total: u64 = workloads.iter().map(|workload| workload.used).sum();
        let mut left = total;
        let mut messages = Vec::new();
        while left > most
            && let Some(workload) = workloads.pop()
        {
            let outcome = self.stop(namespace, &workload.pods).await?;
            self.stopped.extend(workload.pods.iter().map(|pod| (pod.uid().to_owned(), Instant::now())));
            left -= workload.used;
            let [total, most] = [total, most].map(|amount| resource.amount(amount));
            messages.push(format!("Your pods used {total}, and each learner may use {most}. So podlab {outcome}"));
        }
        Ok(messages)
    }

    /// The object that controls `object`, with its path.
    async fn controller(&self, namespace: &str, object: &Object) -> Result<Option<(ApiPath, Object)>> {
        let Some((kind, name)) = controller_of(object) else { return Ok(None) };
        let Some(kind) = self.cluster.kind(&kind.to_lowercase()).await? else { return Ok(None) };
        let path = ApiPath::of(&kind, Some(namespace)).named(name);
        Ok(self.cluster.find(&path).await?.map(|found| (path, found)))
    }

    /// Keeps every object that the learner wrote, and returns what it did, in words.
    async fn stop(&self, namespace: &str, pods: &[Object]) -> Result<String> {
        let Some(first) = pods.first() else { return Ok(String::new()) };
        let named = |object: &Object| shorten(&object.reference(), 100);
        let path_of = |pod: &Object| Pod::within(namespace).named(pod.name());
        let nearest = self.controller(namespace, first).await?;
        let has_had_its_time = first["spec"]["activeDeadlineSeconds"] == 1 || first.is_terminating();
        if nearest.is_none() && !has_had_its_time {
            self.cluster.patch(&path_of(first), &json!({"spec": {"activeDeadlineSeconds": 1}})).await?;
            return Ok(format!("has ended {}. Make it again with limits.", named(first)));
        }
        let above = match &nearest {
            Some((_, object)) => self.controller(namespace, object).await?,
            None => None,
        };
        let mut outcome = None;
        for (path, controller) in above.iter().chain(&nearest) {
            let name = named(controller);
            let (spec, words) = match controller.kind() {
                "Deployment" | "ReplicaSet" | "StatefulSet" => {
                    (json!({"replicas": 0}), format!("has scaled {name} to 0. Give it limits, and scale it up again."))
                }
                "CronJob" | "Job" => {
                    (json!({"suspend": true}), format!("has suspended {name}. Make it again with limits."))
                }
                _ => continue,
            };
            self.cluster.patch(path, &json!({"spec": spec})).await?;
            outcome.get_or_insert(words);
        }
        for pod in pods {
            self.cluster.delete_within(&path_of(pod), pod.uid(), Duration::from_secs(1)).await?;
        }
        Ok(outcome.unwrap_or_else(|| format!("has deleted {}. Give it limits.", named(first))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::fake::Fake;
    use crate::provider::Target;

    const PODS: &str = "/api/v1/namespaces/ada/pods";
    const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/ada/deployments/web";

    fn owned_by(kind: &str, name: &str) -> Value {
        json!({"metadata": {"ownerReferences": [{"kind": kind, "name": name, "controller": true}]}, "spec": {}})
    }

    /// Ada has a Deployment with two pods, and a pod by itself. The ceiling is 2 CPU and 1Gi.
    fn class() -> (Fake, Ceiling) {
        let fake = Fake::new();
        fake.put(DEPLOYMENT, json!({"spec": {"replicas": 2}}));
        fake.put("/apis/apps/v1/namespaces/ada/replicasets/web-1", owned_by("Deployment", "web"));
        fake.put(&format!("{PODS}/web-a"), owned_by("ReplicaSet", "web-1"));
        fake.put(&format!("{PODS}/web-b"), owned_by("ReplicaSet", "web-1"));
        fake.put(&format!("{PODS}/alone"), json!({"spec": {}}));
        let ceiling = Ceiling::new(fake.cluster(), &Sharing::new(Target::Kind));
        (fake, ceiling)
    }

    /// Each of Ada's pods uses these millicores and MiB, and a pod of Bo's far more.
    fn figures(fake: &Fake, used: [(u64, u64); 3]) -> [Object; 1] {
        let stats = |namespace: &str, uid: &Value, (cpu, memory): (u64, u64)| {
            json!({"podRef": {"namespace": namespace, "uid": uid},
                "cpu": {"usageNanoCores": cpu * 1_000_000}, "memory": {"workingSetBytes": memory << 20}})
        };
        let own = ["web-a", "web-b", "alone"]
            .into_iter()
            .zip(used)
            .map(|(name, used)| stats("ada", &fake.find(&format!("{PODS}/{name}")).unwrap()["metadata"]["uid"], used));
        [Object(json!({"pods": Value::from_iter(own.chain([stats("bo", &json!("other"), (9000, 9000))]))}))]
    }

    #[tokio::test(start_paused = true)]
    async fn pods_that_together_use_too_much_memory_lose_their_largest_workload_and_no_other() {
        let (fake, mut ceiling) = class();
        assert!(ceiling.hold("ada", &figures(&fake, [(0, 300), (0, 300), (0, 424)])).await.unwrap().is_empty());

        let over = figures(&fake, [(0, 300), (0, 300), (0, 500)]);
        let told = ceiling.hold("ada", &over).await.unwrap();

        let expected = "Your pods used 1100Mi of memory, and each learner may use 1024Mi of memory. So podlab has \
            scaled deployment/web to 0. Give it limits, and scale it up again.";
        assert_eq!(told, [expected]);
        assert_eq!(fake.find(DEPLOYMENT).unwrap()["spec"]["replicas"], 0);
        assert_eq!(fake.find(&format!("{PODS}/web-a")), None);
        assert_eq!(fake.find(&format!("{PODS}/alone")).unwrap()["spec"], json!({}));
        assert!(ceiling.hold("ada", &over).await.unwrap().is_empty(), "old figures were acted on twice");
    }

    #[tokio::test(start_paused = true)]
    async fn cpu_counts_only_when_it_lasts_and_a_pod_by_itself_is_kept_unless_it_goes_on() {
        let (fake, mut ceiling) = class();
        let [calm, busy] = [2100, 3000].map(|cpu| figures(&fake, [(0, 1), (0, 1), (cpu, 1)]));
        let mut after = async |seconds, summaries: &[Object]| {
            tokio::time::sleep(Duration::from_secs(seconds)).await;
            ceiling.hold("ada", summaries).await.unwrap().concat()
        };
        for (seconds, summaries) in [(0, &calm), (60, &calm), (10, &busy), (20, &calm), (10, &busy), (20, &busy)] {
            assert_eq!(after(seconds, summaries).await, "");
        }
        let alone = || fake.find(&format!("{PODS}/alone"));

        assert!(after(10, &busy).await.contains("3000m of CPU, and each learner may use 2000m of CPU"));
        assert_eq!(alone().unwrap()["spec"]["activeDeadlineSeconds"], 1);

        assert_eq!(after(40, &busy).await + &after(10, &busy).await, "");
        assert!(after(30, &busy).await.contains("has deleted pod/alone") && alone().is_none());
        assert_eq!(fake.find(DEPLOYMENT).unwrap()["spec"]["replicas"], 2);
    }
}
