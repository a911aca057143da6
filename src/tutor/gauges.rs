//! What nodes and pods use, as the finished figures and labels that every front end draws.

use serde::Serialize;

use crate::diagnose::{Figures, NodeUsage, PodUsage, Usage};
use crate::quantity::Quantity;
use crate::text::counted;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct UsageView {
    pub nodes: Vec<Consumer>,
    pub pods: Vec<Consumer>,
    /// What could not be read.
    pub gaps: Vec<String>,
}

/// A node or a pod.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Consumer {
    pub name: String,
    pub remarks: Vec<Remark>,
    /// The titles of the CPU's column and of the memory's.
    pub titles: [String; 2],
    /// Used, requested and limit, each for the CPU and the memory. A pod that has no node has no rows.
    pub rows: Vec<(&'static str, [Gauge; 2])>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Remark {
    pub text: String,
    pub weight: Weight,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Weight {
    Faint,
    Plain,
    Unsure,
    Bad,
}

/// A bar whose full length is the node's allocatable.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Gauge {
    /// The bar's length. It is at least 1 for any amount above zero, and may go past 1,000.
    pub thousandths: u32,
    /// The amount, or the word for why there is none.
    pub amount: String,
    pub percent: String,
    /// Whether this is a request that leaves the scheduler little room.
    pub is_full: bool,
}

impl UsageView {
    pub fn of(usage: &Usage) -> Self {
        Self {
            nodes: usage.nodes.iter().map(node).collect(),
            pods: usage.pods.iter().map(|it| pod(it, usage)).collect(),
            gaps: usage.gaps.clone(),
        }
    }
}

fn remark(weight: Weight, text: impl Into<String>) -> Remark {
    Remark { text: text.into(), weight }
}

fn title(figures: &Figures) -> &'static str {
    if figures.resource == "cpu" { "CPU" } else { "memory" }
}

fn node(node: &NodeUsage) -> Consumer {
    let both = [&node.cpu_millicores, &node.memory_bytes];
    let with_size = |figures: &Figures| {
        let size = figures.allocatable.unwrap_or_default().as_resource(figures.resource);
        format!("{}: {size} allocatable", title(figures))
    };
    Consumer {
        name: format!("Node {}, with {}", node.name, counted(node.pods, "pod")),
        remarks: both.into_iter().filter(|figures| figures.is_full()).map(fullness).collect(),
        titles: both.map(with_size),
        rows: rows(both),
    }
}

fn fullness(figures: &Figures) -> Remark {
    let whole = figures.allocatable.unwrap_or_default();
    let used = figures.used.map(|used| format!(", {} used", used.share_of(whole).as_percent())).unwrap_or_default();
    let requested = figures.requested.share_of(whole).as_percent();
    let left = (whole - figures.requested).max(Quantity::ZERO).as_resource(figures.resource);
    let name = title(figures);
    remark(Weight::Bad, format!("FULL: {name} is {requested} requested{used}. A new pod can request {left} at most."))
}

fn pod(pod: &PodUsage, usage: &Usage) -> Consumer {
    let both = [&pod.cpu_millicores, &pod.memory_bytes];
    let place = match &pod.node {
        Some(node) => (usage.nodes.len() > 1).then(|| remark(Weight::Faint, format!("on {node}"))),
        None => {
            let [cpu, memory] = both.map(|figures| figures.requested.as_resource(figures.resource));
            Some(remark(Weight::Unsure, format!("Pending, asks for CPU {cpu} and memory {memory}")))
        }
    };
    let throttling = pod.throttling.as_ref().map(|throttling| {
        let share = throttling.share().as_percent();
        match throttling.window_millis {
            _ if throttling.is_negligible() => remark(Weight::Faint, "no throttling to speak of"),
            None => remark(Weight::Faint, format!("throttled {share} since it started")),
            Some(_) if throttling.is_notable() => remark(Weight::Bad, format!("THROTTLED {share}")),
            Some(_) => remark(Weight::Faint, format!("throttled {share}")),
        }
    });
    Consumer {
        name: if usage.namespace.is_some() { pod.name.clone() } else { format!("{}/{}", pod.namespace, pod.name) },
        remarks: [Some(remark(Weight::Plain, &pod.qos_class)), place, throttling].into_iter().flatten().collect(),
        titles: both.map(|figures| title(figures).to_owned()),
        rows: if pod.node.is_some() { rows(both) } else { Vec::new() },
    }
}

fn rows(both: [&Figures; 2]) -> Vec<(&'static str, [Gauge; 2])> {
    let used = |figures: &Figures| gauge(figures, figures.used.ok_or("unknown"), "");
    let requested =
        |figures: &Figures| Gauge { is_full: figures.is_full(), ..gauge(figures, Ok(figures.requested), "") };
    let limit = |figures: &Figures| {
        let limit = Some(figures.limit).filter(|limit| *limit > Quantity::ZERO);
        gauge(figures, limit.ok_or("none"), if figures.is_capped { "" } else { "+" })
    };
    vec![("used", both.map(used)), ("requested", both.map(requested)), ("limit", both.map(limit))]
}

/// `mark` follows the amount.
fn gauge(figures: &Figures, amount: Result<Quantity, &str>, mark: &str) -> Gauge {
    let share = amount.unwrap_or_default().share_of(figures.allocatable.unwrap_or_default());
    let percent = if share < Quantity::from_units(10) { share.as_percent() } else { ">9x".to_owned() };
    Gauge {
        thousandths: u32::try_from(share.millis()).unwrap_or(u32::MAX).max(u32::from(share > Quantity::ZERO)),
        amount: amount.map_or_else(str::to_owned, |amount| compact(amount, figures.resource) + mark),
        percent: if amount.is_ok() { percent } else { String::new() },
        is_full: false,
    }
}

/// At most seven characters for anything that a node can have, so that the columns hold.
fn compact(amount: Quantity, resource: &str) -> String {
    match (resource, amount.mebibytes()) {
        ("cpu", _) if amount.millis() > 999_999 => (amount.millis() / 1000).to_string(),
        ("cpu", _) => amount.as_cpu(),
        (_, 100_000..) => format!("{}Gi", amount.mebibytes() >> 10),
        (_, 0) if amount > Quantity::ZERO && amount < Quantity::from_units(1024) => "<1Ki".to_owned(),
        _ => amount.as_memory(),
    }
}
