//! `script`: the result of commands on a node.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, clause, refuse_if, suits};
use crate::check::compare::Compare;
use crate::check::tool::require_tools;
use crate::check::{Direct, Finding, Judged, Probe, Scene, Subject};
use crate::text::{shorten, tail};

/// Commands that root runs with `bash -e` on a node, and never on the learner's own machine. They run again and again
/// while the step is graded, so they must change nothing. The last line that they print is the evidence. If they take
/// more than 60 s, or a program that they run is missing, the check is `unknown`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Script {
    /// The node.
    node: String,
    /// The commands.
    run: String,
    /// Their exit code: 0 by default.
    exit_code: Option<Compare>,
    /// What they print, without the white space around it. Past 1 MiB, the check is `unknown`.
    output: Option<Compare>,
}

impl Test for Script {
    fn expected(&self, _: &str) -> String {
        let code = self.exit_code.as_ref().map_or("0".to_owned(), |code| code.describe());
        format!("a command on {} exits {code}{}", self.node, clause("output", self.output.as_ref()))
    }

    fn is_worded(&self, _: &str) -> bool {
        false
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.exit_code.iter().chain(&self.output).collect()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let probe = Probe::Direct(Direct::Script { node: self.node.clone(), script: self.run.clone() });
        let (code, text) = scene.output_if(self.output.is_some(), probe)?;
        require_tools("the node", &["-c".to_owned(), self.run.clone()], code, text)?;
        let passed = self.exit_code.as_ref().map_or(code == 0, |wanted| wanted.accepts_count(code))
            && suits(self.output.as_ref(), text.trim());
        let said = Some(shorten(&tail(text, 1), 200)).filter(|line| !line.is_empty());
        Ok(Finding::of(passed, said.unwrap_or_else(|| format!("exit {code}"))).called(self.node.clone()))
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(self.run.trim().is_empty(), "`run` is empty")
    }

    fn place(&self) -> Option<Option<&str>> {
        Some(Some(&self.node))
    }
}
