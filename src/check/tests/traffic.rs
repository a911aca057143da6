//! The exact check of NetworkPolicies.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;
use crate::text::joined;

const DENY: &str = "podSelector: {}";
const WAY: &str = "{pods: app=db, peers: app=web, ports: [5432]}";

fn stage(specs: &[String]) -> Stage {
    let policy = |(index, spec)| format!("{{kind: NetworkPolicy, metadata: {{name: p{index}}}, spec: {{{spec}}}}}");
    let own = format!(
        "{{kind: Namespace, metadata: {{name: {NAMESPACE}, labels: {{kubernetes.io/metadata.name: {NAMESPACE}}}}}}}"
    );
    let documents: Vec<String> = specs.iter().enumerate().map(policy).chain([own]).collect();
    Stage::with(&Vec::from_iter(documents.iter().map(String::as_str)))
}

fn into_db(ingress: &str) -> String {
    format!("podSelector: {{matchLabels: {{app: db}}}}, ingress: {ingress}")
}

fn exactly(specs: &[String]) -> Finding {
    stage(specs).judge_with(&format!("traffic: {{direction: ingress, atLeast: [{WAY}], atMost: [{WAY}]}}"), &[])
}

#[test]
fn a_fail_names_a_connection_that_shows_it() {
    let web = "{podSelector: {matchLabels: {app: web}}}";
    for (peers, ports, example) in [
        (
            format!("{web}, {{ipBlock: {{cidr: 10.244.1.0/24}}}}"),
            "{port: 5432}",
            "10.244.1.0 may reach a pod app=db on TCP 5432",
        ),
        (
            format!("{web}, {{namespaceSelector: {{matchLabels: {{group: x}}}}}}"),
            "{port: 5432}",
            "an unlabelled pod in a namespace group=x may",
        ),
        (web.replace("}}}", "}}, namespaceSelector: {}}"), "{port: 5432}", "a pod app=web in another namespace may"),
        (web.to_owned(), "{port: 5432, endPort: 5433}", "may reach a pod app=db on TCP 5433"),
        (web.to_owned(), "{port: 5432}, {port: 5432, protocol: SCTP}", "on SCTP 5432"),
        (
            web.replace("web", "web, tier: front"),
            "{port: 5432}",
            "a pod app=web may not reach a pod app=db on TCP 5432",
        ),
    ] {
        let finding = exactly(&[DENY.to_owned(), into_db(&format!("[{{from: [{peers}], ports: [{ports}]}}]"))]);
        assert!(finding.state == State::Fail && finding.observed.contains(example), "{example}: {finding:?}");
    }
    let right = into_db(&format!("[{{from: [{web}], ports: [{{port: 5432}}]}}]"));
    assert!(exactly(std::slice::from_ref(&right)).observed.contains("no NetworkPolicy restricts it"));
    assert_eq!(exactly(&[DENY.to_owned(), right]).state, State::Pass);
}

#[test]
fn a_set_that_is_put_together_from_pieces_is_the_same_set() {
    let with = |operator: &str| {
        let peer = format!(
            "{{podSelector: {{matchLabels: {{app: web}}, matchExpressions: [{{key: tier, operator: {operator}}}]}}}}"
        );
        into_db(&format!("[{{from: [{peer}], ports: [{{port: 5432}}]}}]"))
    };
    assert_eq!(exactly(&[DENY.to_owned(), with("Exists"), with("DoesNotExist")]).state, State::Pass);
    let halves =
        "[{from: [{ipBlock: {cidr: 10.0.0.0/25}}, {ipBlock: {cidr: 10.0.0.128/25, except: [10.0.0.200/32]}}]}]";
    let way = "{pods: app=db, cidr: 10.0.0.0/24, except: [10.0.0.200/32]}";
    let check = format!("traffic: {{direction: ingress, atLeast: [{way}], atMost: [{way}]}}");
    assert_eq!(stage(&[DENY.to_owned(), into_db(halves)]).judge_with(&check, &[]).state, State::Pass);
}

