//! `traffic`: whether the NetworkPolicies allow all of a stated set of connections, and nothing beyond another.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::conditions::{ANOTHER_VALUE, NAMESPACE_NAME, in_block, in_namespace, is_a_pod, label, on_ports, selected};
use super::region::{Axis, Conditions, Point, Region, Space, TooIntricate};
use super::rules::Direction;
use super::way::Way;
use crate::check::kinds::{Test, from_objects, negation, refuse_if};
use crate::check::scalar::Port;
use crate::check::{Finding, Judged, Scene, Subject, labels};
use crate::object::{IntOrString, KubeObject, Labels, NetworkPolicy, NetworkPolicyPeer, NetworkPolicyPort, OrEmpty};
use crate::text::joined;

/// With more pairs of a peer and a port than this in the policies, the check is `unknown`.
const MOST_OPENINGS: usize = 500;

/// What the NetworkPolicies of the lab's namespace allow in one direction. It is decided exactly, for every pod,
/// namespace, address and port that there could be, and a fail names a connection. No pod needs to run. An `ipBlock`
/// is taken to admit addresses, and never to stand for a selector of pods.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Traffic {
    direction: Direction,
    /// Every connection of these must be allowed.
    #[serde(default)]
    at_least: Vec<Way>,
    /// No connection beyond these may be allowed. An empty list demands that none is.
    at_most: Option<Vec<Way>>,
    /// `atMost` judges only these connections, and leaves the others to another check.
    #[serde(default)]
    among: Way,
    /// The number that each name of a port stands for. A rule with another name admits nothing.
    #[serde(default)]
    port_names: BTreeMap<String, Port>,
}

/// What one peer and one port of a rule admit.
struct Opening<'a> {
    policy: &'a NetworkPolicy,
    rule: usize,
    conditions: Conditions<'a>,
    /// It names a port of a range of addresses, and so admits only those that are pods' addresses.
    is_uncertain: bool,
}

/// An empty list restricts nothing, as one item that is not there.
fn each_or_none<T>(list: &[T]) -> Vec<Option<&T>> {
    if list.is_empty() { vec![None] } else { list.iter().map(Some).collect() }
}

fn own_pods(policy: &NetworkPolicy) -> Conditions<'_> {
    selected(Axis::Own, &policy.spec.or_empty().pod_selector)
}

fn of_peer<'a>(peer: &'a NetworkPolicyPeer, own_namespace: &str) -> Conditions<'a> {
    if let Some(block) = &peer.ip_block {
        return vec![in_block(&block.cidr, block.except.or_empty())];
    }
    let mut conditions = selected(Axis::Peer, &peer.pod_selector);
    conditions.extend(selected(Axis::Namespace, &peer.namespace_selector));
    conditions.extend(peer.namespace_selector.is_none().then(|| in_namespace(own_namespace)));
    conditions.push(is_a_pod());
    conditions
}

/// The points at which the peer is in the lab's own namespace, and that has other labels than it really has.
fn impossible<'a>(sets: &[&Conditions], own_namespace: &str, real: &Labels) -> Vec<Conditions<'a>> {
    let keys = sets.iter().copied().flatten().filter_map(|condition| match &condition.axis {
        Axis::Namespace(key) if key != NAMESPACE_NAME => Some(key),
        _ => None,
    });
    let unreal = |key: &String| match real.get(key) {
        Some(value) => label(Axis::Namespace(key.clone()), "NotIn", vec![value.clone()]),
        None => label(Axis::Namespace(key.clone()), "Exists", Vec::new()),
    };
    std::collections::BTreeSet::from_iter(keys)
        .into_iter()
        .map(|key| vec![in_namespace(own_namespace), unreal(key)])
        .collect()
}

