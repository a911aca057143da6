use proptest::prelude::*;
use proptest::sample::subsequence;

use super::*;

const BOT: &str = "{kind: ServiceAccount, name: bot, namespace: capture}";
const READ_PODS: &str = "{verbs: [get, list], resources: [pods]}";
const GET_PODS: &str = "{verbs: [get], apiGroups: [''], resources: [pods]}";
const GET_SECRETS: &str = "{verbs: [get], apiGroups: [''], resources: [secrets]}";

fn role(kind: &str, rules: &str) -> String {
    format!("{{kind: {kind}, metadata: {{name: r}}, rules: [{rules}]}}")
}

fn binding(kind: &str, metadata: &str, role_kind: &str, subject: &str) -> String {
    format!(
        "{{kind: {kind}, metadata: {{{metadata}}}, roleRef: {{kind: {role_kind}, name: r}}, subjects: [{subject}]}}"
    )
}

fn judge(documents: &[&str], permitted: &str) -> Finding {
    Stage::with(documents).judge_with(&format!("onlyMay: {{as: serviceaccount/bot, rules: [{permitted}]}}"), &[])
}

fn is_within(rules: &str, permitted: &str) -> bool {
    judge(&[&role("Role", rules), &binding("RoleBinding", "name: b", "Role", BOT)], permitted).state == State::Pass
}

#[test]
fn a_right_too_many_is_named_with_its_binding() {
    let documents =
        [role("Role", &format!("{GET_PODS}, {GET_SECRETS}")), binding("RoleBinding", "name: b", "Role", BOT)];
    let finding = judge(&[&documents[0], &documents[1]], READ_PODS);
    assert_eq!((finding.state, finding.object.as_deref()), (State::Fail, Some("rolebinding/b")));
    assert_eq!(
        finding.observed,
        "rolebinding/b: role/r also lets serviceaccount/bot get secrets in capture (judged from the objects)"
    );
    assert_eq!(judge(&[&documents[0]], "").state, State::Pass);
    assert_eq!(judge(&[&documents[1]], "").state, State::Pass);
}

#[test]
fn a_wildcard_is_within_only_a_wildcard() {
    for wild in [GET_PODS.replace("get", "'*'"), GET_PODS.replace("''", "'*'"), GET_PODS.replace("pods", "'*'")] {
        assert!(!is_within(&wild, READ_PODS), "{wild}");
        assert!(is_within(&wild, "{verbs: ['*'], resources: ['*.*']}"), "{wild}");
    }
}

#[test]
fn a_subresource_is_a_right_of_its_own() {
    let scale = "{verbs: [get], apiGroups: [apps], resources: [deployments/scale]}";
    let within = |resource| is_within(scale, &format!("{{verbs: [get], resources: ['{resource}']}}"));
    assert_eq!(["deployments.apps/scale", "*.apps/scale", "*.apps"].map(within), [true; 3]);
    assert_eq!(["deployments.apps", "deployments.apps/status", "*.apps/status", "*"].map(within), [false; 4]);
    assert!(!is_within(GET_PODS, "{verbs: [get], resources: [pods/log]}"));
}

#[test]
fn names_narrow_a_right() {
    let named = |names: &str| GET_SECRETS.replace('}', &format!(", resourceNames: [{names}]}}"));
    let only_a = "{verbs: [get], resources: [secrets], names: [a]}";
    assert_eq!(["a", "a, b", ""].map(|names| is_within(&named(names), only_a)), [true, false, false]);
    assert!(is_within(&named("a"), "{verbs: [get], resources: [secrets]}"));
}

#[test]
fn one_rule_for_two_groups_gives_nothing_more() {
    let permitted = "{verbs: [get], resources: [pods, deployments.apps]}";
    let rule = |groups, resources| format!("{{verbs: [get], apiGroups: [{groups}], resources: [{resources}]}}");
    assert!(is_within(&rule("'', apps, extensions", "pods, deployments"), permitted));
    assert!(!is_within(&rule("'', apps", "pods, deployments, daemonsets"), permitted));
    assert!(!is_within(&rule("'', metrics.k8s.io", "pods"), permitted));
}

