//! `unit`: a systemd unit on a node.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, negation};
use crate::check::{Direct, Finding, Judged, Probe, Scene, Subject};
use crate::text::{joined, shell_word, shorten};

/// A systemd unit on a node. Give `active`, `enabled` or both.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Unit {
    /// The node.
    node: String,
    /// The unit, such as `kubelet`.
    name: String,
    /// Whether it runs. One that keeps failing runs for moments, so pair this with `holds`.
    active: Option<bool>,
    /// Whether it would start at the next boot.
    enabled: Option<bool>,
}

impl Test for Unit {
    fn expected(&self, _: &str) -> String {
        let states = [(self.active, "active"), (self.enabled, "enabled")];
        let states = states.into_iter().filter_map(|(wanted, state)| Some(format!("{}{state}", negation(wanted?))));
        format!("{} {} on {}", self.name, joined(states, " and "), self.node)
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let script =
            format!("systemctl show -p LoadState,ActiveState,UnitFileState,MainPID -- {}", shell_word(&self.name));
        let (_, said) = scene.output(Probe::Direct(Direct::Script { node: self.node.clone(), script }))?;
        let property = |name: &str| {
            let value = said.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
            value.ok_or_else(|| Finding::unknown(format!("systemd did not answer: {}", shorten(said, 120))))
        };
        let name = format!("{} on {}", self.name, self.node);
        if property("LoadState")? == "not-found" {
            return Err(Finding::missing("there is no such unit").called(name));
        }
        let state = property("ActiveState")?;
        let at_boot = property("UnitFileState")?;
        let passed = self.active.is_none_or(|wanted| wanted == (state == "active"))
            && self.enabled.is_none_or(|wanted| wanted == (at_boot == "enabled"));
        let streak = property("MainPID").unwrap_or_default().to_owned();
        Ok(Finding { streak, ..Finding::of(passed, format!("{state} and {at_boot}")).called(name) })
    }

    fn validate(&self) -> Result<(), String> {
        self.active.or(self.enabled).map(drop).ok_or_else(|| "give `active`, `enabled` or both".to_owned())
    }

    fn place(&self) -> Option<Option<&str>> {
        Some(Some(&self.node))
    }
}
