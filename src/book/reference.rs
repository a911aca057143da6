//! Writes the lab reference from the schema, and so from the model's doc comments. The page is committed.

use serde_json::Value;

use crate::text::joined;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/book/src/manual/lab-reference.md");
const OPENING: &str = "\
<!-- Generated from the doc comments of the lab model. To update: PODLAB_BLESS=1 cargo test --lib lab_reference -->

# Lab reference

Every key that a lab file may have. `podlab schema` prints the same as JSON Schema, for editors.
[Writing labs](writing-labs.md) shows how the keys work together.
";

fn reference(schema: &Value) -> String {
    let definitions = schema["$defs"].as_object().into_iter().flatten();
    let sections = definitions.map(|(name, definition)| section(name, definition));
    OPENING.to_owned() + &section("Lab", schema) + &sections.collect::<String>()
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn cell(schema: &Value) -> String {
    description(schema).replace('|', "\\|")
}

fn section(name: &str, schema: &Value) -> String {
    let mut blocks = vec![format!("## {name}"), description(schema)];
    if let Some(keys) = schema["properties"].as_object() {
        let is_required = |key: &str| schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()));
        let rows = keys.iter().map(|(key, value)| {
            let required = if is_required(key) { " (required)" } else { "" };
            format!("| `{key}`{required} | {} | {} |", type_of(value), cell(value))
        });
        blocks.push(format!("| Key | Type | Meaning |\n|---|---|---|\n{}", joined(rows, "\n")));
    } else if let Some(variants) = schema["oneOf"].as_array() {
        let rows = variants.iter().map(|variant| format!("| {} | {} |", type_of(variant), cell(variant)));
        blocks.push(format!("| Value | Meaning |\n|---|---|\n{}", joined(rows, "\n")));
    } else if !schema["type"].is_array() {
        // A list of types stands for a single value, whose description already says how to write it.
        blocks.push(format!("Written as {}.", type_of(schema)));
    }
    blocks.iter().filter(|block| !block.is_empty()).map(|block| format!("\n{block}\n")).collect()
}

fn type_of(schema: &Value) -> String {
    let each = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let options: Vec<String> = if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        vec![format!("[{name}](#{})", name.to_lowercase())]
    } else if let Some(options) = schema["anyOf"].as_array() {
        let options: Vec<String> = options.iter().map(type_of).collect();
        // A comparison's own section says that a bare value will do.
        let takes_bare_value = options.iter().any(|option| option.starts_with("[Comparison]"));
        options.into_iter().filter(|option| !(takes_bare_value && option.starts_with("[Scalar]"))).collect()
    } else if let Some(values) = schema.get("enum").or(schema.get("const")) {
        each(values).iter().map(|value| format!("`{}`", crate::check::plain(value))).collect()
    } else {
        let word = |name: &Value| match name.as_str().unwrap_or_default() {
            "array" => format!("list of {}", type_of(&schema["items"])),
            "object" => format!("map to {}", type_of(&schema["additionalProperties"])),
            "string" => "text".to_owned(),
            "null" => String::new(),
            other => other.to_owned(),
        };
        each(&schema["type"]).iter().map(word).collect()
    };
    joined(options.iter().filter(|option| !option.is_empty()), " or ")
}

#[test]
fn the_lab_reference_matches_the_model() {
    let fresh = reference(&crate::lab::schema());
    if std::env::var_os("PODLAB_BLESS").is_some_and(|value| value == "1") {
        std::fs::write(PAGE, &fresh).unwrap();
    }
    let is_current = std::fs::read_to_string(PAGE).unwrap() == fresh;
    assert!(is_current, "{PAGE} is out of date: run PODLAB_BLESS=1 cargo test --lib lab_reference");
}