#[test]
fn a_binding_elsewhere_or_everywhere_needs_everywhere() {
    let everywhere = READ_PODS.replace('}', ", everywhere: true}");
    for (kind, metadata, state) in [
        ("RoleBinding", "name: b", State::Pass),
        ("RoleBinding", "name: b, namespace: other", State::Fail),
        ("ClusterRoleBinding", "name: b", State::Fail),
    ] {
        let documents = [&role("ClusterRole", GET_PODS)[..], &binding(kind, metadata, "ClusterRole", BOT)];
        assert_eq!([READ_PODS, &everywhere].map(|rules| judge(&documents, rules).state), [state, State::Pass]);
    }
    let abroad = binding("RoleBinding", "name: b, namespace: other", "Role", BOT);
    assert_eq!(judge(&[&role("Role", GET_SECRETS), &abroad], "").state, State::Pass);
}

#[test]
fn a_service_account_is_reached_by_its_user_name_and_its_groups() {
    let is_reached = |subject: &str| {
        let binding = binding("RoleBinding", "name: b", "Role", &format!("{{kind: {subject}}}"));
        judge(&[&role("Role", GET_SECRETS), &binding], "").state == State::Fail
    };
    let own = [
        "ServiceAccount, name: bot",
        "User, name: 'system:serviceaccount:capture:bot'",
        "Group, name: 'system:serviceaccounts:capture'",
        "Group, name: 'system:serviceaccounts'",
        "Group, name: 'system:authenticated'",
    ];
    assert_eq!(own.map(is_reached), [true; 5]);
    let others =
        ["ServiceAccount, name: bot, namespace: b", "User, name: bot", "Group, name: 'system:serviceaccounts:b'"];
    assert_eq!(others.map(is_reached), [false; 3]);
}

#[test]
fn only_what_the_cluster_itself_gives_everyone_is_free() {
    let (label, everyone) =
        ("labels: {kubernetes.io/bootstrapping: rbac-defaults}", "{kind: Group, name: 'system:authenticated'}");
    let state = |kind: &str, metadata: &str, subject: &str| {
        let role = role("ClusterRole", "{verbs: [get], nonResourceURLs: [/api/*]}");
        judge(&[&role, &binding(kind, metadata, "ClusterRole", subject)], "").state
    };
    let bootstrap = format!("name: 'system:discovery', {label}");
    assert_eq!(state("ClusterRoleBinding", &bootstrap, everyone), State::Pass);
    assert_eq!(state("ClusterRoleBinding", &bootstrap, BOT), State::Fail);
    assert_eq!(state("ClusterRoleBinding", &format!("name: mine, {label}"), everyone), State::Fail);
    assert_eq!(state("ClusterRoleBinding", "name: 'system:mine'", everyone), State::Fail);
    assert_eq!(state("RoleBinding", "name: urls-are-in-no-namespace", BOT), State::Pass);
}

fn verbs_and_resources() -> impl Strategy<Value = (Vec<&'static str>, Vec<&'static str>)> {
    (subsequence(vec!["get", "list", "delete"], 1..=3), subsequence(vec!["pods", "pods/log", "secrets"], 1..=3))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_rule_is_within_bounds_when_each_of_its_pairs_is(
        (verbs, resources) in verbs_and_resources(),
        bounds in prop::collection::vec(verbs_and_resources(), 0..4),
    ) {
        let written = bounds.iter().map(|(verbs, resources)| format!("{{verbs: {verbs:?}, resources: {resources:?}}}"));
        let is_permitted = |verb, resource| bounds.iter().any(|bound| bound.0.contains(verb) && bound.1.contains(resource));
        let expected = verbs.iter().all(|verb| resources.iter().all(|resource| is_permitted(verb, resource)));
        let rule = format!("{{verbs: {verbs:?}, apiGroups: [''], resources: {resources:?}}}");
        prop_assert_eq!(is_within(&rule, &crate::text::joined(written, ", ")), expected);
    }
}

#[test]
fn a_right_that_does_not_exist_is_no_excess() {
    let also = |verb: &str, resource: &str| {
        format!("{GET_PODS}, {{verbs: [{verb}], apiGroups: [''], resources: [{resource}]}}")
    };
    assert!(is_within(&also("get", "nodes"), READ_PODS) && is_within(&also("read", "secrets"), READ_PODS));
    assert!(!is_within(&also("get", "namespaces"), READ_PODS));
    let everywhere =
        [role("ClusterRole", &also("get", "nodes")), binding("ClusterRoleBinding", "name: b", "ClusterRole", BOT)];
    let permitted = "{verbs: [get], resources: [pods], everywhere: true}";
    assert_eq!(judge(&[&everywhere[0], &everywhere[1]], permitted).state, State::Fail);
}
