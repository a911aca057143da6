use std::net::Ipv4Addr;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::object::{Labels, OrEmpty};

const OPS: &str = "{kind: Namespace, metadata: {name: ops, labels: {kubernetes.io/metadata.name: ops, team: ops}}}";
const WEB: &str = "{labels: {app: web}}";
const DB: &str = "{labels: {app: db}, ports: {sql: 5432}}";
const OPS_WEB: &str = "{labels: {app: web}, namespace: ops}";
const OPS_POD: &str = "{namespace: ops}";
const OUTSIDE: &str = "{ip: 203.0.113.7}";

fn judge(specs: &[&str], from: &str, to: &str, port: &str) -> Finding {
    let policy = |(index, spec)| format!("{{kind: NetworkPolicy, metadata: {{name: p{index}}}, spec: {{{spec}}}}}");
    let policies: Vec<String> = specs.iter().enumerate().map(policy).collect();
    let documents: Vec<&str> = policies.iter().map(String::as_str).chain([OPS]).collect();
    Stage::with(&documents).judge_with(&format!("policyAllows: {{from: {from}, to: {to}, port: {port}}}"), &[])
}

fn allows(specs: &[&str], from: &str, to: &str, port: &str) -> bool {
    let finding = judge(specs, from, to, port);
    assert!(matches!(finding.state, State::Pass | State::Fail), "{finding:?}");
    finding.state == State::Pass
}

/// Which of a web pod, another pod, the same two in `ops`, and an outside address may reach the database.
fn admitted(ingress: &str) -> [u8; 5] {
    let spec = format!("podSelector: {{matchLabels: {{app: db}}}}, ingress: {ingress}");
    [WEB, "{}", OPS_WEB, OPS_POD, OUTSIDE].map(|from| allows(&[&spec], from, DB, "5432").into())
}

#[test]
fn no_rules_admit_nobody_and_an_empty_rule_admits_everybody() {
    assert_eq!(admitted("[]"), [0; 5]);
    assert_eq!(admitted("[{}]"), [1; 5]);
    assert_eq!(admitted("[{from: [], ports: []}]"), [1; 5]);
    assert_eq!(admitted("[{from: [{podSelector: {}}]}]"), [1, 1, 0, 0, 0]);
    assert_eq!(admitted("[{from: [{namespaceSelector: {}}]}]"), [1, 1, 1, 1, 0]);
}

#[test]
fn selectors_in_one_peer_must_both_match_and_in_two_either_may() {
    let (pods, teams) = ("podSelector: {matchLabels: {app: web}}", "namespaceSelector: {matchLabels: {team: ops}}");
    assert_eq!(admitted(&format!("[{{from: [{{{pods}, {teams}}}]}}]")), [0, 0, 1, 0, 0]);
    assert_eq!(admitted(&format!("[{{from: [{{{pods}}}, {{{teams}}}]}}]")), [1, 0, 1, 1, 0]);
}

#[test]
fn a_block_of_every_address_admits_pods_unless_it_excepts_them() {
    assert_eq!(admitted("[{from: [{ipBlock: {cidr: 0.0.0.0/0}}]}]"), [1; 5]);
    assert_eq!(admitted("[{from: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]}]"), [0, 0, 0, 0, 1]);
    assert_eq!(admitted("[{from: [{ipBlock: {cidr: 203.0.113.0/24, except: [203.0.113.4/30]}}]}]"), [0; 5]);
    assert_eq!(admitted("[{from: [{ipBlock: {cidr: '::/0'}}]}]"), [0; 5]);
}

#[test]
fn ports_match_by_protocol_and_by_number_range_or_name() {
    let open = |ports: &str| {
        let spec = format!("ingress: [{{ports: [{ports}]}}]");
        ["5431", "5432", "5433", "5432, protocol: UDP"].map(|port| u8::from(allows(&[&spec], WEB, DB, port)))
    };
    assert_eq!(open("{port: 5432}"), [0, 1, 0, 0]);
    assert_eq!(open("{port: sql}"), [0, 1, 0, 0]);
    assert_eq!(open("{port: http}"), [0; 4]);
    assert_eq!(open("{port: 5432, endPort: 5433}"), [0, 1, 1, 0]);
    assert_eq!(open("{protocol: UDP}"), [0, 0, 0, 1]);
    assert!(allows(&["policyTypes: [Egress], egress: [{ports: [{port: sql}]}]"], WEB, DB, "5432"));
}

