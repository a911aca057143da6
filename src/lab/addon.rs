//! The add-ons that a lab can ask for, and the parts of a lab that depend on one.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Addon {
    /// `kubectl top` and autoscalers have figures.
    Metrics,
    /// NetworkPolicies are enforced.
    NetworkPolicy,
    /// A default StorageClass gives claims their volumes.
    Storage,
    /// Ingresses and Gateways of the class `traefik` serve requests.
    Ingress,
}

/// For each add-on, whether a lab may use it. Templates see these, so the names have no hyphen.
pub type AddonFlags = BTreeMap<&'static str, bool>;

impl Addon {
    pub const ALL: [Self; 4] = [Self::Metrics, Self::NetworkPolicy, Self::Storage, Self::Ingress];

    pub fn name(self) -> &'static str {
        match self {
            Self::Metrics => "metrics",
            Self::NetworkPolicy => "network-policy",
            Self::Storage => "storage",
            Self::Ingress => "ingress",
        }
    }

    fn flag(self) -> &'static str {
        if self == Self::NetworkPolicy { "networkPolicy" } else { self.name() }
    }

    pub(super) fn is_in(self, has: &AddonFlags) -> bool {
        has.get(self.flag()) == Some(&true)
    }

    pub fn flags(is_usable: impl Fn(Self) -> bool) -> AddonFlags {
        Self::ALL.map(|addon| (addon.flag(), is_usable(addon))).into()
    }
}

impl fmt::Display for Addon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Removes each item of a list, at any depth, whose `onlyWith` names an add-on that cannot be used.
pub(super) fn drop_unusable(node: &mut Value, has: &AddonFlags) {
    let is_usable = |item: &Value| Addon::deserialize(&item["onlyWith"]).map_or(true, |addon| addon.is_in(has));
    match node {
        Value::Array(items) => {
            items.retain(is_usable);
            items.iter_mut().for_each(|item| drop_unusable(item, has));
        }
        Value::Object(fields) => fields.values_mut().for_each(|value| drop_unusable(value, has)),
        _ => {}
    }
}
