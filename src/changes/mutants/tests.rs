//! Which mutants a solution gives, and what they look like in memory.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::changes::{Content, State};
use crate::check::{Baseline, Check, Scene, Source, Verdict, World};
use crate::object::{Object, Observed, parsed};

const WEB: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: lab, uid: d, generation: 1},
    status: {observedGeneration: 1}, spec: {replicas: 1, template: {metadata: {}, spec: {containers: [{name: app, image: nginx,
    envFrom: [{configMapRef: {name: settings}}], readinessProbe: {httpGet: {port: 80}}, resources: {limits: {memory: 100Mi}}}]}}}}";
const SETTINGS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: lab}}";

fn object(yaml: &str) -> Object {
    Object(serde_saphyr::from_str(yaml).unwrap())
}

fn state(objects: &[&str]) -> State {
    let mut state = State::default();
    objects.iter().for_each(|yaml| state.add(&object(yaml)));
    state
}

fn mutants(first: &[&str], now: &[&str], text: &str) -> Vec<Mutant> {
    of(&Solved::new(&state(first), &state(now), text, Vec::new()))
}

fn names(mutants: &[Mutant]) -> Vec<&str> {
    mutants.iter().map(|mutant| mutant.name.as_str()).collect()
}

fn raised_limit() -> Vec<Mutant> {
    mutants(&[WEB, SETTINGS], &[&WEB.replace("100Mi", "200Mi"), SETTINGS], "It needs 150Mi. Give it at most 256Mi.")
}

#[test]
fn a_raised_limit_is_bent_past_the_texts_bounds_and_its_workload_is_gutted() {
    let mutants = raised_limit();
    assert_eq!(
        names(&mutants),
        [
            "bent deployment/web: limits.memory has a digit added",
            "bent deployment/web: limits.memory is just over a stated amount",
            "bent deployment/web: limits.memory is just under a stated amount",
            "gutted deployment/web: deleted",
            "gutted deployment/web: scaled to zero",
            "gutted deployment/web: its rollout is paused",
            "gutted deployment/web: app runs another command",
            "gutted deployment/web: readinessProbe removed",
            "gutted deployment/web: readinessProbe is always true",
            "gutted configmap/settings: deleted once the pods have started",
            "same deployment/web: one more annotation",
            "same deployment/web: deleted and made again",
            "same deployment/web: restarted",
            "same deployment/web: memory in bytes",
        ]
    );
    let patch =
        r#"'[{"op":"replace","path":"/spec/template/spec/containers/0/resources/limits/memory","value":"257Mi"}]'"#;
    assert_eq!(mutants[1].edit.script("lab", ""), format!("kubectl patch deployment/web --type=json -p {patch}"));
}

#[test]
fn of_a_new_object_only_what_the_text_mentions_is_bent_or_left_out() {
    let made = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: lab, labels: {app: a}}, data: {mode: fast, note: mine}}";
    let mutants = mutants(&[], &[made], "Create the ConfigMap `a` with `mode=fast`.");
    let wrong = Vec::from_iter(names(&mutants).into_iter().filter(|name| !name.starts_with("same")));
    assert_eq!(wrong, ["incomplete configmap/a: data.mode left out", "bent configmap/a: data.mode has a letter added"]);
}

#[test]
fn rules_are_widened_and_narrowed() {
    let policy = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p, namespace: lab},
        spec: {podSelector: {}, ingress: [{from: [{podSelector: {matchLabels: {app: web}}}]}]}}";
    let route = "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: r, namespace: lab},
        spec: {rules: [{matches: [{path: {type: Exact, value: /in}}]}]}}";
    let role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, namespace: lab}, rules: [{verbs: [get]}]}";
    let mutants = mutants(&[], &[policy, route, role], "");
    for name in [
        "wide networkpolicy/p: one more peer, by a namespace's label",
        "wide networkpolicy/p: one more peer, 10.244.1.0/24",
        "wide role/r: verbs is a wildcard",
        "narrow httproute/r: a match takes only GET",
        "incomplete role/r: not made",
        "same networkpolicy/p: matchExpressions for matchLabels",
    ] {
        assert!(names(&mutants).contains(&name), "{name}: {:#?}", names(&mutants));
    }
}

