//! Why the scheduler finds no node, with the arithmetic for each.

use std::cmp::Reverse;

use jiff::SignedDuration;

use super::evidence::excerpt;
use super::fit::{self, Shortfall};
use super::{Cause, Evidence, Explanation};
use crate::object::{KubeObject, Node, OrEmpty, Parts, Pod};
use crate::pod::{self, Side};
use crate::quantity::Quantity;
use crate::text::{counted, joined};

const TENANTS_NAMED: usize = 5;
const NODES_NAMED: usize = 8;
/// A scheduler that runs has looked at a pod of this age.
const SCHEDULING: SignedDuration = SignedDuration::from_secs(15);

const ROOM: &str = "The scheduler adds up requests, from every namespace, and ignores what is really used. Ask for \
    less, lower another pod's request, or add a node.";
const TAINTS: &str = "A taint keeps off every pod that does not tolerate it. Add a toleration, or remove the taint.";
const LABELS: &str =
    "The pod waits until a node carries the labels that it demands. Label a node, or change the demand.";

pub fn explain(evidence: &Evidence, pod: &Pod) -> Vec<Explanation> {
    if let Some(unseen) = unseen(evidence, pod) {
        return vec![unseen.see_description()];
    }
    let Some(message) = pod::unschedulable(pod) else { return Vec::new() };
    let said = format!("The scheduler says: {}", excerpt(message.split(". ").next().unwrap_or(message)));
    let obstacle = |cause, summary: &str, meaning, facts_about: &dyn Fn(&Node) -> Vec<String>| {
        let nodes: Vec<Vec<String>> =
            evidence.all::<Node>().map(facts_about).filter(|facts| !facts.is_empty()).collect();
        let more = nodes.len().saturating_sub(NODES_NAMED);
        let summary =
            format!("Pending: {summary} ({} of {})", nodes.len(), counted(evidence.all::<Node>().count(), "node"));
        let found = Explanation::new(pod, cause, summary)
            .facts(nodes.iter().take(NODES_NAMED).flatten())
            .facts((more > 0).then(|| format!("And {}.", counted(more, "more node"))));
        (!nodes.is_empty()).then(|| found.means(meaning).see_description().see_cluster("describe nodes"))
    };
    let room = |node: &Node| lack_of_room(evidence, pod, node);
    let taints = |node: &Node| {
        let write = |taint| format!("{} has the taint {taint}.", node.name());
        fit::untolerated_taints(pod.spec(), node).into_iter().map(write).collect::<Vec<_>>()
    };
    let labels = |node: &Node| {
        fit::unmet_labels(pod.spec(), node).iter().map(|unmet| format!("{}: {unmet}.", node.name())).collect::<Vec<_>>()
    };
    let obstacles = [
        obstacle(Cause::NoRoom, "there is no room for its request", ROOM, &room),
        obstacle(Cause::Taint, "it does not tolerate a taint", TAINTS, &taints),
        obstacle(Cause::NodeSelector, "it demands labels that are not there", LABELS, &labels),
    ];
    let mut found: Vec<Explanation> = obstacles.into_iter().flatten().collect();

    let is_open = |node: &Node| room(node).is_empty() && taints(node).is_empty() && labels(node).is_empty();
    match found.first_mut() {
        Some(first) if !evidence.all::<Node>().any(is_open) => first.evidence.push(said),
        // Volumes, ports, pod affinity and spread constraints are left to the scheduler's own words.
        _ => found.insert(
            0,
            Explanation::new(pod, Cause::Unschedulable, "Pending: the scheduler has not placed it")
                .fact(said)
                .see_description(),
        ),
    }
    found
}

