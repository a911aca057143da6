//! What `explain` knows, against the real kubectl and Helm, and a cluster's own OpenAPI.

#[path = "../../src/explain/vocabulary.rs"]
#[expect(dead_code, reason = "the meanings are not compared")]
mod source;

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

use self::source::{Field, Flag, Syntax, Tool, VOCABULARY};
use crate::support::{on_fake, owner};

/// The verbs that the tool does not have, and the flags that a verb does not have in that form.
fn slips(tool: &Tool, help: impl Fn(&str) -> String) -> Vec<String> {
    let listed = Regex::new(r"(?m)^ +(?:(-\w), )?(--[\w-]+)(=(?:true|false):|\[=| {2}|\t|$)?").unwrap();
    let mut slips = Vec::new();
    for verb in tool.verbs.keys() {
        let text = help(verb);
        // For a verb that it does not have, it prints the help of the one before.
        let is_missing = verb.rsplit_once(' ').is_some_and(|(parent, _)| help(parent) == text) || !text.contains("--");
        slips.extend(is_missing.then(|| verb.clone()));
        let is_group = verb != "create" && tool.verbs.keys().any(|other| other.starts_with(&format!("{verb} ")));
        for name in tool.flags.iter().flat_map(|flag| &flag.names).filter(|name| !["-h", "--help"].contains(&&***name))
        {
            // The help leaves out what is deprecated.
            let is_listed = |flag: &&Flag| !is_group && !flag.means.contains("deprecates");
            let Some(flag) = tool.flag(verb, name).filter(is_listed) else { continue };
            let has_name = |real: &regex::Captures| real.iter().flatten().any(|part| part.as_str() == name);
            let is_right = listed.captures_iter(&text).find(has_name).is_some_and(|real| {
                let is_alike =
                    flag.value == Some(Syntax::OptionalChoice) || flag.value.is_none() == real.get(3).is_some();
                is_alike && flag.names.iter().any(|name| name == &real[2])
            });
            slips.extend((!is_right).then(|| format!("{verb} {name}")));
        }
    }
    let verbs = tool.flags.iter().flat_map(|flag| &flag.verbs).map(|verb| verb.trim_end_matches(" *"));
    slips.extend(verbs.filter(|verb| !tool.verbs.contains_key(*verb)).map(str::to_owned));
    slips
}

/// The fields of the vocabulary's type `ours`, and of the types within it, that `schema` lacks.
fn strangers(ours: &str, schema: &Value, definitions: &Value, seen: &mut BTreeSet<String>) -> Vec<String> {
    if let Some(name) = schema["$ref"].as_str() {
        return strangers(ours, &definitions[name.trim_start_matches("#/definitions/")], definitions, seen);
    } else if schema["type"] == "array" {
        return strangers(ours, &schema["items"], definitions, seen);
    } else if ours == "quantity" {
        return Vec::from_iter((!schema["description"].to_string().contains("Quantity")).then(|| "a quantity".into()));
    }
    seen.insert(ours.to_owned());
    let mut found = Vec::new();
    for (name, field) in &VOCABULARY.types[ours] {
        let real = schema["properties"].get(name).or(schema.get("additionalProperties"));
        match (real, field) {
            (_, Field::Typed(its, _)) if its == "same" => {}
            (None, _) if schema["x-kubernetes-preserve-unknown-fields"] == true => {}
            (None, _) => found.push(format!("{ours}.{name}")),
            (Some(real), Field::Typed(its, _)) => found.extend(strangers(its, real, definitions, seen)),
            _ => {}
        }
    }
    found
}

/// `resources` is what `kubectl api-resources -o json` prints.
fn slips_in_kinds(resources: &Value, openapi: &Value) -> Vec<String> {
    let (mut slips, mut seen, definitions) = (Vec::new(), BTreeSet::new(), &openapi["definitions"]);
    for ours in VOCABULARY.resources.iter().filter(|resource| resource.kind.starts_with(char::is_uppercase)) {
        let real = resources["resources"].as_array().unwrap().iter().find(|real| real["kind"] == *ours.kind).unwrap();
        let has = |name: &str| {
            real["name"] == name || real["shortNames"].as_array().is_some_and(|it| it.contains(&name.into()))
        };
        slips.extend(ours.also.iter().filter(|name| !has(name)).cloned());
        let id = serde_json::json!({"group": real["group"].as_str().unwrap_or_default(), "kind": ours.kind, "version": real["version"]});
        let schema =
            definitions.as_object().unwrap().values().find(|it| it["x-kubernetes-group-version-kind"][0] == id);
        if VOCABULARY.types.contains_key(&ours.kind) {
            slips.extend(strangers(&ours.kind, schema.unwrap(), definitions, &mut seen));
        }
    }
    let unreached =
        VOCABULARY.types.keys().filter(|name| !seen.contains(*name) && name.starts_with(char::is_uppercase));
    // The first is for custom resources, and the second for a route's status, which podlab's definitions leave open.
    slips.extend(unreached.filter(|name| !["Custom", "Conditions"].contains(&name.as_str())).cloned());
    slips
}

#[test]
fn every_verb_and_flag_is_in_the_tools_own_help() {
    let (user, _) = on_fake();
    let for_every_verb = user.kubectl("options");
    let of_kubectl =
        slips(&VOCABULARY.tools["kubectl"], |verb| user.kubectl(&format!("{verb} --help")) + &for_every_verb);
    let of_helm = slips(&VOCABULARY.tools["helm"], |verb| user.run(&format!("helm {verb} --help")).exits(0).stdout);
    assert_eq!([of_kubectl, of_helm].concat(), [""; 0]);
}

#[test]
fn every_resource_and_field_is_in_the_clusters_openapi() {
    let _turn = super::turn_with_ingress();
    let user = owner();
    let read = |line: &str| user.run(&format!("kubectl {line}")).exits(0).json();
    assert_eq!(slips_in_kinds(&read("api-resources -o json"), &read("get --raw /openapi/v2")), [""; 0]);
}
