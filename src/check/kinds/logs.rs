//! `logs`: what a container printed.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, suits};
use crate::check::compare::Compare;
use crate::check::{Finding, Instance, Judged, Probe, Scene, Subject};
use crate::pod;
use crate::text::{shorten, tail};

/// The last lines of a container's log. If they take more than 1 MiB, the check is `unknown`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Logs {
    /// What it must be, such as `{contains: listening}`.
    text: Compare,
    /// How many of the last lines to read: 200 by default.
    lines: Option<u16>,
    /// Read the run before the last restart.
    #[serde(default)]
    previous: bool,
}

/// The last line that suits `wanted` as the whole log does or does not.
pub(super) fn telling_line(log: &str, wanted: Option<&Compare>) -> String {
    let passed = suits(wanted, log);
    let telling = log.lines().rev().find(|line| suits(wanted, line) == passed);
    match shorten(&telling.map_or_else(|| tail(log, 1), str::to_owned), 120) {
        line if line.is_empty() => "the log is empty".to_owned(),
        line => format!("logged \"{line}\""),
    }
}

impl Test for Logs {
    fn expected(&self, _: &str) -> String {
        format!("{}log {}", if self.previous { "previous " } else { "" }, self.text.describe())
    }

    fn comparisons(&self) -> Vec<&Compare> {
        vec![&self.text]
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_pod(|pod| {
            let container = subject.main_container(pod)?;
            let has_ended = container.terminations().next().is_some();
            let has_log =
                if self.previous { container.previous_end().is_some() } else { has_ended || container.is_running() };
            if !has_log {
                return Err(Finding::missing(if self.previous {
                    "there is no earlier run".to_owned()
                } else {
                    pod::describe(pod)
                }));
            }
            let lines = self.lines.unwrap_or(200).into();
            let (_, log) =
                scene.output(Probe::Logs { of: Instance::of(pod, &container), previous: self.previous, lines })?;
            let log = log.trim_end();
            Ok(Finding::of(self.text.accepts(Some(log)), telling_line(log, Some(&self.text))))
        })
    }
}
