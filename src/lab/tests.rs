use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::error::{Error, Result};
use crate::object::kinds;

const LAB: &str = "\
format: 1
title: A lab
domain: workloads
minutes: 1
vars:
  size: {between: [10, 90], step: 10}
  twice: '{{ size * 2 }}'
setup: [app.yaml]
steps:
  - id: fix
    text: Make it {{ twice }}Mi in {{ namespace }}.
    checks:
      - id: limit
        pods: deployment/app
        resources: {limits.memory: {atMost: '{{ twice }}Mi'}}
    solutions: [one, two]
    cheats:
      - {name: a, run: a, caughtBy: limit}
      - {name: b, run: b, caughtBy: limit}
debrief: Done.
";
const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";

fn render(lab: &str, manifest: &str, seed: u32) -> Result<Rendered> {
    let file = LabFile::parse(SourceFile::new("lab.yaml", lab))?;
    file.render(seed, &Facts::example(&[]), &|name: &str| Ok(SourceFile::new(name, manifest)))
}

fn mistake(from: &str, to: &str) -> Error {
    assert!(LAB.contains(from));
    render(&LAB.replace(from, to), MAP, 0).unwrap_err()
}

#[test]
fn a_command_to_paste_gets_its_variables_back_but_keeps_its_kinds() {
    let file =
        LabFile::parse(SourceFile::new("lab.yaml", &LAB.replace("vars:", "vars:\n  fault: deployment\n  app: shop")));
    let pasted = file.unwrap().with_variables(0, "patch deployment/shop deployment shop/a");
    assert_eq!(pasted, "patch deployment/{{ app }} {{ fault }} {{ app }}/a");
}

#[test]
fn a_control_plane_labs_needs_must_suit_one_another_and_its_checks() {
    let refusal = |needs: &str, node: &str| {
        let check = format!("    checks:\n      - {{file: {{node: {node}, path: /a}}}}\n");
        let lab = LAB.replace("setup:", &format!("needs: [{needs}]\nsetup:")).replace("    checks:\n", &check);
        render(&lab, MAP, 0).err().map(|error| error.cause).unwrap_or_default()
    };
    assert_eq!(refusal("control-plane, worker, kubernetes-1.33, helm", "node01"), "");
    for (needs, node, cause) in [
        ("", "controlplane", "needs `control-plane` or `node-shell`"),
        ("worker", "controlplane", "go with `control-plane`"),
        ("control-plane", "node01", "`node01`, which this lab's cluster does not have"),
        ("control-plane, metrics", "controlplane", "its only other needs"),
        ("control-plane, worker, unjoined-worker", "node01", "not both"),
    ] {
        assert!(refusal(needs, node).contains(cause), "{needs}: {}", refusal(needs, node));
    }
}

#[test]
fn the_parts_that_need_an_add_on_are_left_out_without_it() {
    let lab = LAB
        .replace("setup: [app.yaml]", "wants: [ingress]\nsetup: [{apply: app.yaml, onlyWith: ingress}]")
        .replace("Make it", "Now {% if podlab.has.ingress %}really {% endif %}make it")
        .replace("    solutions:", "    guards: [{onlyWith: ingress, object: pod/a, exists: true}]\n    solutions:");
    let file = LabFile::parse(SourceFile::new("lab.yaml", &lab)).unwrap();
    let parts = |facts: Facts| {
        let rendered = file.render(0, &facts, &|name: &str| Ok(SourceFile::new(name, MAP))).unwrap();
        let lab = rendered.lab().unwrap();
        (rendered.manifests.len(), lab.setup.len(), lab.steps[0].guards.len(), lab.steps[0].text.contains("really"))
    };
    assert_eq!(parts(Facts::example(&[])), (1, 1, 1, true));
    assert_eq!(parts(Facts::example(&[]).without_addons()), (0, 0, 0, false));
}