/// A pod that no scheduler has looked at.
fn unseen(evidence: &Evidence, pod: &Pod) -> Option<Explanation> {
    let pending = |summary: String| Explanation::new(pod, Cause::NoScheduler, format!("Pending: {summary}"));
    let gates = pod.spec().scheduling_gates.or_empty();
    let scheduler = pod.spec().scheduler_name.or_empty();
    if !gates.is_empty() {
        let found = pending("it is held back from the scheduler".to_owned());
        let found = found.fact(format!("Its schedulingGates: {}.", joined(gates.iter().map(|gate| &gate.name), ", ")));
        return Some(
            found.means("Whoever put a gate there is to remove it. Until then, no scheduler looks at the pod."),
        );
    }
    let is_unseen = pod::node_name(pod).is_none() && pod.condition("PodScheduled").is_none();
    (is_unseen && evidence.age(pod) >= SCHEDULING).then(|| {
        let meaning = match scheduler {
            "default-scheduler" => "The scheduler answers within moments when it runs. Look at its pod in kube-system.",
            _ => "Each scheduler takes only the pods that name it. Leave schedulerName out for the cluster's own.",
        };
        pending(format!("the scheduler {scheduler} has not looked at it"))
            .fact(format!("After {}, it has no node and no word on why.", evidence.age_in_words(pod)))
            .means(meaning)
    })
}

pub(super) fn tenants<'a>(evidence: &'a Evidence, node: &'a Node) -> Vec<&'a Pod> {
    pod::on_node(evidence.all(), node.name()).collect()
}

fn lack_of_room(evidence: &Evidence, pod: &Pod, node: &Node) -> Vec<String> {
    if !evidence.has_all_pods {
        return Vec::new();
    }
    let tenants = tenants(evidence, node);
    let mut facts = Vec::new();
    for Shortfall { resource, allocatable, requested, asked } in fit::shortfalls(pod, node, &tenants) {
        let [whole, taken, free, wanted] =
            [allocatable, requested, allocatable - requested, asked].map(|amount| amount.as_resource(resource));
        let hopeless = if asked > allocatable { ", which would not fit on the empty node" } else { "" };
        facts.push(format!(
            "{} {resource}: {whole} allocatable - {taken} requested = {free} free. It asks for {wanted}{hopeless}.",
            node.name()
        ));
        facts.extend(costly_init(pod, resource));
        if resource != "pods" && requested > Quantity::ZERO {
            facts.push(format!("The {taken} is requested by {}.", holders(&tenants, resource, pod.namespace())));
        }
    }
    facts
}

/// The init container whose request is more than that of all the main containers.
fn costly_init(pod: &Pod, resource: &str) -> Option<String> {
    let asks =
        |container: &pod::Container| pod::amount(container.declared(Side::Requests, resource)).unwrap_or_default();
    let (early, main): (Vec<_>, Vec<_>) = pod::containers(pod).into_iter().partition(|container| container.is_init);
    let costliest = early.into_iter().max_by_key(asks)?;
    let together: Quantity = main.iter().map(asks).sum();
    let [own, others] = [asks(&costliest), together].map(|amount| amount.as_resource(resource));
    (asks(&costliest) > together).then(|| {
        format!(
            "That comes from the init container {}, which asks for {own}. The others ask for {others}.",
            costliest.name()
        )
    })
}

/// Names the pods that request the resource, the largest first.
fn holders(tenants: &[&Pod], resource: &str, here: &str) -> String {
    let mut shares: Vec<(Quantity, &Pod)> = tenants.iter().map(|pod| (fit::request(pod, resource), *pod)).collect();
    shares.retain(|(amount, _)| *amount > Quantity::ZERO);
    shares.sort_by_key(|(amount, _)| Reverse(*amount));
    let rest = shares.split_off(shares.len().min(TENANTS_NAMED));
    let named = shares.iter().map(|(amount, pod)| {
        let namespace = if pod.namespace() == here { String::new() } else { format!("{}/", pod.namespace()) };
        format!("{namespace}{} ({})", pod.name(), amount.as_resource(resource))
    });
    let others: Quantity = rest.iter().map(|(amount, _)| *amount).sum();
    let others = format!("{} ({})", counted(rest.len(), "other pod"), others.as_resource(resource));
    joined(named.chain((!rest.is_empty()).then_some(others)), ", ")
}
