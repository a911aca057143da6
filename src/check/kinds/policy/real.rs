//! What NetworkPolicies say about a connection between two pods that exist.

use super::end::{Placed, Pod};
use super::rules::{Connection, Direction};
use crate::object::{Fields, Object};
use crate::pod;

pub struct Policies<'a> {
    policies: Vec<&'a Object>,
    namespaces: Vec<&'a Object>,
}

impl<'a> Policies<'a> {
    pub fn among(objects: &'a [Object]) -> Self {
        let all = |kind: &str| objects.iter().filter(|object| object.kind() == kind).collect();
        Self { policies: all("NetworkPolicy"), namespaces: all("Namespace") }
    }

    /// A pod on its node's network counts as the node.
    pub fn applies_to(pod: &Object) -> bool {
        pod["status"]["podIP"].is_string() && pod["spec"]["hostNetwork"] != true && !pod::is_finished(pod)
    }

    fn place(&self, pod: &'a Object) -> Option<Placed<'a>> {
        let namespace = self.namespaces.iter().find(|it| it.name() == pod.namespace() && Self::applies_to(pod))?;
        let declared = pod::containers(pod).into_iter().flat_map(|container| container.spec["ports"].items());
        let ports =
            declared.filter_map(|port| Some((port["name"].as_str()?, port["containerPort"].number().try_into().ok()?)));
        let placed = Pod {
            labels: pod["metadata"]["labels"].clone(),
            namespace: pod.namespace(),
            namespace_labels: namespace["metadata"]["labels"].clone(),
            ports: ports.collect(),
            policies: self.policies.iter().copied().filter(|policy| policy.namespace() == pod.namespace()).collect(),
        };
        Some(Placed { address: pod["status"]["podIP"].text().parse().ok()?, pod: Some(placed) })
    }

    /// Which policies forbid the connection at one end.
    pub fn refusal(
        &self,
        end: Direction,
        from: &'a Object,
        to: &'a Object,
        (port, protocol): (u16, &'a str),
    ) -> Option<String> {
        let connection = Connection { from: self.place(from)?, to: self.place(to)?, port, protocol };
        connection.ruling(end).filter(|ruling| !ruling.admits).map(|ruling| ruling.why)
    }
}