#[test]
fn only_with_must_name_a_wanted_add_on_and_leave_the_points_alone() {
    let (limit, optional) =
        ("resources: {limits.memory: {atMost: '{{ twice }}Mi'}}", "{onlyWith: storage, ready: true}");
    for (to, cause) in [
        (format!("all: [{{ready: true}}, {optional}]"), "which `wants` must list"),
        (format!("all: [{optional}]"), "beside one that has none"),
        (format!("any: [{{ready: true}}, {optional}]"), "an item of `all`"),
        (format!("{limit}\n        onlyWith: storage"), "the same points on every cluster"),
        ("not: {ready: true, lag: 5s}".to_owned(), "not inside it"),
    ] {
        let error = mistake(limit, &to);
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_claim_keeps_having_no_class_only_beside_a_volume_that_has_none() {
    let class_beside = |volume: &str| {
        let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {volumeMode: Block} }";
        let manifest =
            format!("{claim}\n---\n{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: a}}, spec: {volume} }}");
        render(LAB, &manifest, 0).unwrap().manifests["app.yaml"][0]["spec"]["storageClassName"].clone()
    };
    assert_eq!(["{}", "{storageClassName: slow}"].map(class_beside), [json!(""), json!(null)]);
}

#[test]
fn a_mistake_is_reported_with_its_file_line_and_cause() {
    for (from, to, start) in [
        ("resources:", "resorces:", "lab.yaml:15:9: unknown key `resorces`"),
        ("'{{ twice }}Mi'", "256MB", "lab.yaml:15:37: `256MB` is not a quantity"),
        ("{{ namespace }}", "{{ nmespace }}", "lab.yaml:11:5: template:"),
        ("run: b, caughtBy: limit", "run: b, caughtBy: other", "lab.yaml:19:27: no check or guard"),
        ("run: b, caughtBy: limit", "run: b, caughtBy: [limit, other]", "lab.yaml:19:27: no check or guard"),
        ("run: b, caughtBy: limit", "run: b, caughtBy: []", "lab.yaml:19:27: name at least one check"),
        ("run: b,", "run: b, costs: 2,", "lab.yaml:19:27: a cheat costs from 1 point"),
        ("debrief: Done.\n", "", "lab.yaml:1:1: the key `debrief` is missing"),
        ("minutes: 1", "minutes: 1\nminutes: 2", "lab.yaml:5:1: duplicate"),
        ("{{ namespace }}", "{{\u{a0}namespace }}", "lab.yaml:11:5: template: a no-break space"),
        ("title: A lab", "title:", "lab.yaml:2:1: this key has no value"),
        ("format: 1", "format: 2", "lab.yaml:1:1: this lab has format 2"),
        ("[10, 90]", "[90, 10]", "lab.yaml:6:3: `between` needs"),
        ("        pods:", "\tpods:", "lab.yaml:13:13: while scanning a plain scalar, found a tab"),
    ] {
        let cause = mistake(from, to).cause;
        assert!(cause.starts_with(start), "{cause}");
    }
    assert!(mistake("title: ", "title:\u{a0}").hints[0].starts_with("line 2 has a no-break space"));
    assert!(mistake("format: 1", "```yaml\nformat: 1").hints[0].contains("Markdown fence"));
    assert_eq!(mistake("resources:", "resorces:").hints[0], "did you mean `resources`?");
}

#[test]
fn lint_wants_two_solutions_and_two_cheats() {
    let thin = LAB.replace("[one, two]", "[one]").replace("      - {name: b, run: b, caughtBy: limit}\n", "");
    let file = LabFile::parse(SourceFile::new("lab.yaml", &thin)).unwrap();
    let causes: Vec<String> = lint(&file, &|name: &str| Ok(SourceFile::new(name, MAP)), &|_| false)
        .problems
        .into_iter()
        .map(|error| error.cause)
        .collect();
    assert_eq!(
        causes,
        [
            "lab.yaml:16:5: a hands-on step needs at least two solutions",
            "lab.yaml:17:5: a hands-on step needs at least two cheats"
        ]
    );
}

#[test]
fn lint_warns_of_each_check_and_guard_that_no_cheat_names_and_of_no_question() {
    let more = "      - {id: up, says: Up, pods: deployment/app, ready: true}\n      - {ask: Why, answer: So}\n    \
                guards: [{says: Kept, object: configmap/a, exists: true}]\n    solutions:";
    let warnings = |caught_by: &str| {
        let lab =
            LAB.replace("    solutions:", more).replace("b, caughtBy: limit", &format!("b, caughtBy: {caught_by}"));
        let file = LabFile::parse(SourceFile::new("lab.yaml", &lab)).unwrap();
        let linted = lint(&file, &|name: &str| Ok(SourceFile::new(name, MAP)), &|_| false);
        assert!(linted.problems.is_empty(), "{:?}", linted.problems);
        linted.warnings.into_iter().map(|warning| warning.cause).collect::<Vec<_>>()
    };
    assert_eq!(warnings("limit"), ["lab.yaml:16:9: no cheat names \"Up\"", "lab.yaml:18:14: no cheat names \"Kept\""]);
    assert_eq!(warnings("[up, Kept]"), [""; 0]);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_lab() {
    let as_json = |lab: &str, manifest: &str| json!(render(lab, manifest, 0).unwrap());
    let windows = |text: &str| format!("\u{feff}---\n{text}\n---\n").replace('\n', "\r\n");
    assert_eq!(as_json(&windows(LAB), &windows(MAP)), as_json(LAB, MAP));
}

#[test]
fn a_manifest_means_what_it_means_to_kubectl() {
    let manifest = "---\n# nothing\n---\napiVersion: v1\nkind: Thing\nmetadata: {name: a}\nbase: &base {mode: 0644, flag: yes}\nspec: {<<: *base, word: 'yes', flag2: Off}\n";
    let objects = &render(LAB, manifest, 0).unwrap().manifests["app.yaml"];
    assert_eq!(
        objects.iter().map(|object| &object["spec"]).collect::<Vec<_>>(),
        [&json!({"mode": 420, "flag": true, "word": "yes", "flag2": false})]
    );
}

#[test]
fn a_bad_quantity_in_a_manifest_is_found_on_its_line() {
    let manifest = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - resources: {limits: {memory: 1GB}}\n";
    assert!(render(LAB, manifest, 0).unwrap_err().cause.starts_with("app.yaml:6:36: `1GB` is not a quantity"));
}

#[test]
fn one_seed_always_gives_the_same_lab() {
    let text = |seed| render(LAB, MAP, seed).unwrap().lab().unwrap().steps[0].text.clone();
    // Stored attempts and instructors' notes rely on these very numbers.
    assert_eq!([1, 2, 3].map(text), [140, 180, 160].map(|size| format!("Make it {size}Mi in podlab-example.")));
}

#[test]
fn bombs_and_runaways_are_refused() {
    let laughs: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let wide = format!("a: &a [{}]\nb: [{}]", "x,".repeat(20_000), "*a,".repeat(20_000));
    let loops = "{% for a in range(end=1000) %}".repeat(3);
    for manifest in [
        format!("a0: &a0 x\n{laughs}"),
        wide,
        "[".repeat(100_000),
        format!("{loops}xxxxxxxx{}", "{% endfor %}".repeat(3)),
        "{{ range(end=1000000000) }}".to_owned(),
        format!("{{% set a = 'x' %}}{}", "{% set a = a ~ a %}".repeat(40)),
        "{{ get_env(name='HOME') }}".to_owned(),
        "{% include '/etc/passwd' %}".to_owned(),
    ] {
        let error =
            render(LAB, &format!("apiVersion: v1\nkind: Thing\nmetadata: {{name: a}}\nz:\n  y: 1\n{manifest}"), 0)
                .unwrap_err();
        assert!(error.cause.starts_with("app.yaml:") && !error.cause.contains("every object needs"), "{error}");
    }
}

#[test]
fn each_of_thousands_of_variables_sees_the_one_before() {
    let chain: String = (1..=3000).map(|n| format!("  v{n}: '{{{{ v{} + 1 }}}}'\n", n - 1)).collect();
    let lab = LAB.replace("vars:\n", &format!("vars:\n  v0: 0\n{chain}")).replace("Done.", "'{{ v3000 }}'");
    assert_eq!(render(&lab, MAP, 0).unwrap().lab().unwrap().debrief, "3000");
}

#[test]
fn a_manifest_that_reaches_outside_the_namespace_makes_its_lab_cluster_wide() {
    for (api_version, kind, namespace, is_outside) in [
        ("v1", "ConfigMap", "", false),
        ("v1", "ConfigMap", ", namespace: {{ namespace }} ", false),
        ("example.com/v1", "Node", "", false),
        ("v1", "ConfigMap", ", namespace: default", true),
        ("example.com/v1", "Widget", ", namespace: shop", true),
        ("v1", "Namespace", "", true),
        ("v1", "PersistentVolume", ", namespace: {{ namespace }} ", true),
        ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "", true),
    ] {
        let object = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a{namespace}}} }}");
        for manifest in [format!("{MAP}\n---\n{object}"), format!("{{kind: List, items: [{object}]}}")] {
            let lab = render(LAB, &manifest, 0).unwrap().lab().unwrap();
            assert_eq!((lab.needs == [Need::ClusterWide], lab.runs_alone()), (is_outside, is_outside), "{manifest}");
        }
    }
}

