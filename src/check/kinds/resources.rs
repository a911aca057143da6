//! `resources` and `podResources`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, refuse_if};
use crate::check::compare::Compare;
use crate::check::finding::settle;
use crate::check::{Finding, Judged, Scene, State, Subject};
use crate::pod::{self, Container, Side};
use crate::quantity::Quantity;
use crate::text::joined;

type Wanted = BTreeMap<String, Compare>;

/// `validate` admits only the two sides.
fn split(key: &str) -> (Side, &str) {
    let (side, name) = key.split_once('.').unwrap_or((key, ""));
    (if side == "limits" { Side::Limits } else { Side::Requests }, name)
}

fn describe(wanted: &Wanted) -> String {
    joined(wanted.iter().map(|(key, comparison)| format!("{key} {}", comparison.describe())), ", ")
}

fn validate(wanted: &Wanted) -> Result<(), String> {
    refuse_if(wanted.is_empty(), "name a resource, such as `limits.memory`")?;
    wanted.iter().try_for_each(|(key, comparison)| match key.split_once('.').unwrap_or_default() {
        ("requests" | "limits", name)
            if ["cpu", "memory", "ephemeral-storage"].contains(&name)
                || name.contains('/')
                || name.starts_with("hugepages-") =>
        {
            comparison.validate_amounts()
        }
        _ => Err(format!("`{key}` is not a resource; write `requests.cpu`, `limits.memory` or the like")),
    })
}

fn judge_value(key: &str, comparison: &Compare, value: Option<&str>) -> Finding {
    // To the kubelet, a limit or a request of zero is the same as none.
    let value = value.filter(|_| pod::amount(value).is_some_and(|amount| amount != Quantity::ZERO));
    Finding::of(comparison.accepts(value), format!("{key} is {}", value.unwrap_or("not set")))
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Resources(Wanted);

impl Resources {
    fn in_force(&self, container: &Container) -> Finding {
        Finding::all(self.0.iter().map(|(key, comparison)| {
            let (side, name) = split(key);
            judge_value(key, comparison, container.resource(side, name))
        }))
    }

    /// What a template leaves out may be filled in on admission, so only what it states can be wrong.
    fn declared(&self, container: &Container) -> Finding {
        let stated = self.0.iter().filter_map(|(key, comparison)| {
            let (side, name) = split(key);
            Some(judge_value(key, comparison, Some(container.declared(side, name)?)))
        });
        Finding::all(stated.chain([Finding::of(true, "")]))
    }
}

impl Test for Resources {
    fn expected(&self, _: &str) -> String {
        describe(&self.0)
    }

    fn observes_only_their_own(&self) -> bool {
        true
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let running = subject.each_container(|_, container| Ok(self.in_force(container)))?;
        let mut objects = subject.owners.clone();
        objects.retain(|owner| owner.pod_spec().is_some());
        let templates = Subject { objects, ..subject.clone() };
        let declared = settle(templates.each_container(|_, container| Ok(self.declared(container))));
        Ok(if running.state == State::Pass && declared.state == State::Fail { declared } else { running })
    }

    fn validate(&self) -> Result<(), String> {
        validate(&self.0)
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct PodResources(Wanted);

impl Test for PodResources {
    fn expected(&self, _: &str) -> String {
        format!("whole pod's {}", describe(&self.0))
    }

    fn observes_only_their_own(&self) -> bool {
        true
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_pod(|pod| {
            Ok(Finding::all(self.0.iter().map(|(key, comparison)| {
                let (side, name) = split(key);
                let total = pod::effective(pod, side, name);
                Finding::of(comparison.accepts_amount(total), format!("{key} comes to {}", total.as_resource(name)))
            })))
        })
    }

    fn validate(&self) -> Result<(), String> {
        validate(&self.0)
    }
}
