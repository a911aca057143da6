//! What is likely a mistake in a lab, and yet does not keep it from running.

use super::custom_kinds::CustomKinds;
use super::file::Rendered;
use super::model::Lab;
use super::source::Place;
use super::{kinds, reach};
use crate::check::{Check, Selector};
use crate::error::Error;
use crate::object::Object;

pub type Warning = (Place, Error);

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
    let (custom, mut warnings) = (CustomKinds::of(rendered, lab), Vec::new());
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
