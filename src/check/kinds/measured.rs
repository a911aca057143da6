//! `measured`: CPU, throttling and memory, from a container's own cgroup.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, refuse_if};
use crate::check::compare::Compare;
use crate::check::counters::Counters;
use crate::check::finding::settle;
use crate::check::subject::running;
use crate::check::world::typed;
use crate::check::{Finding, Judged, Probe, Reading, Scene, Selector, Span, Subject};
use crate::object::{Observed, Pod};
use crate::pod::Container;
use crate::quantity::Quantity;
use crate::text::joined;

pub const USUAL_WINDOW: Duration = Duration::from_secs(5);
const LONGEST_WINDOW: Duration = Duration::from_secs(60);
/// A container that uses less is idle. Sampling itself costs an emulated one up to about half of this.
const IDLE_MILLICORES: i128 = 50;

/// `cpu` in cores, the `throttled` share of periods, or `memory` in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Gauge {
    Cpu,
    Throttled,
    Memory,
}

impl Gauge {
    /// Memory is a level, and needs no window.
    pub fn window(self, length: Duration) -> Duration {
        if self == Self::Memory { Duration::ZERO } else { length }
    }

    pub fn show(self, counted: Counters) -> String {
        match self {
            Self::Cpu => counted.cores().as_cpu(),
            Self::Throttled => counted.throttled_share().as_percent(),
            Self::Memory => Quantity::from_units(counted.memory_bytes).as_memory(),
        }
    }
}

/// What was counted over the latest stretch of at least `length` and three samples.
pub fn window(scene: &Scene, pod: &Pod, container: &Container, length: Duration) -> Judged<Counters> {
    let readings = scene.sample(Probe::Counters(running(pod, container)?))?;
    let mut newest_first = readings.iter().rev().filter_map(|reading| match reading {
        Reading::Counters(counters) => Some(*counters),
        _ => None,
    });
    let found = newest_first.next().and_then(|latest| {
        let mut stretches = newest_first.skip(1).map(|earlier| latest.since(earlier));
        if length.is_zero() { Some(latest) } else { stretches.find(|s| u128::from(s.at_millis) >= length.as_millis()) }
    });
    found.ok_or_else(|| Finding::waiting(format!("measuring for {} s", length.as_secs())))
}

/// CPU use beside that of other pods. Runtimes turn requests into weights differently, so demand an order, not a figure.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CpuRatio {
    /// The other pods, whose main containers' use is added up.
    to: Selector,
    /// This container's use divided by theirs.
    is: Compare,
}

/// Figures from the container's cgroup, sampled once a second.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Measured {
    /// Cores used over the window, such as `{atLeast: 500m}`.
    cpu: Option<Compare>,
    /// The share of the window's periods that were throttled, such as `{below: 10%}`. An unthrottled window in which
    /// the container used under 50m proves nothing, and fails.
    throttled: Option<Compare>,
    /// Anonymous and shared memory now, without the page cache.
    memory: Option<Compare>,
    /// CPU use beside that of other pods.
    cpu_ratio: Option<CpuRatio>,
    /// The window: 5s by default, and from 2s to 1m.
    over: Option<Span>,
}

impl Measured {
    fn gauges(&self) -> impl Iterator<Item = (Gauge, &Compare)> {
        let all = [(Gauge::Cpu, &self.cpu), (Gauge::Throttled, &self.throttled), (Gauge::Memory, &self.memory)];
        all.into_iter().filter_map(|(gauge, wanted)| Some((gauge, wanted.as_ref()?)))
    }

    fn length(&self) -> Duration {
        self.over.as_ref().map_or(USUAL_WINDOW, |span| span.length)
    }

    fn judge_ratio(&self, scene: &Scene, ratio: &CpuRatio, own: Judged<Counters>) -> Judged {
        let others = Subject::pods(scene, &ratio.to)?;
        let measure =
            |pod: &&Observed| window(scene, typed(pod)?, &others.main_container(pod.as_object())?, self.length());
        // The windows are collected first, so that all pods are sampled at the same time.
        let windows: Vec<Judged<Counters>> = others.some()?.iter().map(measure).collect();
        let theirs: Quantity = windows.into_iter().map(|counted| Ok(counted?.cores())).sum::<Judged<_>>()?;
        let own = own?.cores();
        let passed = ratio.is.accepts_amount(own.share_of(theirs.max(Quantity::from_nanos(1_000_000))));
        Ok(Finding::of(passed, format!("uses {} beside {} for {}", own.as_cpu(), theirs.as_cpu(), ratio.to)))
    }
}

fn judge_gauge(gauge: Gauge, wanted: &Compare, counted: Counters) -> Finding {
    let shown = gauge.show(counted);
    let cores = counted.cores();
    let (value, observed) = match gauge {
        Gauge::Cpu => (cores, format!("uses {shown} of CPU")),
        Gauge::Memory => (Quantity::from_units(counted.memory_bytes), format!("holds {shown}")),
        Gauge::Throttled if counted.throttled_periods == 0 && cores.millis() < IDLE_MILLICORES => {
            return Finding::missing(format!("did no work to measure ({})", cores.as_cpu()));
        }
        Gauge::Throttled if counted.periods == 0 => (Quantity::ZERO, format!("no CPU limit, uses {}", cores.as_cpu())),
        Gauge::Throttled => {
            let Counters { throttled_periods, periods, .. } = counted;
            let observed =
                format!("{throttled_periods} of {periods} periods throttled ({shown}), uses {}", cores.as_cpu());
            (counted.throttled_share(), observed)
        }
    };
    Finding::of(wanted.accepts_amount(value), observed)
}

impl Test for Measured {
    fn expected(&self, _: &str) -> String {
        let gauges = self.gauges().map(|(gauge, wanted)| match gauge {
            Gauge::Cpu => format!("CPU use {}", wanted.describe()),
            Gauge::Throttled => format!("throttled periods {}", wanted.describe()),
            Gauge::Memory => format!("memory held {}", wanted.describe()),
        });
        let ratio =
            self.cpu_ratio.iter().map(|ratio| format!("CPU use {} times that of {}", ratio.is.describe(), ratio.to));
        joined(gauges.chain(ratio), ", ")
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_pod(|pod| {
            let container = subject.main_container(pod)?;
            let over = |length| window(scene, pod, &container, length);
            let gauges =
                self.gauges().map(|(gauge, wanted)| Ok(judge_gauge(gauge, wanted, over(gauge.window(self.length()))?)));
            let ratio = self.cpu_ratio.iter().map(|ratio| self.judge_ratio(scene, ratio, over(self.length())));
            Ok(Finding::all(gauges.chain(ratio).map(settle)))
        })
    }

    fn selectors(&self) -> Vec<&Selector> {
        self.cpu_ratio.iter().map(|ratio| &ratio.to).collect()
    }

    fn validate(&self) -> Result<(), String> {
        let mut wanted =
            self.gauges().map(|(_, wanted)| wanted).chain(self.cpu_ratio.iter().map(|ratio| &ratio.is)).peekable();
        refuse_if(wanted.peek().is_none(), "`measured` needs `cpu`, `throttled`, `memory` or `cpuRatio`")?;
        refuse_if(!(Duration::from_secs(2)..=LONGEST_WINDOW).contains(&self.length()), "`over` must be from 2s to 1m")?;
        wanted.try_for_each(|comparison| comparison.validate_amounts())
    }
}
