use super::*;

const POD: &str = "{kind: Pod, metadata: {name: web, labels: {a/b: c}}, spec: {tolerations: [{key: gpu}],
    containers: [{name: app, image: nginx, args: [a, b], env: [{name: MODE, value: \"fast\\n\"}]}]}}";

fn words(object: &str, selector: &str, fields: &str) -> (String, String) {
    let yaml = format!("{{says: It is right, object: {selector}, fields: {{{fields}}}}}");
    let observed = Stage::with(&[object]).judge_with(&yaml, &[]).observed;
    (check(&yaml).expected(), observed.split_once(": ").unwrap().1.to_owned())
}

fn secret(encoded: &str) -> String {
    format!("{{kind: Secret, metadata: {{name: login}}, data: {{password: {encoded}}}}}")
}

#[test]
fn paths_are_put_in_words() {
    for (field, expected, observed) in [
        ("spec.nodeName: one", "spec.nodeName one", "spec.nodeName is not set"),
        ("'$.spec.containers[*].image': x", "image of each container: x", "image of each container is nginx"),
        (r#""metadata.labels['a/b']": d"#, "the label a/b: d", "the label a/b is c"),
        (
            "'spec.containers[0].args': {includes: c}",
            "args of the first container: including c",
            "args of the first container is a, b",
        ),
        (
            r#""spec.containers[?@.name=='db'].image": x"#,
            "image of the container named db: x",
            "the container named db is not there",
        ),
    ] {
        assert_eq!(words(POD, "pod", field), (expected.to_owned(), observed.to_owned()));
    }
}

#[test]
fn what_has_no_words_falls_back_on_says() {
    assert_eq!(words(POD, "pod", "metadata.name: {matches: '^db-'}").0, "It is right");
    let (expected, observed) = words(POD, "pod", "'spec.tolerations[?!@.key]': {set: true}");
    assert_eq!((&*expected, &*observed), ("It is right", "the toleration in question is not there"));
    for test in ["not: {logs: {text: {matches: '^a'}}}", "exec: {command: [grep, '^a', /log]}"] {
        assert_eq!(check(&format!("{{says: It is right, pods: pod, {test}}}")).expected(), "It is right");
        assert!(!check(&format!("{{pods: pod, {test}}}")).says().contains('^'));
    }
}

#[test]
fn a_long_formula_falls_back_on_says() {
    let expected = |parts| {
        let all = vec!["{fields: {spec.nodeName: one}}"; parts].join(", ");
        check(&format!("{{says: It is right, object: pod, all: [{all}]}}")).expected()
    };
    assert_eq!([expected(2), expected(9)], ["spec.nodeName one and spec.nodeName one", "It is right"]);
}

#[test]
fn a_step_that_names_several_keys_is_put_in_words() {
    let field = r#""spec['containers','initContainers'][?@.name=='app']['image','args']": {set: false}"#;
    let (_, observed) = words(POD, "pod", field);
    assert!(observed.starts_with("image or args of the container or initContainer named app is "), "{observed}");
}

#[test]
fn white_space_that_spoils_a_value_is_named() {
    let (_, observed) = words(POD, "pod", "'spec.containers[0].env[0].value': fast");
    assert!(observed.ends_with("is fast, but ends with a newline"), "{observed}");
    let output = [Reading::Output { code: 0, text: "fox ".to_owned() }];
    let exec = |trim| format!("{{pods: deployment/hog, exec: {{command: [cat, a], output: fox, trim: {trim}}}}}");
    assert_eq!(Stage::of(FIXED).judge_with(&exec(true), &output).state, State::Pass);
    assert!(Stage::of(FIXED).judge_with(&exec(false), &output).observed.ends_with("\"fox\", which ends with a space"));
}

#[test]
fn a_secret_is_compared_and_described_decoded_however_the_lab_writes_it() {
    for (field, expected, name) in [
        ("stringData.password: fox", "the key password: fox", "the key password"),
        ("data.password: Zm94", "data.password fox", "data.password"),
    ] {
        for (held, state, observed) in [
            ("Zm94", State::Pass, "fox"),
            ("Zm94Cg==", State::Fail, "fox, but ends with a newline"),
            ("Wm05NA==", State::Fail, "encoded in base64 twice"),
            ("aHVudGVyMg==", State::Fail, "another value"),
        ] {
            assert_eq!(words(&secret(held), "secret", field), (expected.to_owned(), format!("{name} is {observed}")));
            assert_eq!(Stage::with(&[&secret(held)]).state(&format!("{{object: secret, fields: {{{field}}}}}")), state);
        }
    }
    assert_eq!(check("{object: secrets, all: [{fields: {data.a: Zm94}}]}").expected(), "data.a fox");
}

#[test]
fn what_a_learner_put_in_a_secret_is_never_shown() {
    let mut stage = Stage::with(&[&secret("aHVudGVyMg==")]);
    stage.baseline.insert("secret/login".to_owned(), Stage::with(&[&secret("Zm94")]).objects);
    for path in ["data", "stringData", "data.*", "stringData.password", "$..password", "$.*"] {
        for test in [
            format!("object: secret, fields: {{'{path}': {{set: true}}}}"),
            format!("object: secret, fields: {{'{path}': {{contains: fox}}}}"),
            format!("unchanged: {{object: secret/login, fields: ['{path}']}}"),
        ] {
            let observed = stage.judge_with(&format!("{{{test}}}"), &[]).observed;
            assert!(!observed.contains("hunter2") && !observed.contains("aHVudGVyMg"), "{test}: {observed}");
        }
    }
    assert_eq!(stage.state("unchanged: {object: secret/login, fields: [stringData]}"), State::Fail);
}

#[test]
fn a_certificate_in_base64_is_not_spelled_out() {
    let request =
        "{kind: Request, metadata: {name: a}, status: {certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUM=}}";
    assert_eq!(words(request, "request", "status: {set: true}").1, "status is certificate: data in base64");
}

#[test]
fn the_parts_of_a_group_read_as_one_sentence_that_names_their_objects() {
    let original = "{says: It is the original, script: {node: one, run: 'true'}}";
    let group =
        check(&format!("all: [{{object: pvc/data, exists: true}}, {original}, {{object: pod/old, absent: true}}]"));
    assert_eq!(group.expected(), "pvc/data exists and it is the original and there is no pod/old");
}
