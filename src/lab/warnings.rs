//! What is likely a mistake in a lab, and yet does not keep it from running.

use super::custom_kinds::CustomKinds;
use super::file::Rendered;
use super::model::{Cheat, Lab};
use super::need::Need;
use super::reach;
use super::rules::is_id;
use super::source::{Place, Warning};
use crate::check::{Check, Selector};
use crate::error::Error;
use crate::object::{Fields, Object, kinds};

fn placed_checks(lab: &Lab) -> Vec<(Place, &Check)> {
    let mut lists = vec![(Place::at("outcome"), &lab.outcome)];
    for (index, action) in lab.setup.iter().enumerate() {
        lists.push((Place::at("setup").index(index).key("await"), &action.awaits));
    }
    for (index, step) in lab.steps.iter().enumerate() {
        let place = Place::at("steps").index(index);
        lists.extend([(place.key("checks"), &step.checks), (place.key("guards"), &step.guards)]);
    }
    let lists = lists.into_iter();
    lists.flat_map(|(place, checks)| checks.iter().enumerate().map(move |(i, check)| (place.index(i), check))).collect()
}

fn unknown_kind(selector: &Selector, custom: &CustomKinds) -> Option<Error> {
    let kind = &selector.kind;
    if kinds::built_in(kind).is_some() || custom.defines(kind) {
        return None;
    }
    let warning = Error::input(format!("the kind `{kind}` is neither built into Kubernetes nor defined by this lab"));
    Some(match kinds::meant(kind, &custom.named) {
        Some(meant) => warning.hint(format!("did you mean `{meant}`?")),
        None => warning.hint("apply its CustomResourceDefinition in `setup`, or name it in `learner.creates`"),
    })
}

pub fn about_checks(rendered: &Rendered, lab: &Lab) -> Vec<Warning> {
    let custom = CustomKinds::of(rendered, lab);
    let mut warnings = Vec::new();
    let objects: Vec<&Object> = rendered.manifests.values().flatten().collect();
    for (place, check) in placed_checks(lab) {
        let kinds = check.selectors().into_iter().filter_map(|selector| unknown_kind(selector, &custom));
        let lists = check.lists_searched_as_text(&objects).into_iter().map(|path| {
            Error::input(format!("`{path}` is a list, and `contains` also matches a part of one of its items"))
                .hint("`includes` tests for a whole item")
        });
        warnings.extend(kinds.chain(lists).map(|warning| (place.clone(), warning)));
    }
    for (index, selector) in lab.learner.creates.iter().enumerate() {
        let place = Place::at("learner").key("creates").index(index);
        warnings.extend(unknown_kind(selector, &custom).map(|warning| (place, warning)));
    }
    warnings
}

/// For a lab that does not list `cluster-wide`: the first object of each manifest that needs it.
pub fn about_reach(rendered: &Rendered, lab: &Lab, namespace: &str) -> Vec<Warning> {
    let outside = lab.setup.iter().enumerate().filter_map(|(index, action)| {
        let objects = rendered.manifests.get(action.apply.as_ref()?)?;
        let object = objects.iter().find(|object| reach::is_outside(object, namespace))?.reference();
        let cause = format!("{object} is outside the lab's namespace, so the lab is treated as `cluster-wide`");
        Some((Place::at("setup").index(index), Error::input(cause).hint("list `cluster-wide` in `needs`")))
    });
    outside.collect()
}

/// The namespace that one command of kubectl or Helm works in or makes.
fn namespace_in(command: &str) -> Option<&str> {
    let words = command.split_whitespace().skip_while(|word| !["kubectl", "helm"].contains(word));
    let words: Vec<&str> = words.take_while(|word| *word != "--").collect();
    if words.iter().any(|word| *word == "template" || word.starts_with("--dry-run")) {
        return None;
    }
    let named = (1..words.len()).find_map(|at| match &words[at..] {
        ["-n" | "--namespace", name, ..] | ["create", "namespace" | "ns", name, ..] => Some(*name),
        [word, ..] => word.strip_prefix("--namespace=").or(word.strip_prefix("-n=")),
        [] => None,
    });
    named.map(|name| name.trim_matches(['"', '\''])).filter(|name| is_id(name))
}

/// For a lab that does not list `cluster-wide`: the checks and the commands that name a namespace of their own.
pub fn about_namespaces(lab: &Lab, own: &str) -> Vec<Warning> {
    let is_shared = !lab.needs.contains(&Need::ControlPlane) && !lab.needs.contains(&Need::ClusterWide);
    let is_fixed = |name: &&str| is_shared && *name != own && !name.starts_with("kube-");
    let of_checks = placed_checks(lab).into_iter().filter_map(|(place, check)| {
        Some((place, check.selectors().into_iter().filter_map(|it| it.namespace.as_deref()).find(is_fixed)?))
    });
    let of_scripts = lab.scripts().into_iter().filter_map(|(place, script)| {
        Some((place, script.split(['\n', ';', '|', '&', '(', ')']).filter_map(namespace_in).find(is_fixed)?))
    });
    let warn = |(place, name): (Place, &str)| {
        let warning = Error::input(format!("the namespace `{name}` is fixed, so every attempt shares it"));
        (place, warning.hint("use the lab's own, `{{ namespace }}`, or list `cluster-wide` in `needs`"))
    };
    of_checks.chain(of_scripts).map(warn).collect()
}

/// The first image of each manifest that the built-in cluster cannot pull.
pub fn about_images(rendered: &Rendered, lab: &Lab, lacks: &dyn Fn(&str) -> bool) -> Vec<Warning> {
    let lacking = lab.setup.iter().enumerate().filter_map(|(index, action)| {
        let containers = rendered.manifests.get(action.apply.as_ref()?)?.iter().flat_map(Object::containers);
        let image = containers.map(|container| container["image"].text()).find(|image| lacks(image))?;
        let warning = Error::input(format!("the built-in cluster cannot pull the image {image}"))
            .hint(format!("use one of `podlab image list`, or have learners run `podlab image add {image}`"));
        Some((Place::at("setup").index(index), warning))
    });
    lacking.collect()
}

/// The checks and guards that no cheat names. Doing nothing may fail one, and that shows nothing about a near miss.
pub fn about_cheats(lab: &Lab) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (index, step) in lab.steps.iter().enumerate().filter(|(_, step)| !step.unverified && !step.cheats.is_empty()) {
        let named: Vec<&str> = step.cheats.iter().flat_map(Cheat::catchers).collect();
        for (list, checks) in [("checks", &step.checks), ("guards", &step.guards)] {
            let is_unnamed = |check: &Check| !check.is_question() && !named.iter().any(|name| check.is_called(name));
            warnings.extend(checks.iter().enumerate().filter(|(_, check)| is_unnamed(check)).map(|(at, check)| {
                let warning = Error::input(format!("no cheat names \"{}\"", check.says()))
                    .hint("add a near miss that it must catch, or list it in the `caughtBy` of a cheat that fails it");
                (Place::at("steps").index(index).key(list).index(at), warning)
            }));
        }
    }
    warnings
}

pub fn about_proof(lab: &Lab) -> Option<Warning> {
    let warning = Error::input("this lab is unverified, so `verify` skips it")
        .hint("give each hands-on step two solutions and two cheats, and remove each `unverified`");
    Some((Place::at("steps").index(lab.steps.iter().position(|step| step.unverified)?).key("unverified"), warning))
}