#[test]
fn policy_types_decide_which_rules_are_read() {
    let ways = |spec| [allows(&[spec], OUTSIDE, WEB, "80"), allows(&[spec], WEB, OUTSIDE, "80")];
    assert_eq!(ways("egress: []"), [false, true]);
    assert_eq!(ways("egress: [{ports: [{port: 53}]}]"), [false, false]);
    assert_eq!(ways("policyTypes: [Egress]"), [true, false]);
    assert_eq!(ways("policyTypes: [Ingress], ingress: [{}], egress: [{ports: [{port: 53}]}]"), [true, true]);
}

#[test]
fn both_ends_must_agree_and_the_finding_names_who_decided() {
    let specs = ["policyTypes: [Ingress, Egress]", "ingress: [{ports: [{port: 1}]}, {}]", "egress: [{}]"];
    let refused = judge(&specs[..2], WEB, DB, "80");
    assert_eq!((refused.state, refused.object.as_deref()), (State::Fail, Some("networkpolicy/p0")));
    assert_eq!(
        refused.observed,
        "a pod app=web may not reach a pod app=db on TCP 80: no egress rule of networkpolicy/p0 admits it \
         (judged from the objects)"
    );
    assert!(judge(&specs, WEB, DB, "80").observed.contains("and ingress rule 2 of networkpolicy/p1 admits it"));
    assert_eq!(judge(&specs[..2], WEB, DB, "80, allowed: false").state, State::Pass);
    assert!(allows(&specs[..1], OPS_WEB, OPS_POD, "80"));
}

#[test]
fn only_a_namespace_that_does_not_exist_takes_imagined_labels() {
    let spec = "ingress: [{from: [{namespaceSelector: {matchLabels: {team: qa}}}]}]";
    assert!(allows(&[spec], "{namespace: qa, namespaceLabels: {team: qa}}", DB, "80"));
    assert!(!allows(&[spec], "{namespace: ops, namespaceLabels: {team: qa}}", DB, "80"));
    assert!(allows(&[&spec.replace("team", "kubernetes.io/metadata.name")], "{namespace: qa}", DB, "80"));
}

#[test]
fn an_end_that_makes_no_sense_is_refused() {
    let cause = |from: &str, to: &str| mistake(&format!("policyAllows: {{from: {from}, to: {to}, port: 80}}"));
    assert!(cause(OUTSIDE, OUTSIDE).contains("make one end a pod"));
    assert!(cause("{ip: 192.0.2.1, labels: {a: b}}", DB).contains("either an `ip` or a pod"));
    assert!(cause("{namespaceLabels: {a: b}}", DB).contains("needs a `namespace`"));
    assert!(cause("{namespace: ../x}", DB).contains("not the name of a namespace"));
}

#[test]
fn expressions_treat_a_missing_label_as_kubernetes_does() {
    let selected = |operator: &str| {
        let selector = json!({"matchExpressions": [{"key": "app", "operator": operator, "values": ["web"]}]});
        [json!({"app": "web"}), json!({"app": "db"}), Value::Null].map(|has| {
            u8::from(labels::selects(
                &serde_json::from_value(selector.clone()).unwrap(),
                serde_json::from_value::<Option<Labels>>(has).unwrap().or_empty(),
            ))
        })
    };
    assert_eq!(["In", "NotIn", "Exists", "DoesNotExist"].map(selected), [[1, 0, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1]]);
}

fn rule() -> impl Strategy<Value = String> {
    let peers = vec!["", "{podSelector: {}}", "{namespaceSelector: {}}", "{ipBlock: {cidr: 128.0.0.0/1}}"];
    let ports = vec!["", "{port: 80}", "{port: sql}", "{protocol: UDP}"];
    (prop::sample::select(peers), prop::sample::select(ports))
        .prop_map(|(peer, port)| format!("ingress: [{{from: [{peer}], ports: [{port}]}}]"))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn policies_add_up(a in rule(), b in rule(), from in prop::sample::select(vec![WEB, OPS_POD, OUTSIDE])) {
        let admits = |specs: &[&str]| allows(specs, from, DB, "5432");
        prop_assert_eq!(admits(&[&a, &b]), admits(&[&a]) || admits(&[&b]));
    }

    #[test]
    fn a_block_has_exactly_the_addresses_of_its_range(network: u32, length in 0..=32_u32, flipped in 0..32_u32) {
        let spec = format!("ingress: [{{from: [{{ipBlock: {{cidr: {}/{length}}}}}]}}]", Ipv4Addr::from(network));
        let from = format!("{{ip: {}}}", Ipv4Addr::from(network ^ (1 << flipped)));
        prop_assert_eq!(allows(&[&spec], &from, DB, "80"), flipped < 32 - length);
    }
}