#[test]
fn a_lab_defines_the_kinds_of_its_manifests_files_scripts_and_learner() {
    let definition = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, \
        spec: {group: example.com, names: {kind: Policy, plural: policies, shortNames: [pol]}} }";
    let with = |keys: &str| LAB.replace("setup: [app.yaml]", keys);
    for (lab, manifest) in [
        (LAB.to_owned(), definition),
        (with(&format!("files: {{crd.yaml: '{definition}'}}")), MAP),
        (with(&format!("setup: [{{run: 'echo {definition} | kubectl apply -f -'}}]")), MAP),
        (LAB.replace("[one, two]", &format!("[one, '{definition}']")), MAP),
        (with("needs: [cluster-wide]\nlearner: {creates: [crd/policies.example.com]}"), MAP),
        (with("setup: [{run: 'kubectl apply -f https://example.com/all.yaml'}]"), MAP),
    ] {
        let rendered = render(&lab, manifest, 0).unwrap();
        let kinds = CustomKinds::of(&rendered, &rendered.lab().unwrap());
        let written = ["Policy", "policies", "policies.example.com", "policy.example.com", "pdo"];
        assert_eq!(written.map(|kind| kinds.defines(kind)), [true, true, true, true, false], "{lab}");
    }
    let plain = render(&LAB.replace("[one, two]", "[one, kubectl get policy]"), MAP, 0).unwrap();
    assert!(!CustomKinds::of(&plain, &plain.lab().unwrap()).defines("policy"));
}

