//! Evidence that was cut short.

use super::*;

fn cut() -> [Reading; 1] {
    [Reading::output(0, "x".repeat(2048), 2048)]
}

#[test]
fn a_text_that_was_cut_short_is_neither_passed_nor_failed() {
    for test in [
        "pods: deployment/hog, logs: {text: {contains: FATAL}}",
        "pods: deployment/hog, exec: {command: [cat, out], output: {contains: FATAL}}",
        "script: {node: one, run: cat out, output: {contains: FATAL}}",
        "file: {path: out, text: {contains: FATAL}}",
        "file: {path: out, lines: [x]}",
    ] {
        for check in [format!("{{{test}}}"), format!("{{not: {{{test}}}}}")] {
            let finding = Stage::of(FIXED).judge_with(&check, &cut());
            assert!(
                finding.state == State::Unknown && finding.observed.contains("longer than the 2 KiB"),
                "{check}: {finding:?}"
            );
        }
    }
}

#[test]
fn a_check_that_compares_no_text_is_judged_however_long_that_is() {
    for test in
        ["pods: deployment/hog, exec: {command: [cat, out]}", "script: {node: one, run: cat out}", "file: {path: out}"]
    {
        assert_eq!(Stage::of(FIXED).judge_with(&format!("{{{test}}}"), &cut()).state, State::Pass, "{test}");
    }
}

#[test]
fn the_evidence_of_a_long_file_is_the_line_that_is_wrong() {
    let lines = Vec::from_iter((0..40).map(|number| format!("line-{number}")));
    let held = [Reading::File(Some(lines.join("\n").replace("line-33", "stray")))];
    for order in ["false", "true"] {
        let check = format!("file: {{path: out, lines: {lines:?}, anyOrder: {order}}}");
        let finding = Stage::of("[]").judge_with(&check, &held);
        assert_eq!(finding.observed, "out: it holds 40 lines, and this one is wrong: \"stray\"");
    }
}