#[test]
fn policies_past_the_limit_are_unknown() {
    let ports = joined((1..=600).map(|port| format!("{{port: {port}}}")), ", ");
    assert_eq!(exactly(&[into_db(&format!("[{{ports: [{ports}]}}]"))]).state, State::Unknown);
}

const SELECTORS: [&str; 4] = [
    "{}",
    "{matchLabels: {app: a}}",
    "{matchExpressions: [{key: app, operator: NotIn, values: [a]}]}",
    "{matchExpressions: [{key: app, operator: Exists}]}",
];

fn policy() -> impl Strategy<Value = String> {
    let peer = prop_oneof![
        select(&SELECTORS[..]).prop_map(|pods| format!("{{podSelector: {pods}}}")),
        (select(&SELECTORS[..]), select(&SELECTORS[..]))
            .prop_map(|(a, b)| format!("{{podSelector: {a}, namespaceSelector: {b}}}")),
        select(&["{ipBlock: {cidr: 192.0.2.0/24}}", "{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/25]}}"][..])
            .prop_map(String::from),
    ];
    let ports = subsequence(vec!["{port: 80}", "{port: 80, endPort: 81}", "{protocol: UDP}"], 0..=2);
    let rule = (prop::collection::vec(peer, 0..=2), ports)
        .prop_map(|(peers, ports)| format!("{{from: [{}], ports: [{}]}}", peers.join(", "), ports.join(", ")));
    (select(&SELECTORS[..]), prop::collection::vec(rule, 0..=2))
        .prop_map(|(pods, rules)| format!("podSelector: {pods}, ingress: [{}]", rules.join(", ")))
}

/// A check of each connection that these policies can tell apart, and whether the stated way holds that connection.
static CONNECTIONS: std::sync::LazyLock<Vec<(Check, bool)>> = std::sync::LazyLock::new(|| {
    let labels = ["{}", "{app: a}", "{app: b}"];
    let mut ends =
        Vec::from_iter(["192.0.2.1", "192.0.2.200", "198.51.100.1"].map(|ip| (format!("{{ip: {ip}}}"), false)));
    for own in labels {
        ends.push((format!("{{labels: {own}}}"), own == labels[1]));
        ends.extend(labels.map(|its| (format!("{{labels: {own}, namespace: other, namespaceLabels: {its}}}"), false)));
    }
    let mut connections = Vec::new();
    for ((from, is_stated), to) in ends.iter().flat_map(|end| labels.map(|to| (end, to))) {
        for port in ["80", "81", "82", "80, protocol: UDP"] {
            let sample = check(&format!("policyAllows: {{from: {from}, to: {{labels: {to}}}, port: {port}}}"));
            connections.push((sample, *is_stated && port == "80"));
        }
    }
    connections
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, ..crate::seeded() })]

    /// `policyAllows` is itself compared with real traffic, among the tests of the add-ons.
    #[test]
    fn it_agrees_with_trying_every_connection(policies in prop::collection::vec(policy(), 0..=3)) {
        let mut stage = stage(&policies);
        let allowed = Vec::from_iter(CONNECTIONS.iter().map(|(it, is_stated)| (stage.judge_check(it, &[]).state == State::Pass, *is_stated)));
        for (bound, holds) in [("atLeast", !allowed.contains(&(false, true))), ("atMost", !allowed.contains(&(true, false)))] {
            let finding = stage.judge_with(&format!("traffic: {{direction: ingress, {bound}: [{{peers: app=a, ports: [80]}}]}}"), &[]);
            prop_assert_eq!(finding.state, if holds { State::Pass } else { State::Fail }, "{}: {:?}", bound, finding);
        }
    }
}

#[test]
fn a_named_port_of_a_range_may_reach_pods_there_and_promises_no_other_address() {
    let rule =
        "podSelector: {}, policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{port: web}]}]";
    let state = |claim: &str| {
        stage(&[rule.to_owned()]).state(&format!("traffic: {{direction: egress, portNames: {{web: 80}}, {claim}}}"))
    };
    assert_eq!(state("atMost: []"), State::Fail);
    assert_eq!(state("atLeast: [{cidr: 10.0.0.0/8, ports: [80]}]"), State::Fail);
}
