//! `exec`: a command's result inside a container.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, clause, refuse_if, suits, yes};
use crate::check::compare::Compare;
use crate::check::subject::running;
use crate::check::tool::{CANNOT_RUN, NOT_FOUND, require_tools};
use crate::check::{Finding, Judged, Probe, Scalar, Scene, Subject};
use crate::text::{joined, shorten};

/// A command that is run again and again while the step is graded, so it must change nothing. It has 20 s.
/// If a program that it runs is missing, the check is `unknown`, unless `exitCode` names 126 or 127. Within a pipeline
/// only the shell's complaint shows that, so do not discard standard error.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Exec {
    /// The program and its arguments. There is no shell unless you name one.
    command: Vec<Scalar>,
    /// Its exit code: 0 by default.
    exit_code: Option<Compare>,
    /// What it prints, without the white space around it. Past 256 KiB, the check is `unknown`.
    output: Option<Compare>,
    /// `false` keeps the white space around the output, so that a file's last newline counts.
    #[serde(default = "yes")]
    trim: bool,
}

impl Exec {
    /// The command as a learner may read it, or `None` if it may hold a regular expression or a JSONPath.
    fn shown_command(&self) -> Option<String> {
        Some(joined(&self.command, " ")).filter(|command| !command.contains(['\\', '^', '[', '*', '{', '|']))
    }

    fn expects_a_missing_tool(&self) -> bool {
        self.exit_code.iter().any(|wanted| [CANNOT_RUN, NOT_FOUND].iter().any(|code| wanted.names(&code.to_string())))
    }
}

impl Test for Exec {
    fn expected(&self, _: &str) -> String {
        let code = self.exit_code.as_ref().map_or("0".to_owned(), |code| code.describe());
        let command = self.shown_command().map_or("a command".to_owned(), |it| format!("`{}`", shorten(&it, 60)));
        format!("{command} exits {code}{}", clause("output", self.output.as_ref()))
    }

    fn is_worded(&self, _: &str) -> bool {
        self.shown_command().is_some()
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.exit_code.iter().chain(&self.output).collect()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_pod(|pod| {
            let command: Vec<String> = self.command.iter().map(Scalar::to_string).collect();
            let (code, text) = scene.output_if(
                self.output.is_some(),
                Probe::Exec(running(pod, &subject.main_container(pod)?)?, command.clone()),
            )?;
            if !self.expects_a_missing_tool() {
                require_tools("the container", &command, code, text)?;
            }
            let text = if self.trim { text.trim() } else { text };
            let passed = self.exit_code.as_ref().map_or(code == 0, |wanted| wanted.accepts_count(code))
                && suits(self.output.as_ref(), text);
            let space = self.output.as_ref().and_then(|wanted| wanted.fault_of_space(text));
            let space = space.map(|space| format!(", which {space}")).unwrap_or_default();
            Ok(Finding::of(passed, format!("exit {code}, output \"{}\"{space}", shorten(text, 120))))
        })
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(self.command.is_empty(), "`command` is empty")
    }
}
