//! What NetworkPolicies say about one connection.

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::end::Placed;
use crate::check::labels::selects;
use crate::object::{
    IntOrString, KubeObject, NetworkPolicy, NetworkPolicyPeer, NetworkPolicyPort, NetworkPolicySpec, OrEmpty,
};
use crate::text::joined;

/// `ingress` is what comes into the pods, and `egress` what they open.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Ingress,
    Egress,
}

/// The peers and the ports of one rule.
type Rule<'a> = (&'a [NetworkPolicyPeer], &'a [NetworkPolicyPort]);

impl Direction {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Ingress => "ingress",
            Self::Egress => "egress",
        }
    }

    pub(super) fn rules(self, policy: &NetworkPolicy) -> Vec<Rule<'_>> {
        let NetworkPolicySpec { ingress, egress, .. } = policy.spec.or_empty();
        match self {
            Self::Ingress => ingress.or_empty().iter().map(|it| (it.from.or_empty(), it.ports.or_empty())).collect(),
            Self::Egress => egress.or_empty().iter().map(|it| (it.to.or_empty(), it.ports.or_empty())).collect(),
        }
    }

    pub(super) fn is_governed_by(self, spec: &NetworkPolicySpec) -> bool {
        match (self, spec.policy_types.or_empty()) {
            (Self::Ingress, []) => true,
            (Self::Egress, []) => !spec.egress.or_empty().is_empty(),
            (Self::Ingress, types) => types.iter().any(|name| name == "Ingress"),
            (Self::Egress, types) => types.iter().any(|name| name == "Egress"),
        }
    }
}

pub struct Connection<'a> {
    pub from: Placed<'a>,
    pub to: Placed<'a>,
    pub port: u16,
    pub protocol: &'a str,
}

/// What the policies that isolate one end decide.
pub struct Ruling<'a> {
    pub admits: bool,
    pub policy: &'a NetworkPolicy,
    pub why: String,
}

impl<'a> Connection<'a> {
    /// `None` when no policy isolates that end in that direction.
    pub fn ruling(&self, direction: Direction) -> Option<Ruling<'a>> {
        let (own, other) = match direction {
            Direction::Ingress => (&self.to, &self.from),
            Direction::Egress => (&self.from, &self.to),
        };
        let rules = direction.name();
        let pod = own.pod.as_ref()?;
        let mut isolating = pod.policies.clone();
        isolating.retain(|policy| {
            let spec = policy.spec.or_empty();
            direction.is_governed_by(spec) && selects(&spec.pod_selector, &pod.labels)
        });
        let admits = |(peers, ports): Rule| {
            unset_or_any(peers, |peer| is_peer(peer, other, pod.namespace))
                && unset_or_any(ports, |port| self.is_to_port(port))
        };
        let admitted = isolating.iter().copied().find_map(|policy| {
            let number = direction.rules(policy).into_iter().position(admits)? + 1;
            let why = format!("{rules} rule {number} of {} admits it", policy.reference());
            Some(Ruling { admits: true, policy, why })
        });
        admitted.or_else(|| {
            let names = joined(isolating.iter().map(|policy| policy.reference()), " or ");
            let why = format!("no {rules} rule of {names} admits it");
            Some(Ruling { admits: false, policy: isolating.first()?, why })
        })
    }

    fn is_to_port(&self, entry: &NetworkPolicyPort) -> bool {
        let is_in_range = match &entry.port {
            None => true,
            // In an egress rule too, a name is the receiver's.
            Some(IntOrString::String(name)) => {
                self.to.pod.as_ref().and_then(|pod| pod.ports.get(name.as_str())) == Some(&self.port)
            }
            Some(IntOrString::Int(first)) => {
                (*first..=entry.end_port.unwrap_or(0).max(*first)).contains(&self.port.into())
            }
        };
        is_in_range && entry.protocol.as_deref().unwrap_or("TCP") == self.protocol
    }
}

/// Within a rule, an empty list restricts no more than a missing one.
fn unset_or_any<T>(list: &[T], accepts: impl Fn(&T) -> bool) -> bool {
    list.is_empty() || list.iter().any(accepts)
}

fn is_peer(peer: &NetworkPolicyPeer, end: &Placed, policy_namespace: &str) -> bool {
    if let Some(block) = &peer.ip_block {
        let has_it = |range: &String| range.parse::<IpNet>().is_ok_and(|range| range.contains(&end.address));
        return has_it(&block.cidr) && !block.except.or_empty().iter().any(has_it);
    }
    end.pod.as_ref().is_some_and(|pod| {
        let is_in_namespace = match &peer.namespace_selector {
            None => pod.namespace == policy_namespace,
            selector => selects(selector, &pod.namespace_labels),
        };
        is_in_namespace && selects(&peer.pod_selector, &pod.labels)
    })
}
