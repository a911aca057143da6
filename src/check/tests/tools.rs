use super::*;
use crate::check::tool::code_of_refusal;

const RUNC: &str = r#"Internal error occurred: error executing command in container: failed to exec in container:
    OCI runtime exec failed: exec failed: unable to start container process: exec: "jq": executable file not found in $PATH"#;

fn after(test: &str, code: i32, text: &str) -> Finding {
    let reading = Reading::Output { code, text: text.to_owned() };
    Stage::of(FIXED).judge_with(&format!("{{pods: deployment/hog, {test}}}"), &[reading])
}

#[test]
fn a_missing_tool_is_unknown_and_named_however_it_is_reported() {
    for (code, text) in [
        (127, "sh: jq: not found\n"),
        (127, "/bin/sh: 1: jq: not found\n"),
        (127, "bash: line 1: jq: command not found\n"),
        (126, "sh: jq: Permission denied\n"),
        (127, "timeout: can't execute 'jq': No such file or directory\n"),
        (127, "env: ‘jq’: No such file or directory\n"),
        (127, "jq: applet not found\n"),
        (127, RUNC),
        (255, "executable file `jq` not found in $PATH: No such file or directory"),
    ] {
        let finding = after("exec: {command: [sh, -c, 'echo {} | jq .']}", code, text);
        assert_eq!(finding.state, State::Unknown, "{text}");
        assert!(finding.observed.contains("`jq`"), "{finding:?}");
    }
}

#[test]
fn a_missing_tool_does_not_pass_for_a_command_that_failed() {
    let complaint = "sh: psql: not found\n";
    for (test, code, text) in [
        ("exec: {command: [sh, -c, psql -h db], exitCode: {not: 0}}", 127, complaint),
        ("exec: {command: [sh, -c, psql 2>/dev/null], exitCode: {above: 0}}", 127, ""),
        ("not: {exec: {command: [sh, -c, psql -h db]}}", 127, complaint),
        ("exec: {command: [sh, -c, '! psql -h db']}", 0, complaint),
        ("exec: {command: [sh, -c, 'psql -l|wc -l']}", 0, "0\nsh: psql: not found\n"),
        ("not: {exec: {command: [sh, -c, 'psql -l | grep shop']}}", 1, complaint),
    ] {
        assert_eq!(after(test, code, text).state, State::Unknown, "{test}");
    }
}

#[test]
fn a_check_that_names_126_or_127_is_judged() {
    for (code, state) in [("127", State::Pass), ("{oneOf: [126, 127]}", State::Pass), ("{not: 127}", State::Fail)] {
        assert_eq!(after(&format!("exec: {{command: [jq], exitCode: {code}}}"), 127, RUNC).state, state);
    }
}

#[test]
fn a_tool_that_ran_is_judged_whatever_it_prints() {
    assert_eq!(after("exec: {command: [cat, /log]}", 0, "sh: jq: not found\n").state, State::Pass);
    assert_eq!(after("exec: {command: [cat, /log]}", 1, "cat: /log: No such file or directory\n").state, State::Fail);
    assert_eq!(after("exec: {command: [bash, -c, ': > /a']}", 1, "bash: /a: Permission denied\n").state, State::Fail);
}

#[test]
fn only_a_runtimes_refusal_to_start_a_program_becomes_an_exit_code() {
    assert_eq!(code_of_refusal(RUNC), Some(127));
    assert_eq!(code_of_refusal(r#"exec: "/bin/x": stat /bin/x: no such file or directory"#), Some(127));
    assert_eq!(code_of_refusal(r#"exec: "/etc/hosts": permission denied"#), Some(126));
    assert_eq!(code_of_refusal(r#"pods "web" not found"#), None);
}

#[test]
fn a_client_that_is_missing_or_takes_other_options_shows_no_blocked_connection() {
    let blocked = "connects: {to: deployment/hog, port: 80, works: false}";
    for (code, text) in [(127, ""), (1, "nc: invalid option -- 'e'\nusage: nc [-46]\n")] {
        let finding = after(blocked, code, text);
        assert_eq!(finding.state, State::Unknown);
        assert!(finding.observed.contains("`nc`"), "{finding:?}");
    }
    assert_eq!(after("connects: {to: deployment/hog, port: 80, path: /}", 0, "Usage: 3 GB").state, State::Pass);
}
