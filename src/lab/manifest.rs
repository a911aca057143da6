//! The Kubernetes objects in one file of `manifests/`.

use serde_json::{Map, Value};

use super::disk::text_of;
use super::source::SourceFile;
use super::template::Renderer;
use super::yaml::{self, Dialect};
use crate::check::{is_object_name, plain};
use crate::error::{Error, Result};
use crate::object::yaml::unlist;
use crate::object::{Fields, Object};
use crate::quantity::Quantity;

const MOST_OBJECTS: usize = 500;

pub fn render(file: &SourceFile, is_template: bool, renderer: &mut Renderer) -> Result<Vec<Object>> {
    let text = text_of(file, is_template, renderer).map_err(|error| match error.hints.is_empty() {
        true => error,
        false => error.hint("`template: false` beside `apply` takes the whole file as it is"),
    })?;
    let rendered = SourceFile { path: file.path.clone(), text };
    let documents = yaml::documents(&rendered, Dialect::Kubectl)?;
    let objects: Vec<Object> = documents.into_iter().map(Object).flat_map(unlist).collect();
    if objects.is_empty() || objects.len() > MOST_OBJECTS {
        return Err(file.error_on_line(1, 1, format!("a manifest needs from 1 to {MOST_OBJECTS} objects")));
    }
    for object in &objects {
        validate(&rendered, object)?;
    }
    Ok(objects)
}

/// Beside a volume with no class, a claim with none means that volume. A cluster's default class would come between them.
pub fn keep_claims_classless<'a>(objects: impl Iterator<Item = &'a mut Object>) {
    let (volumes, others): (Vec<_>, Vec<_>) = objects.partition(|object| object.kind() == "PersistentVolume");
    if volumes.iter().all(|volume| !volume["spec"]["storageClassName"].text().is_empty()) {
        return;
    }
    for object in others {
        let claims = match object.kind() {
            "PersistentVolumeClaim" => std::slice::from_mut(&mut object.0),
            _ => match object.0.pointer_mut("/spec/volumeClaimTemplates") {
                Some(Value::Array(templates)) => templates,
                _ => continue,
            },
        };
        for spec in claims.iter_mut().filter_map(|claim| claim.get_mut("spec")?.as_object_mut()) {
            if spec.get("storageClassName").is_none_or(Value::is_null) {
                spec.insert("storageClassName".to_owned(), "".into());
            }
        }
    }
}

/// Points at the first line that has `clue` in it.
fn error_near(file: &SourceFile, clue: &str, cause: &str) -> Error {
    let found = (1..).zip(file.text.lines()).find_map(|(number, line)| Some((number, line.find(clue)? + 1)));
    let (line, column) = found.unwrap_or((1, 1));
    file.error_on_line(line, column, cause)
}

fn validate(file: &SourceFile, object: &Object) -> Result<()> {
    let generated = object["metadata"]["generateName"].as_str().map(|prefix| format!("{prefix}0"));
    let name = generated.as_deref().filter(|_| object.name().is_empty()).unwrap_or(object.name());
    let parts = object["apiVersion"].text().split('/').chain([object.kind(), name]);
    if !parts.chain(object["metadata"]["namespace"].as_str()).all(is_object_name) {
        let clue = if object.name().is_empty() { object.kind() } else { object.name() };
        let cause = "every object needs an `apiVersion`, a `kind` and a plain `metadata.name` or `generateName`";
        return Err(error_near(file, clue, cause));
    }
    let amounts = object.containers().flat_map(|container| {
        ["requests", "limits"].into_iter().filter_map(move |side| container["resources"][side].as_object())
    });
    for amount in amounts.flat_map(Map::values).map(plain) {
        amount.parse::<Quantity>().map_err(|cause| error_near(file, &amount, &cause))?;
    }
    Ok(())
}
