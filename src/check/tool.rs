//! Tells a command whose program is missing from one that ran and failed.

use std::sync::LazyLock;

use regex::Regex;

use super::finding::{Finding, Judged};

/// What a shell exits with for a program that it cannot run, and for one that it cannot find.
pub const CANNOT_RUN: i32 = 126;
pub const NOT_FOUND: i32 = 127;

/// How shells, wrappers such as `env` and `timeout`, busybox and container runtimes name the program.
static COMPLAINT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let forms = [
        r"(?m)\b(?:a|ba|da|k)?sh: (?:(?:line )?\d+: |exec: |eval: )*([^\s:]+): (?:(?:command )?not found|Permission denied)$",
        r"\b(?:can't execute|failed to run command|command not found:) ['‘]?([^\s'’:]+)",
        r"\b(?:env|xargs): ['‘]?([^\s'’:]+)['’]?: No such file",
        r"(\S+): applet not found",
        r#"exec: \\?"([^"\\]+)\\?": "#,
        r"executable file `([^`]+)` not found",
    ];
    Regex::new(&forms.join("|")).ok()
});

fn complained_of(text: &str) -> impl Iterator<Item = &str> {
    let complaints = COMPLAINT.iter().flat_map(move |complaint| complaint.captures_iter(text));
    complaints.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()))
}

/// The exit code that a shell would have given, where `message` is a runtime's refusal to start a program.
pub fn code_of_refusal(message: &str) -> Option<i32> {
    let is_absent = ["not found", "no such file"].iter().any(|words| message.to_lowercase().contains(words));
    complained_of(message).next().map(|_| if is_absent { NOT_FOUND } else { CANNOT_RUN })
}

/// A pipeline or a `!` hides the exit code, so a complaint about a word of the command counts whatever the code.
pub fn require_tools(place: &str, command: &[String], code: i32, output: &str) -> Judged<()> {
    let words = || command.iter().flat_map(|part| part.split(|c: char| c.is_whitespace() || "|&;()`'\"".contains(c)));
    let did_not_start = matches!(code, CANNOT_RUN | NOT_FOUND);
    // bash words a file that it may not read as it does a program that it may not run.
    let output = output.lines().filter(|line| did_not_start || !line.ends_with("Permission denied"));
    let named = output.flat_map(complained_of).find(|tool| did_not_start || words().any(|word| word == *tool));
    let tool = match (named, command) {
        (Some(tool), _) => format!("`{tool}`"),
        _ if !did_not_start => return Ok(()),
        (None, [program, rest @ ..]) if !rest.iter().any(|word| word == "-c") => format!("`{program}`"),
        _ => "a program".to_owned(),
    };
    let fault = if code == CANNOT_RUN { "cannot run" } else { "lacks" };
    Err(Finding::unknown(format!("{place} {fault} {tool}, which this check needs")))
}
