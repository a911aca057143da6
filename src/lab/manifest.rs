//! The Kubernetes objects in one file of `manifests/`.

use serde_json::Map;

use super::source::SourceFile;
use super::template::Renderer;
use super::yaml::{self, Dialect};
use crate::check::{is_object_name, plain};
use crate::error::{Error, Result};
use crate::object::{Fields, Object};
use crate::quantity::Quantity;

const MOST_OBJECTS: usize = 500;

pub fn render(file: &SourceFile, renderer: &mut Renderer) -> Result<Vec<Object>> {
    let text = renderer.render(&file.text).map_err(|e| file.error_on_line(e.line, e.column, e.cause))?;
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

fn unlist(document: Object) -> Vec<Object> {
    if document.kind() == "List" {
        document["items"].items().iter().cloned().map(Object).collect()
    } else {
        vec![document]
    }
}

/// Points at the first line that has `clue` in it.
fn error_near(file: &SourceFile, clue: &str, cause: &str) -> Error {
    let found = (1..).zip(file.text.lines()).find_map(|(number, line)| Some((number, line.find(clue)? + 1)));
    let (line, column) = found.unwrap_or((1, 1));
    file.error_on_line(line, column, cause)
}

fn validate(file: &SourceFile, object: &Object) -> Result<()> {
    let parts = object["apiVersion"].text().split('/').chain([object.kind(), object.name()]);
    if !parts.chain(object["metadata"]["namespace"].as_str()).all(is_object_name) {
        let clue = if object.name().is_empty() { object.kind() } else { object.name() };
        return Err(error_near(file, clue, "every object needs an `apiVersion`, a `kind` and a plain `metadata.name`"));
    }
    let amounts = crate::pod::containers(object).into_iter().flat_map(|container| {
        ["requests", "limits"].into_iter().filter_map(move |side| container.spec["resources"][side].as_object())
    });
    for amount in amounts.flat_map(Map::values).map(plain) {
        amount.parse::<Quantity>().map_err(|cause| error_near(file, &amount, &cause))?;
    }
    Ok(())
}
