//! What NetworkPolicies say about a connection between two pods that exist.

use super::end::{Placed, PlacedPod};
use super::rules::{Connection, Direction};
use crate::object::{KubeObject, Namespace, NetworkPolicy, OrEmpty, Parts, Pod};
use crate::pod;

pub struct Policies<'a> {
    pub policies: Vec<&'a NetworkPolicy>,
    pub namespaces: Vec<&'a Namespace>,
}

impl<'a> Policies<'a> {
    /// A pod on its node's network counts as the node.
    pub fn applies_to(pod: &Pod) -> bool {
        pod.status().pod_ip.is_some() && pod.spec().host_network != Some(true) && !pod::is_finished(pod)
    }

    fn place(&self, pod: &'a Pod) -> Option<Placed<'a>> {
        let namespace = self.namespaces.iter().find(|it| it.name() == pod.namespace() && Self::applies_to(pod))?;
        let ports =
            pod::ports(pod).filter_map(|port| Some((port.name.as_deref()?, port.container_port.try_into().ok()?)));
        let placed = PlacedPod {
            labels: pod.metadata.labels.or_empty().clone(),
            namespace: pod.namespace(),
            namespace_labels: namespace.metadata.labels.or_empty().clone(),
            ports: ports.collect(),
            policies: self.policies.iter().copied().filter(|policy| policy.namespace() == pod.namespace()).collect(),
        };
        Some(Placed { address: pod.status().pod_ip.or_empty().parse().ok()?, pod: Some(placed) })
    }

    /// Which policies forbid the connection at one end.
    pub fn refusal(
        &self,
        end: Direction,
        from: &'a Pod,
        to: &'a Pod,
        (port, protocol): (u16, &'a str),
    ) -> Option<String> {
        let connection = Connection { from: self.place(from)?, to: self.place(to)?, port, protocol };
        connection.ruling(end).filter(|ruling| !ruling.admits).map(|ruling| ruling.why)
    }
}
