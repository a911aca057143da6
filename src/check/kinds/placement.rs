//! `scheduled` and `placement`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, clause, negation, suits};
use crate::check::compare::Compare;
use crate::check::world::typed;
use crate::check::{Finding, Judged, Scalar, Scene, Selector, Subject};
use crate::object::{KubeObject, Pod};
use crate::pod;
use crate::text::{counted, joined};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Scheduled(bool);

impl Test for Scheduled {
    fn expected(&self, _: &str) -> String {
        format!("{}placed by the scheduler", negation(self.0))
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_pod(|pod| {
            let pinned =
                subject.owners.iter().find(|owner| owner.pod_spec().is_some_and(|spec| spec.node_name.is_some()));
            Ok(match (pod::node_name(pod), pinned) {
                (_, Some(owner)) => {
                    Finding::missing(format!("{} sets nodeName, which skips the scheduler", owner.reference()))
                }
                (Some(node), None) => Finding::of(self.0, format!("on {node}")),
                // A pod that the scheduler has not looked at yet shows neither.
                (None, None) if pod::unschedulable(pod).is_none() => Finding::missing("Pending"),
                (None, None) => Finding::of(!self.0, pod::describe(pod)),
            })
        })
    }
}

/// Where the pods are. A pod with no node fails.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Placement {
    /// The node's name.
    node: Option<Compare>,
    /// Labels that the node has.
    #[serde(default)]
    node_labels: BTreeMap<String, Scalar>,
    /// Each shares a node with one of these pods.
    beside: Option<Selector>,
    /// None shares a node with any of these pods.
    apart_from: Option<Selector>,
    /// How many different nodes the pods are on.
    distinct_nodes: Option<Compare>,
}

fn shares_node(scene: &Scene, pod: &Pod, others: &Selector) -> Judged<bool> {
    let others = Subject::pods(scene, others)?;
    let others: Vec<&Pod> = others.some()?.iter().copied().map(typed).collect::<Judged<_>>()?;
    Ok(others.iter().any(|other| other.uid() != pod.uid() && pod::node_name(other) == pod::node_name(pod)))
}

impl Placement {
    pub fn counts_nodes(&self) -> bool {
        self.distinct_nodes.is_some()
    }

    fn judge_pod(&self, scene: &Scene, pod: &Pod) -> Judged {
        let name = pod::node_name(pod).ok_or_else(|| Finding::missing(pod::describe(pod)))?;
        if !self.node_labels.is_empty() {
            let node = scene.list("node", None)?.find(|node| node.name() == name);
            let lacks =
                |(key, value): &(&String, &Scalar)| node.and_then(|node| node.label(key)) != Some(&value.written);
            if let Some((key, value)) = self.node_labels.iter().find(lacks) {
                return Ok(Finding::of(false, format!("on {name}, which lacks {key}={value}")));
            }
        }
        for (others, wanted) in [(&self.beside, true), (&self.apart_from, false)] {
            if let Some(others) = others
                && shares_node(scene, pod, others)? != wanted
            {
                return Ok(Finding::of(
                    false,
                    format!("on {name}, {} {others}", if wanted { "without" } else { "with" }),
                ));
            }
        }
        Ok(Finding::of(suits(self.node.as_ref(), name), format!("on {name}")))
    }
}

impl Test for Placement {
    fn expected(&self, _: &str) -> String {
        let labels = self.node_labels.iter().map(|(key, value)| format!(", labelled {key}={value}"));
        let beside = self.beside.iter().map(|others| format!(", with {others}"));
        let apart = self.apart_from.iter().map(|others| format!(", without {others}"));
        let node = clause("named", self.node.as_ref());
        let spread = clause("distinct nodes", self.distinct_nodes.as_ref());
        format!("on a node{node}{}{spread}", joined(labels.chain(beside).chain(apart), ""))
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.node.iter().chain(&self.distinct_nodes).collect()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let each = subject.each_pod(|pod| self.judge_pod(scene, pod))?;
        let nodes: BTreeSet<&str> =
            subject.objects.iter().filter_map(|pod| pod::node_name(pod.as_kind::<Pod>()?)).collect();
        let spread = |wanted: &Compare| Finding::of(wanted.accepts_count(nodes.len()), counted(nodes.len(), "node"));
        Ok(Finding::all([each].into_iter().chain(self.distinct_nodes.iter().map(spread))))
    }

    fn selectors(&self) -> Vec<&Selector> {
        self.beside.iter().chain(&self.apart_from).collect()
    }
}
