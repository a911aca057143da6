//! Measures throttling over a window. Totals since a container's start cannot tell whether it goes on.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use futures::future::join_all;

use crate::check::Instance;
use crate::check::counters::Counters;
use crate::cluster::Cluster;
use crate::diagnose::{Evidence, Throttling, cadvisor_totals, cpu_limited};
use crate::object::{KubeObject, Node, Pod};
use crate::pod;

const WINDOW: Duration = Duration::from_secs(3);
/// Each takes an exec, which is too much to ask of every container in a large cluster.
const MOST_LIVE: usize = 12;

/// A first reading looks inside the containers. Later ones compare the kubelet's totals, which disturbs nothing.
#[derive(Default)]
pub struct Meter {
    totals: HashMap<Instance, Counters>,
    latest: HashMap<Instance, Throttling>,
    has_read: bool,
}

impl Meter {
    /// The figures for those containers of `pods` that have a CPU limit, and what could not be measured.
    pub(super) async fn read(
        &mut self,
        cluster: &Cluster,
        evidence: &Evidence,
        pods: &[&Pod],
    ) -> (Vec<Throttling>, Vec<String>) {
        let mut pods = pods.to_vec();
        pods.retain(|pod| !pod.is_terminating() && cpu_limited(pod).next().is_some());
        let nodes =
            evidence.all::<Node>().filter(|node| pods.iter().any(|pod| pod::node_name(pod) == Some(node.name())));
        let answers = join_all(nodes.map(|node| cluster.ask_kubelet(node, "metrics/cadvisor"))).await;
        let totals: HashMap<String, Counters> =
            answers.iter().flatten().flat_map(|text| cadvisor_totals(text)).collect();

        let mut instances = Vec::new();
        for (pod, container) in pods.iter().flat_map(|pod| cpu_limited(pod).map(move |container| (pod, container))) {
            let instance = Instance::of(pod, &container);
            let id = container.id().rsplit('/').next();
            if let Some(total) = id.and_then(|id| totals.get(id)) {
                self.record_total(&instance, *total);
            }
            instances.push(instance);
        }
        if !std::mem::replace(&mut self.has_read, true) {
            instances.sort_by_key(|instance| Reverse(self.latest.get(instance).map(Throttling::share)));
            let live = instances.iter().take(MOST_LIVE);
            let windows = join_all(live.clone().map(|instance| cluster.count_over(instance, WINDOW))).await;
            for (instance, counted) in live.zip(windows).filter_map(|(instance, window)| Some((instance, window.ok()?)))
            {
                self.latest.insert(instance.clone(), Throttling::in_window(instance.clone(), counted));
            }
        }
        self.totals.retain(|instance, _| instances.contains(instance));
        self.latest.retain(|instance, _| instances.contains(instance));

        let unmeasured = instances.iter().filter(|instance| !self.latest.contains_key(instance));
        let gaps = unmeasured.map(|it| format!("the throttling of container {} in pod/{}", it.container, it.pod));
        (instances.iter().filter_map(|instance| self.latest.get(instance).cloned()).collect(), gaps.collect())
    }

    fn record_total(&mut self, instance: &Instance, total: Counters) {
        let throttling = match self.totals.insert(instance.clone(), total) {
            // The kubelet has not counted again since.
            Some(earlier) if earlier.at_millis == total.at_millis => return,
            Some(earlier) => Throttling::in_window(instance.clone(), total.since(earlier)),
            None => Throttling::in_total(instance.clone(), total),
        };
        self.latest.insert(instance.clone(), throttling);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn throttling_that_has_stopped_reads_zero_once_the_kubelet_counts_again() {
        let instance = Instance { namespace: "n".into(), pod: "p".into(), container: "c".into(), id: "1".into() };
        let mut meter = Meter::default();
        let mut read = |at_millis, periods| {
            meter
                .record_total(&instance, Counters { at_millis, periods, throttled_periods: 90, ..Counters::default() });
            (meter.latest[&instance].share().as_percent(), meter.latest[&instance].window_millis)
        };
        assert_eq!(read(1000, 100), ("90%".to_owned(), None));
        assert_eq!(read(1000, 100), ("90%".to_owned(), None));
        assert_eq!(read(13_000, 220), ("0%".to_owned(), Some(12_000)));
    }
}
