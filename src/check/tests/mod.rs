//! The verdict rules, on objects captured from a real cluster.

mod answers;
mod connections;
mod cut;
mod handed_in;
mod holds;
mod lists;
mod nodes;
mod once;
mod policies;
mod questions;
mod rights;
mod routes;
mod samples;
mod shipped;
mod tools;
mod traffic;
mod trials;
mod verdicts;
mod wording;

use serde_json::Value;

use super::*;
use crate::object::{Object, Observed, parsed};

const NAMESPACE: &str = "capture";

/// A Deployment `hog` under a 100Mi limit, in a crash loop; then with 200Mi and Ready; then with a new revision that
/// cannot be scheduled, while the old pod runs on.
const CRASH_LOOP: &str = include_str!("captures/crash-loop.json");
const FIXED: &str = include_str!("captures/fixed.json");
const STALLED: &str = include_str!("captures/stalled.json");

struct Stage {
    objects: Vec<Object>,
    baseline: Baseline,
    world: World,
}

fn check(yaml: &str) -> Check {
    let check: Check = serde_json::from_value(serde_saphyr::from_str(yaml).unwrap()).unwrap();
    check.validate().unwrap();
    check
}

/// Why the check is refused.
fn mistake(yaml: &str) -> String {
    let parsed = serde_json::from_value::<Check>(serde_saphyr::from_str(yaml).unwrap());
    parsed.map_or_else(|error| error.to_string(), |check| check.validate().unwrap_err())
}

impl Stage {
    fn of(capture: &str) -> Self {
        let objects: Vec<Object> = serde_json::from_str(capture).unwrap();
        let deployment = objects.iter().filter(|object| object.kind() == "Deployment").cloned().collect();
        let world = World { namespace: NAMESPACE.to_owned(), ..World::default() };
        Self { objects, baseline: [("deployment/hog".to_owned(), deployment)].into(), world }
    }

    /// From YAML documents. Those that name no namespace are in the lab's, unless their kind has none.
    fn with(documents: &[&str]) -> Self {
        let object = |yaml: &&str| {
            let mut object = Object(serde_saphyr::from_str(yaml).unwrap());
            let is_namespaced = !object.kind().starts_with("Cluster") && !matches!(object.kind(), "Namespace" | "Node");
            if is_namespaced && object.namespace().is_empty() {
                object.0["metadata"]["namespace"] = NAMESPACE.into();
            }
            object
        };
        Self { objects: documents.iter().map(object).collect(), ..Self::of("[]") }
    }

    fn edit(mut self, kind: &str, edit: impl Fn(&mut Value)) -> Self {
        self.objects.iter_mut().filter(|object| object.kind() == kind).for_each(|object| edit(&mut object.0));
        self
    }

    fn without(mut self, kind: &str) -> Self {
        self.objects.retain(|object| object.kind() != kind);
        self
    }

    fn look(&self, check: &Check) -> (Finding, Wants) {
        let scene = Scene::new(&self.world, &self.baseline);
        (check.judge(&scene), scene.into_wants())
    }

    fn judge_with(&mut self, yaml: &str, readings: &[Reading]) -> Finding {
        self.judge_check(&check(yaml), readings)
    }

    /// Lists whatever the check asks for, as the observer would, and gives each probe these readings.
    fn judge_check(&mut self, check: &Check, readings: &[Reading]) -> Finding {
        self.world.samples.clear();
        loop {
            let (finding, mut wants) = self.look(check);
            wants.sources.retain(|source| !self.world.listings.contains_key(source));
            wants.probes.retain(|probe| !readings.is_empty() && !self.world.samples.contains_key(probe));
            if wants.sources.is_empty() && wants.probes.is_empty() {
                return finding;
            }
            for source in wants.sources {
                let all = self.objects.iter().map(|it| parsed::<Observed>(it.0.clone()));
                let listing = all.filter(|it| source.lists(it.as_object())).map(|it| (it.key(), it)).collect();
                self.world.listings.insert(source, Ok(listing));
            }
            for probe in wants.probes {
                let series = self.world.samples.entry(probe).or_default();
                readings.iter().for_each(|reading| series.push(reading.clone()));
            }
        }
    }

    fn state(&mut self, yaml: &str) -> State {
        self.judge_with(yaml, &[]).state
    }
}
