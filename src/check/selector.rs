//! Which objects a check is about, written as for `kubectl get`.

use super::scalar::written_as_scalar;
use crate::object::Object;

#[derive(Debug, Clone)]
pub struct Selector {
    written: String,
    pub kind: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    labels: Vec<LabelRule>,
}
written_as_scalar!(
    Selector,
    "Objects, as for `kubectl get`: `deployment/web`, `pods -l app=web,tier!=db`, `nodes`, `configmap/coredns -n kube-system`. The lab's namespace is the default."
);

#[derive(Debug, Clone)]
pub(super) struct LabelRule {
    pub key: String,
    /// `None` asks only for the key.
    pub value: Option<String>,
    pub negated: bool,
}

impl LabelRule {
    pub fn parse(rule: &str) -> Self {
        let (key, value) = rule.split_once('=').map_or((rule, None), |(key, value)| (key, Some(value)));
        Self {
            key: key.trim_matches('!').to_owned(),
            value: value.map(|value| value.trim_start_matches('=').to_owned()),
            negated: key.contains('!'),
        }
    }

    fn accepts(&self, label: Option<&str>) -> bool {
        let found = label.is_some_and(|found| self.value.as_ref().is_none_or(|value| value == found));
        found != self.negated
    }
}

/// Whether `name` can stand in an API path as one segment.
pub fn is_object_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:@".contains(c))
}

impl Selector {
    pub fn parse(written: String) -> Result<Self, String> {
        let bad = || format!("`{written}` does not name objects; write `kind/name`, or `kind -l key=value`");
        let mut words = written.split_whitespace();
        let first = words.next().ok_or_else(bad)?;
        let (kind, name) = first.split_once('/').map_or((first, None), |(kind, name)| (kind, Some(name)));
        let mut namespace = None;
        let mut labels = Vec::new();
        while let Some(flag) = words.next() {
            match (flag, words.next()) {
                ("-n", Some(value)) => namespace = Some(value),
                ("-l", Some(rules)) => labels.extend(rules.split(',').map(LabelRule::parse)),
                _ => return Err(bad()),
            }
        }
        if ![Some(kind), name, namespace].into_iter().flatten().all(is_object_name) {
            return Err(bad());
        }
        Ok(Self {
            kind: kind.to_lowercase(),
            name: name.map(str::to_owned),
            namespace: namespace.map(str::to_owned),
            labels,
            written,
        })
    }

    pub fn accepts(&self, object: &Object) -> bool {
        self.chooses(object.name(), |key| object.label(key))
    }

    pub(super) fn chooses<'a>(&self, name: &str, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.name.as_ref().is_none_or(|wanted| wanted == name)
            && self.labels.iter().all(|rule| rule.accepts(label(&rule.key)))
    }
}
