//! The solution, with a workload that it changed made unfit for its work.

use serde_json::{Value, json};

use super::edit::{Edit, add, put, remove, set};
use super::mutant::Mutant;
use super::parts::Part;
use super::solved::{ROLLED_OUT, Solved};
use crate::object::needs::needs_of;
use crate::object::{Fields, Object};

const KIND: &str = "gutted";

fn of_part(part: &Part) -> Vec<(String, Vec<Value>)> {
    let (path, key) = (&part.path, part.key());
    match key {
        "livenessProbe" | "readinessProbe" | "startupProbe" if part.value.is_object() => {
            let mut always_true = part.value.as_object().cloned().unwrap_or_default();
            always_true.retain(|field, _| !["grpc", "httpGet", "tcpSocket"].contains(&field.as_str()));
            always_true.insert("exec".to_owned(), json!({"command": ["true"]}));
            vec![
                (format!("{key} removed"), vec![remove(path)]),
                (format!("{key} is always true"), vec![set(path, always_true)]),
            ]
        }
        "containers" if part.value.is_object() && part.value["command"][0] != "sleep" => {
            // With `sh -c`, any `args` are left unused.
            let command = add(&format!("{path}/command"), json!(["sh", "-c", "exec sleep infinity"]));
            vec![(format!("{} runs another command", part.value["name"].text()), vec![command])]
        }
        _ => Vec::new(),
    }
}

fn of_whole(workload: &Object) -> Vec<(String, Vec<Value>)> {
    let mut found = Vec::new();
    if workload["spec"]["replicas"].number() > 0 {
        found.push(("scaled to zero".to_owned(), vec![set("/spec/replicas", 0)]));
    }
    match workload.kind() {
        "Deployment" => {
            let waiting = put(workload, "/spec/template/metadata/annotations", "mutant", "yes");
            found.push(("its rollout is paused".to_owned(), vec![add("/spec/paused", true), waiting]));
        }
        "CronJob" => found.push(("suspended".to_owned(), vec![add("/spec/suspend", true)])),
        _ => {}
    }
    found
}

pub(super) fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for touched in solved.touched().into_iter().filter(|touched| !touched.object.pod_spec().is_null()) {
        let workload = touched.object;
        if !touched.is_new {
            mutants.push(Mutant::wrong(KIND, "deleted", Edit::delete(workload)));
        }
        for (what, operations) in of_whole(workload).into_iter().chain(touched.parts.iter().flat_map(of_part)) {
            mutants.push(Mutant::wrong(KIND, what, Edit::Patch { object: workload.clone(), operations }));
        }
        if ROLLED_OUT.contains(&workload.kind()) {
            let needs = needs_of(workload.pod_spec()).into_iter();
            mutants.extend(needs.filter_map(|it| solved.find(it.kind, workload.namespace(), it.name)).map(|object| {
                let edit = Edit::Delete { object: object.clone(), after_rollout_of: Some(workload.clone()) };
                Mutant::wrong(KIND, "deleted once the pods have started", edit)
            }));
        }
    }
    mutants
}
