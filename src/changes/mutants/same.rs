//! The solution in another form, which the checks must still pass.

use serde_json::{Value, json};

use super::edit::{Edit, put, set};
use super::forged::documents_of;
use super::mutant::Mutant;
use super::parts::Part;
use super::solved::{ROLLED_OUT, Solved, Touched};
use crate::object::Fields;

/// The lists whose order means nothing.
const UNORDERED: [&str; 12] = [
    "backendRefs",
    "egress",
    "from",
    "ingress",
    "paths",
    "ports",
    "resources",
    "rules",
    "subjects",
    "to",
    "tolerations",
    "verbs",
];

/// The operation that gives a part another form, if it has one.
type Form = fn(&Part) -> Option<Value>;

fn in_bytes(part: &Part) -> Option<Value> {
    let mebibytes: u32 = part
        .value
        .text()
        .strip_suffix("Mi")?
        .parse()
        .ok()
        .filter(|_| part.key() == "memory" && part.parent_key() != "data")?;
    Some(set(&part.path, (u64::from(mebibytes) << 20).to_string()))
}

fn reversed(part: &Part) -> Option<Value> {
    let items = part.value.items();
    (items.len() > 1 && UNORDERED.contains(&part.key()))
        .then(|| set(&part.path, Value::from_iter(items.iter().rev().cloned())))
}

fn as_expressions(part: &Part) -> Option<Value> {
    let labels = part.value["matchLabels"].as_object().filter(|_| part.value.get("matchExpressions").is_none())?;
    let expressions = labels.iter().map(|(key, value)| json!({"key": key, "operator": "In", "values": [value]}));
    Some(set(&part.path, json!({"matchExpressions": Value::from_iter(expressions)})))
}

fn of_object(touched: &Touched) -> Vec<Mutant> {
    let object = touched.object;
    let patch = |operations: Vec<Value>| Edit::Patch { object: object.clone(), operations };
    let annotated = patch(vec![put(object, "/metadata/annotations", "mutant", "yes")]);
    let mut mutants = vec![Mutant::right("one more annotation", annotated)];
    mutants.extend(patch(Vec::new()).by_remaking().map(|edit| Mutant::right("deleted and made again", edit)));
    if ROLLED_OUT.contains(&object.kind()) {
        let path = "/spec/template/metadata/annotations";
        let restart = put(object, path, "kubectl.kubernetes.io/restartedAt", "2000-01-01T00:00:00Z");
        mutants.push(Mutant::right("restarted", patch(vec![restart])));
    }
    // A workload's own selector cannot be changed.
    let changed = || {
        touched
            .parts
            .iter()
            .filter(|part| part.is_changed() && (part.path != "/spec/selector" || object.pod_spec().is_null()))
    };
    let forms: [(&str, Form); 3] = [
        ("memory in bytes", in_bytes),
        ("lists in another order", reversed),
        ("matchExpressions for matchLabels", as_expressions),
    ];
    for (what, form) in forms {
        let mut operations: Vec<Value> = changed().filter_map(form).collect();
        // An outer list is set whole, so it would undo what is done inside it, and move the places of that.
        operations.dedup_by(|inner, outer| inner["path"].text().starts_with(&format!("{}/", outer["path"].text())));
        if !operations.is_empty() {
            mutants.push(Mutant::right(what, patch(operations)));
        }
    }
    mutants
}

pub(super) fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants: Vec<Mutant> = solved.touched().iter().flat_map(of_object).collect();
    for (path, text) in solved.handed_in() {
        let write = |after| Edit::Write { path: path.to_owned(), before: text.to_owned(), after: Some(after) };
        mutants.push(Mutant::right("as Windows saves it", write(format!("\u{feff}{}", text.replace('\n', "\r\n")))));
        mutants.extend(documents_of(text).map(|objects| {
            Mutant::right("as JSON", write(json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()))
        }));
    }
    mutants
}
