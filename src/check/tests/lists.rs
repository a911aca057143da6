use super::*;

const ROLE: &str = "{kind: Role, metadata: {name: sweeper}, sizes: [500m, 1Gi], rules: [
    {verbs: [get, deletecollection], resources: [pods]}, {verbs: [get, delete], resources: [secrets]}]}";

fn state(fields: &str) -> State {
    Stage::with(&[ROLE]).state(&format!("{{object: role/sweeper, fields: {{{fields}}}}}"))
}

#[test]
fn includes_wants_a_whole_item_and_not_a_part_of_one() {
    assert_eq!(state("'rules[0].verbs': {includes: delete}"), State::Fail);
    assert_eq!(state("'rules[1].verbs': {includes: delete}"), State::Pass);
    assert_eq!(state("'rules[1].verbs': {includes: [delete, get]}"), State::Pass);
    assert_eq!(state("'rules[1].verbs': {includes: [delete, list]}"), State::Fail);
    assert_eq!(state("'rules[2].verbs': {includes: get}"), State::Fail);
}

#[test]
fn includes_compares_values_and_not_spellings() {
    assert_eq!(state("sizes: {includes: [0.5, 1024Mi]}"), State::Pass);
    assert_eq!(state("sizes: {includes: 1G}"), State::Fail);
}

#[test]
fn several_lists_must_each_include_it_and_single_values_make_one_list() {
    assert_eq!(state("'rules[*].verbs': {includes: get}"), State::Pass);
    assert_eq!(state("'rules[*].verbs': {includes: delete}"), State::Fail);
    assert_eq!(state("'rules[*].verbs[*]': {includes: delete}"), State::Pass);
}

#[test]
fn the_fields_of_a_mapping_must_meet_in_one_item() {
    assert_eq!(state("rules: {includes: {verbs: [delete], resources: [secrets]}}"), State::Pass);
    assert_eq!(state("rules: {includes: {verbs: [delete], resources: [pods]}}"), State::Fail);
}

#[test]
fn includes_is_refused_where_it_could_not_fail() {
    assert!(mistake("{object: role, fields: {rules: {includes: []}}}").contains("needs a value"));
    assert!(mistake("{object: role, fields: {rules: {includes: {}}}}").contains("needs a value"));
    assert!(mistake("{pods: pod, logs: {text: {includes: ready}}}").contains("write `contains`"));
}

#[test]
fn contains_on_a_list_is_found_at_any_depth() {
    let check = check(
        "not: {object: role, fields: {'rules[0].verbs': {contains: a}, 'rules[0].verbs[0]': {contains: a},
            sizes: {contains: a}, data.args: {contains: a}, spec.args: {includes: a}}}",
    );
    assert_eq!(check.lists_searched_as_text(&[]), ["rules[0].verbs"]);
    assert_eq!(check.lists_searched_as_text(&[&Stage::with(&[ROLE]).objects[0]]), ["rules[0].verbs", "sizes"]);
}

#[test]
fn every_selector_is_listed_at_any_depth() {
    let kinds = |yaml| check(yaml).selectors().iter().map(|it| it.kind.clone()).collect::<Vec<_>>().join(" ");
    let nested = "{pods: a, connects: {to: b, port: 1}, measured: {cpuRatio: {to: c, is: 1}},
        placement: {beside: d, apartFrom: e}, any: [{not: {object: f, unchanged: {object: g, fields: [spec]}}}]}";
    assert_eq!(kinds(nested), "a b c d e f g");
    assert_eq!(kinds("{ask: Who, answerFrom: {object: h, field: spec}}"), "h");
}
