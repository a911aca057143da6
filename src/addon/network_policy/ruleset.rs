//! NetworkPolicies as nftables rules for the traffic that a node forwards.
//!
//! It shares only label matching with the check `policyAllows`, so that each can be tested against the other. Nothing
//! but addresses and numbers gets from an object into a rule.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use crate::check::selects;
use crate::object::{
    IntOrString, KubeObject, Labels, Namespace, NetworkPolicy, NetworkPolicyPeer, NetworkPolicyPort, NetworkPolicySpec,
    OrEmpty, Parts, Pod,
};
use crate::pod;
use crate::text::joined;

/// Declaring the table first lets it be deleted whether or not it exists. The whole script takes effect at once.
const CLEAR: &str = "table ip network_policy\ndelete table ip network_policy\n";

/// The peers and the ports of one rule.
type Rule<'a> = (&'a [NetworkPolicyPeer], &'a [NetworkPolicyPort]);

/// The words for one direction, in a policy and in nftables.
struct Direction {
    policy_type: &'static str,

    rules: fn(&NetworkPolicySpec) -> Vec<Rule>,
    chain: &'static str,
    /// The address of the pod that the policy selects, that of its peer, and the pod's link.
    own: &'static str,
    peer: &'static str,
    link: &'static str,
}

const DIRECTIONS: [Direction; 2] = [
    Direction {
        policy_type: "Egress",
        rules: |spec| spec.egress.or_empty().iter().map(|it| (it.to.or_empty(), it.ports.or_empty())).collect(),
        chain: "leaving",
        own: "ip saddr",
        peer: "ip daddr",
        link: "iifgroup",
    },
    Direction {
        policy_type: "Ingress",
        rules: |spec| spec.ingress.or_empty().iter().map(|it| (it.from.or_empty(), it.ports.or_empty())).collect(),
        chain: "arriving",
        own: "ip daddr",
        peer: "ip saddr",
        link: "oifgroup",
    },
];

struct Network<'a> {
    pods: Vec<(Ipv4Addr, &'a Pod)>,
    namespace_labels: HashMap<&'a str, &'a Labels>,
}

/// `None` for an empty set, which nftables has no way to write.
fn set<T: Display + Ord>(members: impl IntoIterator<Item = T>) -> Option<String> {
    let members: BTreeSet<T> = members.into_iter().collect();
    (!members.is_empty()).then(|| format!("{{ {} }}", joined(members, ", ")))
}

/// The node's `pod-network` plugin gives each pod's link this group.
fn link_group(namespace: &str) -> String {
    format!("0x{}", &crate::crypto::digest(namespace)[..7])
}

pub fn of(policies: &[&NetworkPolicy], pods: &[&Pod], namespaces: &[&Namespace]) -> String {
    if policies.is_empty() {
        return CLEAR.to_owned();
    }
    // A finished pod's address may be another's by now, and one on the host's network has none of its own.
    let addressed = pods.iter().filter(|pod| !pod::is_finished(pod) && pod.spec().host_network != Some(true));
    let network = Network {
        pods: addressed.filter_map(|pod| Some((pod.status().pod_ip.or_empty().parse().ok()?, *pod))).collect(),
        namespace_labels: namespaces.iter().map(|it| (it.name(), it.metadata.labels.or_empty())).collect(),
    };
    let known = set(network.pods.iter().map(|(address, _)| address));
    let mut forward =
        vec!["type filter hook forward priority filter".to_owned(), "ct state established,related accept".into()];
    // A pod may always reach itself, also through a Service.
    let itself = set(network.pods.iter().map(|(address, _)| format!("{address} . {address}")));
    forward.extend(itself.map(|pairs| format!("ip saddr . ip daddr {pairs} accept")));
    let mut chains = Vec::new();
    for direction @ Direction { policy_type, chain, own, link, .. } in &DIRECTIONS {
        let mut governing = policies.to_vec();
        governing.retain(|policy| policy.spec.or_empty().policy_types.or_empty().iter().any(|it| it == policy_type));
        // A pod runs before its status shows its address. Until then it is held, since a policy might select it.
        let is_unknown = known.as_ref().map(|known| format!("{own} != {known}")).unwrap_or_default();
        let groups = set(governing.iter().map(|policy| link_group(policy.namespace())));
        forward.extend(groups.map(|groups| format!("{link} {groups} {is_unknown} drop")));
        let isolated = set(governing.iter().flat_map(|policy| network.selected_by(policy)));
        forward.extend(isolated.map(|isolated| format!("{own} {isolated} jump {chain}")));
        let allowing = governing.iter().flat_map(|policy| network.allowed_by(policy, direction));
        chains.push((*chain, allowing.chain(["drop".to_owned()]).collect()));
    }
    chains.push(("forward", forward));
    let chains = chains.iter().map(|(name, rules)| format!("chain {name} {{\n{}\n}}\n", rules.join("\n")));
    format!("{CLEAR}table ip network_policy {{\n{}}}\n", chains.collect::<String>())
}

