//! Checks of a handed-in manifest.

use super::*;

const YAML: &str =
    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: shop}\nspec: {replicas: 3}\n";
const JSON: &str = r#"{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"}, "spec": {"replicas": 3}}"#;
const THREE: &str = "object: deploy/web, fields: {spec.replicas: 3}";

fn judge(keys: &str, text: &str) -> Finding {
    // The cluster has a Deployment too, which must not count.
    Stage::of(FIXED).judge_with(&format!("{{manifest: out.yaml, {keys}}}"), &[Reading::File(Some(text.to_owned()))])
}

#[test]
fn every_spelling_that_kubectl_takes_gets_the_same_verdict() {
    let windows = format!("\u{feff}---\n# Source\n---\n{YAML}---\n").replace('\n', "\r\n");
    let list = format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{JSON}]}}"#);
    for text in [YAML, JSON, &windows, &list, &format!("{JSON}\n{}", JSON.replace("web", "db"))] {
        assert_eq!(judge(THREE, text).state, State::Pass, "{text}");
        assert_eq!(judge(THREE, &text.replace('3', "30")).state, State::Fail, "{text}");
    }
}

#[test]
fn a_file_with_the_right_words_that_is_no_manifest_fails_every_check() {
    for (text, why) in [
        (format!("NAME: web\nMANIFEST:\n---\n{YAML}"), "its document 1 lacks an apiVersion"),
        (format!("# {JSON}"), "it holds no object"),
        (format!("{YAML}  : ["), "is not YAML"),
    ] {
        for keys in [THREE, "object: services, absent: true", "not: {object: deploy/web, fields: {spec.replicas: 1}}"] {
            let finding = judge(keys, &text);
            assert!(finding.state == State::Missing && finding.observed.contains(why), "{finding:?}");
        }
    }
}

#[test]
fn only_the_files_objects_are_selected_and_by_the_namespace_that_they_name() {
    let state = |selector: &str| judge(&format!("object: {selector}, exists: true"), YAML).state;
    let states = ["deployment/web -n shop", "deployment/web -n other", "deployment/hog"].map(state);
    assert_eq!(states, [State::Pass, State::Missing, State::Missing]);
    assert_eq!(
        judge("object: deploy/web -n shop, exists: true", &YAML.replace(", namespace: shop", "")).state,
        State::Missing
    );
}

#[test]
fn a_manifest_is_in_the_labs_folder() {
    assert!(mistake("{manifest: ../x, object: pods, exists: true}").contains("relative path"));
    assert_eq!(check(&format!("{{manifest: out.yaml, {THREE}}}")).files(), ["out.yaml"]);
}