#[test]
fn a_built_in_kind_is_known_by_each_name_and_a_slip_finds_it() {
    for written in ["po", "endpoints", "networkpolicies", "ingresses.networking.k8s.io", "deploy.apps", "crds"] {
        assert!(kinds::built_in(written).is_some(), "{written}");
    }
    for (slip, meant) in [("pdo", "pod"), ("deploymnet", "deployment"), ("scv", "svc"), ("job.apps", "job")] {
        assert!(kinds::built_in(slip).is_none());
        assert_eq!(kinds::meant(slip, &[]).as_deref(), Some(meant));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_lab_is_read_or_refused_with_a_place(at in 0..LAB.len(), cut in 0usize..12, junk in "[ -~\n\té]{0,4}") {
        let damaged = format!("{}{junk}{}", &LAB[..at], &LAB[(at + cut).min(LAB.len())..]);
        if let Err(error) = render(&damaged, MAP, 0) {
            prop_assert!(regex::Regex::new(r"^lab\.yaml:\d+:\d+: \S").unwrap().is_match(&error.cause), "{}", error);
        }
    }

    #[test]
    fn a_drawn_number_stays_in_its_range_and_on_its_step(seed: u32) {
        let variable: variables::Variable = serde_json::from_value(json!({"between": [-20, 25], "step": 10})).unwrap();
        prop_assert!([-20, -10, 0, 10, 20].contains(&variable.draw(seed, "n").unwrap().as_i64().unwrap()));
    }
}