impl Network<'_> {
    fn addresses(&self, is_wanted: impl Fn(&Pod) -> bool) -> Vec<Ipv4Addr> {
        self.pods.iter().filter(|(_, pod)| is_wanted(pod)).map(|(address, _)| *address).collect()
    }

    fn selected_by(&self, policy: &NetworkPolicy) -> Vec<Ipv4Addr> {
        let selector = &policy.spec.or_empty().pod_selector;
        self.addresses(|pod| pod.namespace() == policy.namespace() && selects(selector, pod.metadata.labels.or_empty()))
    }

    /// One rule for each pair of a peer and a port.
    fn allowed_by(&self, policy: &NetworkPolicy, direction: &Direction) -> Vec<String> {
        let Some(selected) = set(self.selected_by(policy)) else { return Vec::new() };
        let mut lines = Vec::new();
        for (peers, ports) in (direction.rules)(policy.spec.or_empty()) {
            let peers = conditions(peers, |peer| self.peer(peer, policy, direction.peer));
            let ports = conditions(ports, |port| self.port(port));
            for peer in &peers {
                lines.extend(ports.iter().map(|port| format!("{} {selected} {peer} {port} return", direction.own)));
            }
        }
        lines
    }

    /// `None` when it matches nothing.
    fn peer(&self, peer: &NetworkPolicyPeer, policy: &NetworkPolicy, field: &str) -> Option<String> {
        if let Some(block) = &peer.ip_block {
            let range = |cidr: &String| cidr.parse::<Ipv4Net>().ok().map(|range| range.trunc());
            let exceptions =
                block.except.or_empty().iter().filter_map(range).map(|range| format!(" {field} != {range}"));
            return Some(format!("{field} {}{}", range(&block.cidr)?, exceptions.collect::<String>()));
        }
        let is_in_namespace = |pod: &Pod| match &peer.namespace_selector {
            None => pod.namespace() == policy.namespace(),
            selector => self.namespace_labels.get(pod.namespace()).is_some_and(|labels| selects(selector, labels)),
        };
        let pods =
            self.addresses(|pod| is_in_namespace(pod) && selects(&peer.pod_selector, pod.metadata.labels.or_empty()));
        set(pods).map(|pods| format!("{field} {pods}"))
    }

    /// `None` when it matches nothing.
    fn port(&self, entry: &NetworkPolicyPort) -> Option<String> {
        let protocol =
            ["tcp", "udp", "sctp"].into_iter().find(|it| entry.protocol.or_empty().eq_ignore_ascii_case(it))?;
        let numbers = match &entry.port {
            None => String::new(),
            // Each receiver says for itself what a name stands for.
            Some(IntOrString::String(name)) => {
                let declared = self.pods.iter().flat_map(|(address, pod)| {
                    let named = pod::ports(pod)
                        .filter(|port| port.name.as_ref() == Some(name) && port.protocol == entry.protocol);
                    named.map(move |port| format!("{address} . {}", port.container_port))
                });
                format!("ip daddr . th dport {}", set(declared)?)
            }
            Some(IntOrString::Int(first)) => match entry.end_port {
                Some(last) if last > *first => format!("th dport {first}-{last}"),
                _ => format!("th dport {first}"),
            },
        };
        Some(format!("meta l4proto {protocol} {numbers}"))
    }
}

/// An empty list restricts nothing, and so gives one empty condition.
fn conditions<T>(list: &[T], condition: impl Fn(&T) -> Option<String>) -> Vec<String> {
    if list.is_empty() { vec![String::new()] } else { list.iter().filter_map(condition).collect() }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::object::parsed;

    fn rules(ingress: &Value, phase: &str) -> String {
        let spec = json!({"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [ingress]});
        let policy = parsed(json!({"metadata": {"namespace": "shop"}, "spec": spec}));
        let pod = parsed(json!({"metadata": {"namespace": "shop"}, "status": {"podIP": "10.244.1.2", "phase": phase}}));
        of(&[&policy], &[&pod], &[])
    }

    #[test]
    fn a_peer_or_a_port_that_matches_nothing_opens_nothing() {
        assert!(rules(&json!({}), "Running").contains(" return"));
        for rule in [
            json!({"from": [{"podSelector": {"matchLabels": {"app": "absent"}}}]}),
            json!({"from": [{"ipBlock": {"cidr": "::/0"}}]}),
            json!({"from": [{"ipBlock": {"cidr": "0.0.0.0/0 accept; flush ruleset"}}]}),
            json!({"ports": [{"protocol": "TCP", "port": "undeclared"}]}),
        ] {
            let rules = rules(&rule, "Running");
            assert!(
                rules.contains("jump arriving") && !rules.contains(" return") && !rules.contains("flush"),
                "{rules}"
            );
        }
    }

    #[test]
    fn a_finished_pods_address_is_in_no_rule() {
        assert!(!rules(&json!({}), "Succeeded").contains("10.244.1.2"));
    }
}
