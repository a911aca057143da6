//! Parts of a check that count only once another check passes.

use super::*;
use crate::lab::Step;

fn step(second: &str) -> Result<Step, String> {
    let yaml = format!("{{id: s, text: t, checks: [{{id: first, object: configmap/a, exists: true}}, {second}]}}");
    serde_json::from_value(serde_saphyr::from_str(&yaml).unwrap()).map_err(|error| error.to_string())
}

const GATED: &str = "{all: [{object: configmap/b, exists: true}, {once: [first], object: configmap/c, exists: true}]}";

#[test]
fn a_part_is_passed_over_while_the_check_that_it_awaits_fails_and_the_rest_still_counts() {
    let check = step(GATED).unwrap().checks.remove(1);
    for (names, passes) in [("", false), ("b", true), ("ab", false), ("abc", true), ("ac", false)] {
        let maps = Vec::from_iter(names.chars().map(|name| format!("{{kind: ConfigMap, metadata: {{name: {name}}}}}")));
        let finding = Stage::with(&Vec::from_iter(maps.iter().map(String::as_str))).judge_check(&check, &[]);
        assert_eq!(finding.state == State::Pass, passes, "{names}: {finding:?}");
    }
}

#[test]
fn a_fail_that_may_not_count_is_unknown() {
    let gated = GATED.replace("configmap/b", "secret/b").replace("configmap/c", "secret/c");
    let mut stage = Stage::with(&["{kind: Secret, metadata: {name: b}}"]);
    let source = Source { kind: "configmap".to_owned(), namespace: NAMESPACE.to_owned() };
    stage.world.listings.insert(source, Err("forbidden".to_owned()));
    assert_eq!(stage.judge_check(&step(&gated).unwrap().checks[1], &[]).state, State::Unknown);
}

#[test]
fn once_is_refused_where_doing_nothing_would_earn_points() {
    let part = "{once: [first], object: pods, exists: true}";
    for check in
        [part.to_owned(), format!("{{all: [{part}]}}"), format!("{{any: [{GATED}]}}"), format!("{{not: {part}}}")]
    {
        assert!(mistake(&check).contains("beside one that always counts"), "{check}");
    }
    assert!(step(&GATED.replace("first", "later")).unwrap_err().contains("no earlier check"));
}
