//! The solution with more let through: one more rule, source, verb, resource, host or toleration, or a wildcard.

use ipnet::IpNet;
use serde_json::{Value, json};

use super::edit::{Edit, add, set};
use super::forged::documents_of;
use super::mutant::Mutant;
use super::parts::Part;
use super::solved::Solved;
use crate::object::{Fields, Object};

const KIND: &str = "wide";
const OTHER_PORT: u16 = 4444;
const OTHER_HOST: &str = "mutant.example.net";
/// A private range, and that of the second node's pods on most small clusters.
const OTHER_RANGES: [&str; 2] = ["192.168.0.0/16", "10.244.1.0/24"];

type Widenings = Vec<(String, Value)>;

fn one_more(list: &Part, what: &str, item: Value) -> (String, Value) {
    (format!("one more {what}"), add(&format!("{}/-", list.path), item))
}

fn of_policy(part: &Part) -> Widenings {
    let others = json!({"matchLabels": {"mutant": "yes"}});
    let is_filled_list = !part.value.items().is_empty();
    match part.key() {
        "from" | "to" if is_filled_list => {
            let ranges =
                OTHER_RANGES.map(|cidr| one_more(part, &format!("peer, {cidr}"), json!({"ipBlock": {"cidr": cidr}})));
            let pods = one_more(part, "peer, by a pod's label", json!({"podSelector": others}));
            let namespaces = one_more(part, "peer, by a namespace's label", json!({"namespaceSelector": others}));
            [pods, namespaces].into_iter().chain(ranges).collect()
        }
        "ports" if is_filled_list => vec![one_more(part, "port", json!({"port": OTHER_PORT}))],
        "ingress" | "egress" if is_filled_list => {
            vec![one_more(part, "rule", json!({"ports": [{"port": OTHER_PORT}]}))]
        }
        "podSelector" | "namespaceSelector" if *part.value != json!({}) => {
            vec![(format!("{} is empty", part.name()), set(&part.path, json!({})))]
        }
        "cidr" => {
            let wider = part.value.text().parse::<IpNet>().ok().and_then(|range| range.supernet());
            Vec::from_iter(wider.map(|range| ("twice the addresses".to_owned(), set(&part.path, range.to_string()))))
        }
        _ => Vec::new(),
    }
}

fn of_rights(part: &Part) -> Widenings {
    let lacked = |choices: &[&'static str]| choices.iter().copied().find(|it| !part.value.items().contains(&json!(it)));
    let more = |what: &str, choices| lacked(choices).map(|item| one_more(part, what, item.into()));
    let wildcard = || lacked(&["*"]).map(|_| (format!("{} is a wildcard", part.key()), set(&part.path, json!(["*"]))));
    let secrets = json!({"apiGroups": [""], "resources": ["secrets"], "verbs": ["delete"]});
    let user = json!({"kind": "User", "name": "mutant", "apiGroup": "rbac.authorization.k8s.io"});
    match part.key() {
        _ if !part.value.is_array() => Vec::new(),
        "verbs" => more("verb", &["delete", "create", "get"]).into_iter().chain(wildcard()).collect(),
        "resources" => Vec::from_iter(wildcard()),
        "resourceNames" => Vec::from_iter(more("name", &["mutant"])),
        "rules" => vec![one_more(part, "rule", secrets)],
        "subjects" => vec![one_more(part, "subject", user)],
        _ => Vec::new(),
    }
}

fn of_ingress(part: &Part) -> Widenings {
    match (part.key(), part.value.items().first()) {
        ("rules", Some(first)) => vec![one_more(part, "host", json!({"host": OTHER_HOST, "http": first["http"]}))],
        ("paths", Some(_)) => {
            let special = part.value.items().iter().find(|entry| entry["path"] != "/");
            let entry = special.map(|it| json!({"path": "/mutant", "pathType": "Prefix", "backend": it["backend"]}));
            Vec::from_iter(entry.map(|entry| one_more(part, "path", entry)))
        }
        _ => Vec::new(),
    }
}

fn of_http_route(part: &Part) -> Widenings {
    let is_special = part.value.items().iter().any(|entry| entry["path"]["value"] != "/");
    let entry = json!({"path": {"type": "PathPrefix", "value": "/mutant"}});
    Vec::from_iter((part.key() == "matches" && is_special).then(|| one_more(part, "path", entry)))
}

fn of_part(object: &Object, part: &Part) -> Widenings {
    match (object.kind(), part.key()) {
        ("NetworkPolicy", _) => of_policy(part),
        ("Role" | "ClusterRole" | "RoleBinding" | "ClusterRoleBinding", _) => of_rights(part),
        ("Ingress", _) => of_ingress(part),
        ("HTTPRoute", _) => of_http_route(part),
        ("PodDisruptionBudget", "selector") => vec![("its selector is empty".to_owned(), set(&part.path, json!({})))],
        // Every bare pod has two tolerations that the cluster gave it.
        (_, "tolerations")
            if part.is_changed() && part.value.items().iter().any(|it| it["tolerationSeconds"] != 300) =>
        {
            vec![one_more(part, "toleration, of every taint", json!({"operator": "Exists"}))]
        }
        _ => Vec::new(),
    }
}

pub(super) fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for touched in solved.touched() {
        for (what, operation) in touched.parts.iter().flat_map(|part| of_part(touched.object, part)) {
            mutants.push(Mutant::wrong(KIND, what, Edit::patch(touched.object, operation)));
        }
    }
    for (path, text) in solved.handed_in().filter(|(_, text)| documents_of(text).is_none()) {
        let after = Some(format!("{}\nmutant\n", text.trim_end()));
        let edit = Edit::Write { path: path.to_owned(), before: text.to_owned(), after };
        mutants.push(Mutant::wrong(KIND, "one more line", edit));
    }
    mutants
}
