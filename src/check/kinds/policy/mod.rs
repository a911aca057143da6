//! `policyAllows`: who may reach whom, by the NetworkPolicies alone.

mod conditions;
mod end;
mod real;
mod region;
mod rules;
mod traffic;
mod way;

use schemars::JsonSchema;
use serde::Deserialize;

use self::end::PolicyEnd;
pub use self::real::Policies;
use self::rules::Connection;
pub use self::rules::Direction;
pub use self::traffic::Traffic;
use super::{Test, from_objects, negation, refuse_if, yes};
use crate::check::scalar::Port;
use crate::check::{Finding, Judged, Scene, Subject};
use crate::object::KubeObject;
use crate::text::joined;

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Protocol {
    #[default]
    Tcp,
    Udp,
    Sctp,
}

impl Protocol {
    fn name(self) -> &'static str {
        match self {
            Self::Tcp => "TCP",
            Self::Udp => "UDP",
            Self::Sctp => "SCTP",
        }
    }
}

/// An imagined connection, judged from the NetworkPolicies of both ends' namespaces. It is allowed when the sender's
/// egress and the receiver's ingress both admit it. No pod needs to run, and nothing needs to enforce the policies.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PolicyAllows {
    /// Who opens the connection.
    from: PolicyEnd,
    /// Who receives it.
    to: PolicyEnd,
    /// The receiver's port.
    port: Port,
    /// `TCP` by default.
    #[serde(default)]
    protocol: Protocol,
    /// `false` demands that the policies forbid it.
    #[serde(default = "yes")]
    allowed: bool,
}

impl PolicyAllows {
    fn sentence(&self, allowed: bool) -> String {
        let Self { from, to, port, protocol, .. } = self;
        format!("{from} may {}reach {to} on {} {port}", negation(allowed), protocol.name())
    }
}

impl Test for PolicyAllows {
    fn expected(&self, _: &str) -> String {
        self.sentence(self.allowed)
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let from = self.from.place(scene);
        let to = self.to.place(scene);
        let connection = Connection { from: from?, to: to?, port: self.port.number, protocol: self.protocol.name() };
        let mut rulings: Vec<_> =
            [Direction::Egress, Direction::Ingress].into_iter().filter_map(|way| connection.ruling(way)).collect();
        let allowed = rulings.iter().all(|ruling| ruling.admits);
        rulings.retain(|ruling| ruling.admits == allowed);
        let why = match rulings.as_slice() {
            [] => "no NetworkPolicy restricts it".to_owned(),
            deciding => joined(deciding.iter().map(|ruling| &ruling.why), ", and "),
        };
        let finding = from_objects(allowed == self.allowed, &format!("{}: {why}", self.sentence(allowed)));
        Ok(Finding { object: rulings.first().map(|ruling| ruling.policy.reference()), ..finding })
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(
            self.from.is_outside() && self.to.is_outside(),
            "no policy applies between two addresses; make one end a pod",
        )?;
        self.from.validate().and(self.to.validate())
    }
}