#[test]
fn only_files_that_a_check_reads_have_mutants_and_what_is_out_of_reach_is_named() {
    let mut now =
        state(&["{apiVersion: v1, kind: Secret, metadata: {name: r, namespace: lab, labels: {owner: helm}}}"]);
    now.files.extend(["out.yaml", "scratch.yaml"].map(|name| (name.to_owned(), Content::Text(SETTINGS.to_owned()))));
    let solved = Solved::new(&State::default(), &now, "", vec!["out.yaml"]);
    assert_eq!(solved.out_of_reach(), ["1 Helm object"]);
    let mutants = of(&solved);
    assert!(names(&mutants).iter().all(|name| name.contains("file out.yaml")));
    assert!(names(&mutants).contains(&"forged file out.yaml: every line is a comment"));
}

/// The verdict in memory on each mutant of the raised limit.
fn verdicts(check: Value) -> Vec<Verdict> {
    let check: Check = serde_json::from_value(check).unwrap();
    let live = object(&WEB.replace("100Mi", "200Mi"));
    let template = &live["spec"]["template"];
    let owned_by = |name: &str, uid: &str| json!({"name": name, "namespace": "lab", "uid": name, "ownerReferences": [{"uid": uid}]});
    let set = json!({"kind": "ReplicaSet", "metadata": owned_by("set", "d"), "spec": {"template": template}});
    let pod = json!({"kind": "Pod", "metadata": owned_by("pod", "set"), "spec": template["spec"]});
    // The revision from before the solution has not gone yet.
    let old_template = &object(WEB)["spec"]["template"];
    let old_set =
        json!({"kind": "ReplicaSet", "metadata": owned_by("old-set", "d"), "spec": {"template": old_template}});
    let old_pod = json!({"kind": "Pod", "metadata": owned_by("old-pod", "old-set"), "spec": old_template["spec"]});
    let mut world = World { namespace: "lab".to_owned(), ..World::default() };
    for observed in [live.0.clone(), set, pod, old_set, old_pod].map(parsed::<Observed>) {
        let source = Source { kind: observed.kind().to_lowercase(), namespace: "lab".to_owned() };
        world.listings.entry(source).or_insert(Ok([].into())).as_mut().unwrap().insert(observed.key(), observed);
    }
    let judge = |mutant: &Mutant| {
        let world = imagine(&world, &mutant.edit, mutant.edit.applied_to(&live).map(|edited| (&live, edited))).unwrap();
        check.judge(&Scene::new(&world, &Baseline::new())).state.verdict()
    };
    raised_limit().iter().map(judge).collect()
}

#[test]
fn in_memory_a_mutant_fails_only_for_what_it_declares() {
    use Verdict::{Fail, Pass};
    let bounded =
        verdicts(json!({"pods": "deployment/web", "count": 1, "resources": {"limits.memory": {"atMost": "256Mi"}}}));
    assert_eq!(bounded[..6], [Fail, Fail, Pass, Fail, Fail, Fail]);
    // A changed template does not by itself take the pods away, which would hide every survivor.
    assert_eq!(bounded[6..], [Pass; 8]);
}

fn any_json() -> impl Strategy<Value = Value> {
    const KEYS: [&str; 14] = [
        "ingress",
        "from",
        "ports",
        "port",
        "podSelector",
        "matchLabels",
        "rules",
        "matches",
        "template",
        "spec",
        "containers",
        "memory",
        "a/b~",
        "verbs",
    ];
    let leaf = prop_oneof![
        any::<u16>().prop_map(Value::from),
        "[0-9]{1,3}Mi|TCP|.{0,4}".prop_map(Value::from),
        Just(Value::Null)
    ];
    leaf.prop_recursive(5, 40, 4, |inner| {
        let fields =
            prop::collection::vec((prop::sample::select(&KEYS[..]), inner.clone()), 0..4).prop_map(Value::from_iter);
        prop_oneof![fields, prop::collection::vec(inner, 0..3).prop_map(Value::from)]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_change_gives_mutants_with_names_of_their_own(
        kind in prop::sample::select(&["NetworkPolicy", "HTTPRoute", "Ingress", "Role", "Deployment", "Thing"][..]),
        specs in [any_json(), any_json()],
    ) {
        let [first, now] = specs.map(|spec| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "a"}, "spec": spec}).to_string());
        let [first, now] = [first, now].map(|text| {
            let mut state = State::default();
            state.add(&serde_json::from_str(&text).unwrap());
            state
        });
        let mutants = of(&Solved::new(&first, &now, "TCP 5Mi", Vec::new()));
        prop_assert_eq!(std::collections::BTreeSet::from_iter(names(&mutants)).len(), mutants.len());
        for Mutant { edit, .. } in &mutants {
            prop_assert!(edit.script("", "").starts_with("kubectl ") && edit.difference("").len() <= 1);
        }
    }
}
