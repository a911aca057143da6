//! The checks of the labs that podlab ships.

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::json;

use super::*;
use crate::catalog::Catalog;
use crate::check::encoded::decode;
use crate::lab::{Facts, Step};

fn assert_plain(code: &Regex, text: &str, place: &str) {
    let is_base64 = |word: &str| word.len() >= 12 && decode(word).is_some_and(|text| !text.contains(char::is_control));
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
    assert!(!code.is_match(text) && !words.any(is_base64), "{place}: {text}");
}

/// An object for each selector, so that every field is looked for and found missing.
fn bare_objects(check: &Check) -> Vec<Object> {
    let bare = |it: &Selector| {
        let (name, namespace) = (it.name.as_deref().unwrap_or("any"), it.namespace.as_deref().unwrap_or(NAMESPACE));
        let kind = if it.kind == "pod" { "Pod" } else { it.kind.split('.').next().unwrap() };
        Object(json!({"kind": kind, "metadata": {"name": name, "namespace": namespace}}))
    };
    check.selectors().into_iter().map(bare).collect()
}

#[test]
fn no_check_of_a_shipped_lab_shows_jsonpath_a_regular_expression_or_base64() {
    let code = Regex::new(r#"\[[?*'"\d]|@\.|\$\.|\.\*|\\[sdbAz.]|\(\?|[(/]\^|\$[/)]|\[a-z|matching /"#).unwrap();
    let labs = Catalog::open(None).unwrap().course().unwrap();
    assert!(labs.len() >= 68);
    for listed in labs {
        let facts = Facts { namespace: NAMESPACE.to_owned(), ..Facts::example(&listed.file.header.needs) };
        let rendered = listed.render(1, &facts).unwrap();
        let made: Vec<String> = rendered.manifests.values().flatten().map(|object| object.0.to_string()).collect();
        let set_up = Stage::with(&made.iter().map(String::as_str).collect::<Vec<_>>()).objects;
        let lab = rendered.lab().unwrap();
        for (_, check) in lab.steps.iter().flat_map(Step::graded).filter(|(_, check)| !check.is_question()) {
            let bare = bare_objects(check);
            let mut texts = vec![check.says(), check.expected()];
            for (before, now) in [(&bare, &set_up), (&set_up, &bare)] {
                let named = |it: &Selector| before.iter().filter(|object| it.accepts(object)).cloned().collect();
                let baseline = check.baselines().into_iter().map(|it| (it.to_string(), named(it))).collect();
                let mut stage = Stage { objects: now.clone(), baseline, ..Stage::of("[]") };
                texts.push(stage.judge_check(check, &[]).observed);
            }
            texts.iter().for_each(|text| assert_plain(&code, text, listed.id()));
        }
    }
}

/// The verdicts on the Secret and on the file of `cka-config-and-secret`, with this text in each.
fn secret_and_file(in_secret: &str, in_file: &str, mounted: &str) -> [Finding; 2] {
    let lab = Catalog::open(None).unwrap().find("cka-config-and-secret").unwrap().example(1).unwrap();
    let called = |id| lab.steps[0].checks.iter().find(|check| check.is_called(id)).unwrap();
    let login = called("secret").selectors()[0].name.clone().unwrap();
    let app = login.trim_end_matches("-login");
    let password = called("secret").expected().rsplit(' ').next().unwrap().to_owned();
    let mut stage = Stage::of(FIXED).edit("Deployment", |it| it["metadata"]["name"] = json!(app)).edit("Pod", |pod| {
        pod["spec"]["volumes"] = json!([
            {"name": "copy", "configMap": {"name": "copy"}},
            {"name": "login", "secret": {"secretName": login}},
            {"name": "projected", "projected": {"sources": [{"secret": {"name": login}}]}},
        ]);
        pod["spec"]["containers"][0]["volumeMounts"] = json!([{"name": mounted, "mountPath": format!("/etc/{app}")}]);
    });
    let data = json!({"password": BASE64_STANDARD.encode(in_secret.replace("PASSWORD", &password))});
    stage.objects.push(Object(json!({"kind": "Secret", "metadata": {"name": login}, "data": data})));
    let file = [Reading::Output { code: 0, text: in_file.replace("PASSWORD", &password) }];
    ["secret", "file"].map(|id| stage.judge_check(called(id), &file))
}

#[test]
fn a_password_that_ends_with_a_newline_is_called_so_and_costs_its_points_once() {
    let [secret, file] = secret_and_file("PASSWORD\n", "PASSWORD\n", "login");
    assert_eq!([secret.state, file.state], [State::Fail, State::Pass]);
    assert!(secret.observed.ends_with("but ends with a newline"), "{secret:?}");
    let [secret, file] = secret_and_file("PASSWORD", "PASSWORD\n", "login");
    assert_eq!([secret.state, file.state], [State::Pass, State::Fail]);
    assert!(file.observed.contains("ends with a newline"), "{file:?}");
}

#[test]
fn the_password_must_be_mounted_from_the_secret_itself() {
    let file = |volume| secret_and_file("PASSWORD", "PASSWORD", volume)[1].state;
    assert_eq!(["login", "projected", "copy"].map(file), [State::Pass, State::Pass, State::Fail]);
}