impl Traffic {
    fn of_port<'a>(&self, entry: &'a NetworkPolicyPort) -> Conditions<'a> {
        let clamped = |number: i32| u16::try_from(number).unwrap_or(0);
        let range = match &entry.port {
            None => Some((1, u16::MAX)),
            Some(IntOrString::Int(first)) => Some((clamped(*first), clamped(entry.end_port.unwrap_or(0).max(*first)))),
            Some(IntOrString::String(name)) => self.port_names.get(name).map(|port| (port.number, port.number)),
        };
        let protocol = entry.protocol.as_deref().unwrap_or("TCP");
        vec![on_ports(Vec::from_iter(range.map(|(first, last)| (protocol, first, last))))]
    }

    /// Only a pod has names for its ports.
    fn names_a_port_of_the_peer(&self, entry: &NetworkPolicyPort) -> bool {
        matches!((&entry.port, self.direction), (Some(IntOrString::String(_)), Direction::Egress))
    }

    fn openings<'a>(
        &self,
        policies: &[&'a NetworkPolicy],
        own_namespace: &str,
    ) -> Result<Vec<Opening<'a>>, TooIntricate> {
        let mut openings = Vec::new();
        for &policy in policies {
            for (rule, (peers, ports)) in (1..).zip(self.direction.rules(policy)) {
                if openings.len() + peers.len().max(1) * ports.len().max(1) > MOST_OPENINGS {
                    return Err(TooIntricate);
                }
                for peer in each_or_none(peers) {
                    for port in each_or_none(ports) {
                        let mut conditions = own_pods(policy);
                        conditions.extend(peer.into_iter().flat_map(|peer| of_peer(peer, own_namespace)));
                        conditions.extend(port.into_iter().flat_map(|port| self.of_port(port)));
                        let needs_a_pod = port.is_some_and(|port| self.names_a_port_of_the_peer(port));
                        let is_a_block = peer.is_some_and(|peer| peer.ip_block.is_some());
                        conditions.extend((needs_a_pod && !is_a_block).then(is_a_pod));
                        openings.push(Opening { policy, rule, conditions, is_uncertain: needs_a_pod && is_a_block });
                    }
                }
            }
        }
        Ok(openings)
    }

    fn sentence(&self, [own, peer, ports]: [String; 3], allowed: bool) -> String {
        let (from, to) = if matches!(self.direction, Direction::Ingress) { (peer, own) } else { (own, peer) };
        format!("{from} may {}reach {to}{ports}", negation(allowed))
    }

    /// One connection of the region, with as few labels as will do.
    fn example(&self, region: &Region, own_namespace: &str, allowed: bool) -> String {
        let labels = |key_of: fn(&Axis) -> Option<&String>| {
            let set = region.iter().filter_map(|(axis, values)| match (key_of(axis)?, values.first()?) {
                (key, Point::Label(Some(value))) if key != NAMESPACE_NAME => Some(format!("{key}={value}")),
                _ => None,
            });
            joined(set, ",")
        };
        let pod =
            |labels: String| if labels.is_empty() { "an unlabelled pod".to_owned() } else { format!("a pod {labels}") };
        let own = pod(labels(|axis| if let Axis::Own(key) = axis { Some(key) } else { None }));
        let peer = pod(labels(|axis| if let Axis::Peer(key) = axis { Some(key) } else { None }));
        let of_namespace = labels(|axis| if let Axis::Namespace(key) = axis { Some(key) } else { None });
        let first = |axis| region.get(&axis).and_then(|values| values.first());
        let peer = match (first(Axis::Address), first(Axis::Namespace(NAMESPACE_NAME.to_owned()))) {
            (Some(Point::Address(Some(address))), _) => address.to_string(),
            (_, Some(Point::Label(Some(name)))) if name == own_namespace => peer,
            _ if !of_namespace.is_empty() => format!("{peer} in a namespace {of_namespace}"),
            (_, Some(Point::Label(Some(name)))) if name != ANOTHER_VALUE => format!("{peer} in {name}"),
            _ => format!("{peer} in another namespace"),
        };
        let ports = region.get(&Axis::Port).into_iter().flatten();
        let port = match ports.min_by_key(|port| !matches!(port, Point::Port("TCP", _))) {
            Some(Point::Port(protocol, number)) => format!(" on {protocol} {number}"),
            _ => " on any port".to_owned(),
        };
        self.sentence([own, peer, port], allowed)
    }

    /// The first connection that shows the check to fail.
    fn fault(
        &self,
        policies: &[&NetworkPolicy],
        namespace: &str,
        real: &Labels,
    ) -> Result<Option<Finding>, TooIntricate> {
        let openings = self.openings(policies, namespace)?;
        let isolated: Vec<Conditions> = policies.iter().map(|policy| own_pods(policy)).collect();
        let [at_least, at_most] = [&self.at_least, self.at_most.as_ref().unwrap_or(const { &Vec::new() })]
            .map(|ways| Vec::from_iter(ways.iter().map(|way| way.conditions(namespace))));
        let among = self.among.conditions(namespace);
        let admitted = || openings.iter().map(|opening| &opening.conditions);
        let sets: Vec<&Conditions> =
            admitted().chain(&isolated).chain(&at_least).chain(&at_most).chain([&among]).collect();
        let impossible = impossible(&sets, namespace, real);
        let space = Space::of(sets.into_iter().chain(&impossible));
        let regions = |sets: Vec<&Conditions>| {
            Vec::from_iter(sets.into_iter().chain(&impossible).filter_map(|conditions| space.region(conditions)))
        };
        let direction = self.direction.name();

        let open = regions(openings.iter().filter(|it| !it.is_uncertain).map(|it| &it.conditions).collect());
        for (policy, pods) in policies.iter().zip(&isolated) {
            let wanted = at_least.iter().filter_map(|way| space.region(way.iter().chain(pods))).collect();
            if let Some(barred) = space.outside(wanted, &open)? {
                let observed = format!("{}: no {direction} rule admits it", self.example(&barred, namespace, false));
                return Ok(Some(from_objects(false, &observed).about(*policy)));
            }
        }
        if self.at_most.is_none() {
            return Ok(None);
        }
        let stated = regions(at_most.iter().collect());
        for Opening { policy, rule, conditions, .. } in &openings {
            let judged = Vec::from_iter(space.region(conditions.iter().chain(&among)));
            if let Some(excess) = space.outside(judged, &stated)? {
                let observed = format!("by {direction} rule {rule}, {}", self.example(&excess, namespace, true));
                return Ok(Some(from_objects(false, &observed).about(*policy)));
            }
        }
        let covered = regions(isolated.iter().chain(&at_most).collect());
        let unselected = space.outside(Vec::from_iter(space.region(&among)), &covered)?;
        Ok(unselected.map(|excess| {
            let observed = format!("{}: no NetworkPolicy restricts it", self.example(&excess, namespace, true));
            from_objects(false, &observed)
        }))
    }
}

