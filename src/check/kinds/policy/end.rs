//! One end of an imagined connection.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::check::scalar::Port;
use crate::check::{Judged, Scalar, Scene, is_object_name, labels};
use crate::object::{Labels, NetworkPolicy};
use crate::text::joined;

/// In the pod range of kind, minikube and the built-in cluster. With no address, `0.0.0.0/0` would seem to keep pods out.
const POD_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 244, 0, 10));

/// An imagined pod, or with `ip` an address outside the cluster. To an `ipBlock`, a pod has the address 10.244.0.10.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PolicyEnd {
    /// The pod's labels.
    #[serde(default)]
    labels: BTreeMap<String, Scalar>,
    /// Its namespace: the lab's by default. One that exists has its real labels.
    namespace: Option<String>,
    /// The labels of a namespace that does not exist, beside `kubernetes.io/metadata.name`.
    #[serde(default)]
    namespace_labels: BTreeMap<String, Scalar>,
    /// Its named container ports.
    #[serde(default)]
    ports: BTreeMap<String, Port>,
    /// An address outside the cluster, in place of all the above.
    ip: Option<IpAddr>,
}

/// An end, with what the cluster says about it.
pub struct Placed<'a> {
    pub address: IpAddr,
    pub pod: Option<PlacedPod<'a>>,
}

pub struct PlacedPod<'a> {
    pub labels: Labels,
    pub namespace: &'a str,
    pub namespace_labels: Labels,
    pub ports: BTreeMap<&'a str, u16>,
    /// The policies of its namespace, whether they select it or not.
    pub policies: Vec<&'a NetworkPolicy>,
}

fn plain_labels(labels: &BTreeMap<String, Scalar>) -> Labels {
    labels.iter().map(|(key, value)| (key.clone(), value.written.clone())).collect()
}

impl PolicyEnd {
    pub fn is_outside(&self) -> bool {
        self.ip.is_some()
    }

    pub fn place<'a>(&'a self, scene: &Scene<'a>) -> Judged<Placed<'a>> {
        if let Some(address) = self.ip {
            return Ok(Placed { address, pod: None });
        }
        let namespace = self.namespace.as_deref().unwrap_or(scene.namespace());
        let policies = scene.all(Some(namespace));
        let namespace_labels = labels::of_namespace(scene, namespace)?.cloned().unwrap_or_else(|| {
            let mut imagined = plain_labels(&self.namespace_labels);
            imagined.insert("kubernetes.io/metadata.name".to_owned(), namespace.to_owned());
            imagined
        });
        let policies = policies?;
        let ports = self.ports.iter().map(|(name, port)| (name.as_str(), port.number)).collect();
        let pod = PlacedPod { labels: plain_labels(&self.labels), namespace, namespace_labels, ports, policies };
        Ok(Placed { address: POD_ADDRESS, pod: Some(pod) })
    }

    pub fn validate(&self) -> Result<(), String> {
        let describes_a_pod = self.namespace.is_some() || !self.labels.is_empty() || !self.ports.is_empty();
        match &self.namespace {
            _ if self.is_outside() && describes_a_pod => Err("an end is either an `ip` or a pod".to_owned()),
            None if !self.namespace_labels.is_empty() => Err("`namespaceLabels` needs a `namespace`".to_owned()),
            Some(name) if !is_object_name(name) => Err(format!("`{name}` is not the name of a namespace")),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for PolicyEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = joined(self.labels.iter().map(|(key, value)| format!("{key}={value}")), ",");
        match self.ip {
            Some(address) => write!(f, "{address}")?,
            None if labels.is_empty() => f.write_str("an unlabelled pod")?,
            None => write!(f, "a pod {labels}")?,
        }
        self.namespace.as_ref().map_or(Ok(()), |namespace| write!(f, " in {namespace}"))
    }
}
