//! The part of a setup that lies outside the namespace: nodes, and what the learner may make there.

use super::Attempt;
use super::journal::{Change, Journal};
use crate::error::{Error, Result};
use crate::lab::{Need, parse_taint};
use crate::object::{KubeObject, Node, Taint};

fn named<'a>(nodes: &'a [Node], name: &str) -> Result<&'a Node> {
    let node = nodes.iter().find(|node| node.name() == name);
    node.ok_or_else(|| Error::input(format!("the lab changes the node `{name}`, which does not exist")))
}

impl Attempt {
    pub(super) async fn expect_learner(&self, journal: &Journal<'_>, nodes: &[Node]) -> Result<()> {
        let learner = &self.lab.learner;
        for selector in &learner.creates {
            if !self.read(journal.cluster, selector).await?.is_empty() {
                return Err(Error::environment(format!(
                    "{selector} exists already, and cleaning up this lab would delete it"
                ))
                .hint("delete it yourself if it is left over, then start the lab again"));
            }
            let namespace = selector.namespace.clone().unwrap_or_else(|| self.site.namespace.clone());
            let name = selector.name.clone().unwrap_or_default();
            journal.expect(&Change::LearnerCreates { kind: selector.kind.clone(), namespace, name })?;
        }
        for name in &learner.nodes {
            journal.lend_node(named(nodes, name)?, self.lab.needs.contains(&Need::NodeShell)).await?;
        }
        for node in nodes {
            learner.node_labels.iter().try_for_each(|key| journal.remember_label(node, key))?;
            learner.node_taints.iter().try_for_each(|key| journal.remember_taint(node, key))?;
        }
        Ok(())
    }

    pub(super) async fn change_nodes(&self, journal: &Journal<'_>, nodes: &[Node]) -> Result<()> {
        for change in &self.lab.nodes {
            let node = named(nodes, &change.name)?;
            for (key, value) in &change.labels {
                journal.remember_label(node, key)?;
                journal.set_label(node.name(), node.uid(), key, Some(&value.written)).await?;
            }
            let taints: Vec<_> = change.taints.iter().filter_map(|taint| parse_taint(taint)).collect();
            for (key, ..) in &taints {
                let with_key = taints.iter().filter(|(other, ..)| other == key);
                let with_key: Vec<_> = with_key
                    .map(|(key, value, effect)| Taint {
                        key: key.to_string(),
                        value: Some(value.to_string()),
                        effect: effect.to_string(),
                        time_added: None,
                    })
                    .collect();
                journal.remember_taint(node, key)?;
                journal.set_taints(node.name(), node.uid(), key, &with_key).await?;
            }
        }
        Ok(())
    }
}
