//! A set of connections as a lab states it.

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::conditions::{PROTOCOLS, in_block, in_namespace, is_a_pod, label, on_ports};
use super::region::{Axis, Conditions};
use crate::check::kinds::refuse_if;
use crate::check::scalar::written_as_scalar;
use crate::check::selector::LabelRule;
use crate::text::joined;

#[derive(Debug, Clone)]
pub struct LabelQuery {
    written: String,
}
written_as_scalar!(
    LabelQuery,
    "Labels, as for `kubectl get -l`: `app=web,tier!=db`. An empty text selects everything."
);

impl LabelQuery {
    fn parse(written: String) -> Result<Self, String> {
        refuse_if(written.contains([' ', '(']), "write labels as `app=web,tier!=db`, with no spaces")?;
        Ok(Self { written })
    }

    fn conditions<'a>(&self, axis: fn(String) -> Axis) -> Conditions<'a> {
        let of_rule = |LabelRule { key, value, negated }| {
            let operator = [["Exists", "DoesNotExist"], ["In", "NotIn"]][usize::from(Option::is_some(&value))]
                [usize::from(negated)];
            label(axis(key), operator, Vec::from_iter(value))
        };
        self.written.split_terminator(',').map(LabelRule::parse).map(of_rule).collect()
    }
}

#[derive(Debug, Clone)]
pub struct ProtocolPort {
    written: String,
    protocol: &'static str,
    number: u16,
}
written_as_scalar!(ProtocolPort, "A port with its protocol, such as `53/UDP`. A bare number is a port of TCP.");

impl ProtocolPort {
    fn parse(written: String) -> Result<Self, String> {
        let (number, protocol) = written.split_once('/').unwrap_or((&written, "TCP"));
        let parsed = number.parse().ok().zip(PROTOCOLS.into_iter().find(|known| *known == protocol));
        let (number, protocol) = parsed.ok_or_else(|| format!("`{written}` is not a port such as `80` or `53/UDP`"))?;
        Ok(Self { written, protocol, number })
    }
}

/// The connections between some pods of the lab's namespace and some peers. What is left out is not restricted, so `{}`
/// is every connection.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Way {
    /// The labels of the pods in the lab's namespace.
    pods: Option<LabelQuery>,
    /// The labels of the pods at the other end, which are in the lab's namespace unless one of the next two is given.
    peers: Option<LabelQuery>,
    /// The name of the peers' namespace.
    namespace: Option<String>,
    /// The labels of the peers' namespaces.
    namespaces: Option<LabelQuery>,
    /// In place of pods, the other end is a range of addresses.
    cidr: Option<String>,
    /// The ranges within `cidr` that are left out.
    #[serde(default)]
    except: Vec<String>,
    /// The receiver's ports.
    #[serde(default)]
    ports: Vec<ProtocolPort>,
}

impl Way {
    fn is_to_pods(&self) -> bool {
        self.peers.is_some() || self.namespace.is_some() || self.namespaces.is_some()
    }

    pub fn conditions<'a>(&'a self, own_namespace: &str) -> Conditions<'a> {
        let of = |query: &Option<LabelQuery>, axis| query.as_ref().map(|it| it.conditions(axis)).unwrap_or_default();
        let mut conditions = of(&self.pods, Axis::Own as fn(String) -> Axis);
        conditions.extend(of(&self.peers, Axis::Peer).into_iter().chain(of(&self.namespaces, Axis::Namespace)));
        if self.is_to_pods() {
            let namespace = self.namespace.as_deref().or(self.namespaces.is_none().then_some(own_namespace));
            conditions.extend(namespace.map(in_namespace).into_iter().chain([is_a_pod()]));
        }
        conditions.extend(self.cidr.as_ref().map(|cidr| in_block(cidr, &self.except)));
        if !self.ports.is_empty() {
            conditions.push(on_ports(self.ports.iter().map(|it| (it.protocol, it.number, it.number)).collect()));
        }
        conditions
    }

    /// Its own pods, its peers, and its ports.
    pub fn words(&self) -> [String; 3] {
        let pods = |labels: &Option<LabelQuery>| match labels.as_ref().filter(|labels| !labels.written.is_empty()) {
            Some(labels) => format!("pods {labels}"),
            None => "any pod".to_owned(),
        };
        let peers = match (&self.cidr, &self.namespace, &self.namespaces) {
            (Some(cidr), ..) if self.except.is_empty() => cidr.clone(),
            (Some(cidr), ..) => format!("{cidr} less {}", self.except.join(" and ")),
            (_, Some(name), _) => format!("{} in {name}", pods(&self.peers)),
            (_, _, Some(labels)) => format!("{} in any namespace {labels}", pods(&self.peers)).trim_end().to_owned(),
            _ if self.is_to_pods() => pods(&self.peers),
            _ => "anywhere".to_owned(),
        };
        let ports = if self.ports.is_empty() { String::new() } else { format!(" on {}", joined(&self.ports, " and ")) };
        [pods(&self.pods), peers, ports]
    }

    pub fn validate(&self) -> Result<(), String> {
        refuse_if(self.cidr.is_some() && self.is_to_pods(), "the other end is either a `cidr` or pods")?;
        refuse_if(self.cidr.is_none() && !self.except.is_empty(), "`except` needs a `cidr`")?;
        let bad = self.cidr.iter().chain(&self.except).find(|range| range.parse::<IpNet>().is_err());
        bad.map_or(Ok(()), |range| Err(format!("`{range}` is not a range of addresses such as `10.0.0.0/24`")))
    }
}
