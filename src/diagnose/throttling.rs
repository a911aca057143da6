//! A container that its CPU limit holds back. Nothing in the API shows it: the pod is Running and Ready.

use std::collections::HashMap;

use serde::Serialize;

use crate::check::Instance;
use crate::check::counters::Counters;
use crate::object::{KubeObject, Pod};
use crate::pod::{self, Container, Side};
use crate::quantity::Quantity;

/// Fewer can come from the measuring itself, in a container with a tiny limit.
const FEWEST_PERIODS: u64 = 6;
const NOTABLE_PERCENT: u64 = 20;

/// One container's count of the scheduling periods in which it ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Throttling {
    #[serde(skip)]
    pub of: Instance,
    pub periods: u64,
    pub throttled_periods: u64,
    /// `None` for totals since the container started.
    pub window_millis: Option<u64>,
}

impl Throttling {
    pub fn in_window(of: Instance, counted: Counters) -> Self {
        Self { window_millis: Some(counted.at_millis), ..Self::in_total(of, counted) }
    }

    pub fn in_total(of: Instance, counted: Counters) -> Self {
        Self { of, periods: counted.periods, throttled_periods: counted.throttled_periods, window_millis: None }
    }

    pub fn share(&self) -> Quantity {
        Quantity::ratio(self.throttled_periods, self.periods)
    }

    /// One period in two is no 50% for a container that only the measuring woke.
    pub fn is_negligible(&self) -> bool {
        self.throttled_periods < FEWEST_PERIODS
    }

    pub fn is_notable(&self) -> bool {
        !self.is_negligible() && self.share() >= Quantity::ratio(NOTABLE_PERCENT, 100)
    }

    pub(super) fn is_about(&self, pod: &Pod) -> bool {
        self.of.namespace == pod.namespace() && self.of.pod == pod.name()
    }
}

/// The running containers that can be throttled.
pub fn cpu_limited(pod: &Pod) -> impl Iterator<Item = Container<'_>> {
    let is_limited =
        |container: &Container| container.is_running() && container.resource(Side::Limits, "cpu").is_some();
    pod::containers(pod).into_iter().filter(is_limited)
}

/// The period counters in the kubelet's `metrics/cadvisor`, by the runtime's ID of each container.
pub fn cadvisor_totals(metrics: &str) -> HashMap<String, Counters> {
    let mut totals: HashMap<String, Counters> = HashMap::new();
    let mut read = |line: &str| {
        let (metric, rest) = line.strip_prefix("container_cpu_cfs_")?.split_once('{')?;
        let (labels, figures) = rest.rsplit_once("} ")?;
        // The cgroup's path ends in the ID, bare or as in `cri-containerd-ID.scope`.
        let path = labels.split(',').find_map(|label| label.strip_prefix("id=\""))?;
        let id = path.trim_end_matches('"').trim_end_matches(".scope").rsplit(['/', '-', ':']).next()?;
        let (count, at_millis) = figures.split_once(' ')?;
        let count = u64::try_from(count.parse::<Quantity>().ok()?.millis() / 1000).ok()?;
        let counters = totals.entry(id.to_owned()).or_default();
        match metric {
            "periods_total" => counters.periods = count,
            "throttled_periods_total" => counters.throttled_periods = count,
            _ => {}
        }
        counters.at_millis = at_millis.parse().ok()?;
        Some(())
    };
    for line in metrics.lines() {
        read(line);
    }
    totals
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn totals_are_found_under_both_cgroup_drivers_and_in_exponent_form() {
        let totals = cadvisor_totals(
            "# TYPE container_cpu_cfs_periods_total counter\n\
             container_cpu_cfs_periods_total{container=\"a\",id=\"/kubepods/pod1/ab12\",pod=\"p\"} 1.234567e+06 17\n\
             container_cpu_cfs_throttled_seconds_total{container=\"a\",id=\"/kubepods/pod1/ab12\"} 9.5 17\n\
             container_cpu_cfs_throttled_periods_total{id=\"/k.slice/cri-containerd-cd34.scope\"} 8 18\n",
        );
        assert_eq!(totals["ab12"], Counters { periods: 1_234_567, at_millis: 17, ..Counters::default() });
        assert_eq!(totals["cd34"].throttled_periods, 8);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_mangled_line_gives_at_most_one_total(rest in r#"(id="|\} |[-/,{ é0-9e+.]){0,30}"#) {
            let line = format!("container_cpu_cfs_periods_total{{{rest}");
            prop_assert!(cadvisor_totals(&line).len() <= 1);
        }
    }
}
