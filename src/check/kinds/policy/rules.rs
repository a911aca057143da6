//! What NetworkPolicies say about one connection.

use std::net::IpAddr;

use serde_json::Value;

use super::end::Placed;
use crate::check::labels::selects;
use crate::object::{Fields, Object};
use crate::text::joined;

#[derive(Clone, Copy)]
pub enum Direction {
    Ingress,
    Egress,
}

impl Direction {
    fn is_governed_by(self, spec: &Value) -> bool {
        match (self, spec["policyTypes"].items()) {
            (Self::Ingress, []) => true,
            (Self::Egress, []) => !spec["egress"].items().is_empty(),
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
    pub policy: &'a Object,
    pub why: String,
}

impl<'a> Connection<'a> {
    /// `None` when no policy isolates that end in that direction.
    pub fn ruling(&self, direction: Direction) -> Option<Ruling<'a>> {
        let (own, other, rules, peers) = match direction {
            Direction::Ingress => (&self.to, &self.from, "ingress", "from"),
            Direction::Egress => (&self.from, &self.to, "egress", "to"),
        };
        let pod = own.pod.as_ref()?;
        let mut isolating = pod.policies.clone();
        isolating.retain(|policy| {
            direction.is_governed_by(&policy["spec"]) && selects(&policy["spec"]["podSelector"], &pod.labels)
        });
        let admits = |rule: &Value| {
            unset_or_any(&rule[peers], |peer| is_peer(peer, other, pod.namespace))
                && unset_or_any(&rule["ports"], |port| self.is_to_port(port))
        };
        let admitted = isolating.iter().copied().find_map(|policy| {
            let number = policy["spec"][rules].items().iter().position(admits)? + 1;
            let why = format!("{rules} rule {number} of {} admits it", policy.reference());
            Some(Ruling { admits: true, policy, why })
        });
        admitted.or_else(|| {
            let names = joined(isolating.iter().map(|policy| policy.reference()), " or ");
            let why = format!("no {rules} rule of {names} admits it");
            Some(Ruling { admits: false, policy: isolating.first()?, why })
        })
    }

    fn is_to_port(&self, entry: &Value) -> bool {
        let is_in_range = match &entry["port"] {
            Value::Null => true,
            // In an egress rule too, a name is the receiver's.
            Value::String(name) => {
                self.to.pod.as_ref().and_then(|pod| pod.ports.get(name.as_str())) == Some(&self.port)
            }
            first => (first.number()..=entry["endPort"].number().max(first.number())).contains(&self.port.into()),
        };
        is_in_range && entry["protocol"].as_str().unwrap_or("TCP") == self.protocol
    }
}

/// Within a rule, an empty list restricts no more than a missing one.
fn unset_or_any(list: &Value, accepts: impl Fn(&Value) -> bool) -> bool {
    list.items().is_empty() || list.items().iter().any(accepts)
}

fn is_peer(peer: &Value, end: &Placed, policy_namespace: &str) -> bool {
    if let Some(block) = peer.get("ipBlock") {
        let has_it = |range: &Value| is_within(end.address, range.text()) == Some(true);
        return has_it(&block["cidr"]) && !block["except"].items().iter().any(has_it);
    }
    end.pod.as_ref().is_some_and(|pod| {
        let is_in_namespace = match &peer["namespaceSelector"] {
            Value::Null => pod.namespace == policy_namespace,
            selector => selects(selector, &pod.namespace_labels),
        };
        is_in_namespace && selects(&peer["podSelector"], &pod.labels)
    })
}

/// `None` for anything but a range of the address's own family.
fn is_within(address: IpAddr, cidr: &str) -> Option<bool> {
    let (network, length) = cidr.split_once('/')?;
    let shared_bits = match (address, network.parse().ok()?) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(shared_bits >= length.parse::<u32>().ok()?)
}