impl Test for Traffic {
    fn expected(&self, _: &str) -> String {
        let listed = |ways: &[Way]| joined(ways.iter().map(|way| self.sentence(way.words(), true)), "; ");
        let most = self.at_most.as_deref().map(|ways| match ways {
            [] => self.sentence(self.among.words(), false),
            ways => format!("no more than that {}", listed(ways)),
        });
        joined(Some(listed(&self.at_least)).filter(|it| !it.is_empty()).into_iter().chain(most), ", and ")
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let policies = scene.all::<NetworkPolicy>(None);
        let real = labels::of_namespace(scene, scene.namespace())?.unwrap_or(const { &Labels::new() });
        let mut policies = policies?;
        policies.retain(|policy| self.direction.is_governed_by(policy.spec.or_empty()));
        let names = joined(policies.iter().map(|policy| policy.reference()), " and ");
        Ok(match self.fault(&policies, scene.namespace(), real) {
            Ok(Some(fault)) => fault,
            Ok(None) if policies.is_empty() => {
                from_objects(true, &format!("no NetworkPolicy restricts {}", self.direction.name()))
            }
            Ok(None) => from_objects(true, &format!("that is so by {}", crate::text::shorten(&names, 120))),
            Err(TooIntricate) => Finding::unknown("the NetworkPolicies are too many, or too intricate, to be judged"),
        })
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(self.at_least.is_empty() && self.at_most.is_none(), "give `atLeast`, `atMost` or both")?;
        self.at_least.iter().chain(self.at_most.iter().flatten()).chain([&self.among]).try_for_each(Way::validate)
    }
}
