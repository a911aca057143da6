//! What a lab must be beyond its types.

use std::collections::HashSet;

use super::model::{CONTROL_PLANE_NODE, Lab, Role, Step, WORKER_NODE};
use super::need::Need;
use super::source::Place;
use crate::check::Check;
use crate::paths::stays_below;

pub const LONGEST_ID: usize = 40;

pub type Problem = (Place, String);

/// An id has lower-case letters, digits and hyphens, and is short enough to be part of a namespace's name.
pub fn is_id(id: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    (1..=LONGEST_ID).contains(&id.len()) && id.chars().all(is_plain) && !id.starts_with('-') && !id.ends_with('-')
}

pub const ID_RULE: &str = "an id is 1 to 40 lower-case letters, digits and inner hyphens";

/// Splits `key=value:Effect`, in which the value is optional.
pub fn parse_taint(taint: &str) -> Option<(&str, &str, &str)> {
    let (pair, effect) = taint.rsplit_once(':')?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    ["NoSchedule", "PreferNoSchedule", "NoExecute"].contains(&effect).then_some((key, value, effect))
}

#[derive(Default)]
struct Problems(Vec<Problem>);

impl Problems {
    fn unless(&mut self, is_fine: bool, place: &Place, cause: &str) {
        if !is_fine {
            self.0.push((place.clone(), cause.to_owned()));
        }
    }

    fn checks(&mut self, checks: &[Check], place: &Place, may_ask: bool) {
        for (index, check) in checks.iter().enumerate() {
            let place = place.index(index);
            self.0.extend(check.validate().err().map(|cause| (place.clone(), cause)));
            self.unless(may_ask || !check.is_question(), &place, "a question belongs in a step's `checks`");
            self.unless(
                may_ask || check.clone().resolve_once(&[]).is_ok(),
                &place,
                "`once` belongs in a step's `checks`",
            );
        }
    }

    fn own_cluster(&mut self, lab: &Lab) {
        let place = Place::at("needs");
        let has = |need| lab.needs.contains(&need);
        let suits =
            |need: &Need| need.is_of_own_cluster() || matches!(need, Need::Helm | Need::Dns | Need::ClusterWide);
        if has(Need::ControlPlane) {
            let cause = "a control-plane lab has a cluster of its own, so its only other needs are `helm` and `dns`";
            self.unless(lab.needs.iter().all(suits) && lab.wants.is_empty(), &place, cause);
            let cause = "a lab has `worker` or `unjoined-worker`, not both";
            self.unless(!(has(Need::Worker) && has(Need::UnjoinedWorker)), &place, cause);
        } else {
            let cause = "`worker`, `unjoined-worker`, `kubernetes-1.33` and `node-tools` go with `control-plane`";
            self.unless(!lab.needs.iter().any(|need| need.is_of_own_cluster()), &place, cause);
        }
        let has_worker = has(Need::Worker) || has(Need::UnjoinedWorker);
        for node in lab.checks().flat_map(Check::places).flatten() {
            self.unless(lab.has_node_shell(), &place, "a check on a node needs `control-plane` or `node-shell`");
            let is_there = !has(Need::ControlPlane) || node == CONTROL_PLANE_NODE || has_worker && node == WORKER_NODE;
            self.unless(
                is_there,
                &place,
                &format!("a check looks at `{node}`, which this lab's cluster does not have"),
            );
        }
    }

    fn step(&mut self, step: &Step, place: &Place, is_first: bool) {
        self.unless(is_id(&step.id), &place.key("id"), ID_RULE);
        self.unless(!step.checks.is_empty(), &place.key("checks"), "a step needs at least one check");
        self.checks(&step.checks, &place.key("checks"), true);
        for (index, check) in step.checks.iter().enumerate() {
            let cause = "a step has the same points on every cluster, so put `onlyWith` on an item of `all`";
            self.unless(check.only_with.is_none(), &place.key("checks").index(index), cause);
        }
        self.checks(&step.guards, &place.key("guards"), false);
        let has_outcomes = step.graded().any(|(role, _)| role == Role::Outcome);
        let only_observes = is_first && step.cheats.is_empty() && step.guards.is_empty();
        self.unless(!has_outcomes || only_observes, place, "this step checks the cluster, but has no solutions");
        for (position, (_, check)) in step.graded().enumerate() {
            let (list, index) =
                position.checked_sub(step.checks.len()).map_or(("checks", position), |index| ("guards", index));
            if let Some(id) = &check.id {
                let cause = format!("duplicate check id `{id}`");
                self.unless(step.position_of(id) == Some(position), &place.key(list).index(index), &cause);
            }
        }
        for (index, cheat) in step.cheats.iter().enumerate() {
            let is_possible = cheat.costs.is_none_or(|costs| (1..=step.possible()).contains(&costs));
            let place = place.key("cheats").index(index);
            self.unless(is_possible, &place.key("costs"), "a cheat costs from 1 point to all the points of its step");
            let is_caught = cheat.catchers().next().is_some();
            self.unless(is_caught, &place.key("caughtBy"), "name at least one check or guard that catches this cheat");
        }
        for (index, accepted) in step.accepted_mutants.iter().enumerate() {
            let place = place.key("acceptedMutants").index(index);
            self.unless(
                !accepted.because.trim().is_empty(),
                &place,
                "say in `because` why the text allows this mutant",
            );
        }
        let cheats = step.cheats.iter().enumerate().flat_map(|(i, cheat)| {
            cheat.catchers().map(move |name| (place.key("cheats").index(i).key("caughtBy"), name))
        });
        let hints = step
            .hints
            .iter()
            .enumerate()
            .filter_map(|(i, hint)| Some((place.key("hints").index(i).key("when"), hint.when.as_deref()?)));
        for (place, name) in cheats.chain(hints) {
            let cause = format!("no check or guard of this step has the `id` or `says` `{name}`");
            self.unless(step.position_of(name).is_some(), &place, &cause);
        }
    }
}

/// What keeps a lab from running.
pub fn broken(lab: &Lab) -> Vec<Problem> {
    let mut problems = Problems::default();
    problems.unless(!lab.steps.is_empty(), &Place::at("steps"), "a lab needs at least one step");
    problems.checks(&lab.outcome, &Place::at("outcome"), false);
    for (index, action) in lab.setup.iter().enumerate() {
        let place = Place::at("setup").index(index);
        let given = [action.apply.is_some(), action.run.is_some(), !action.awaits.is_empty()];
        problems.unless(
            given.iter().filter(|given| **given).count() == 1,
            &place,
            "give one of `apply`, `run` and `await`",
        );
        problems.checks(&action.awaits, &place.key("await"), false);
    }
    let mut step_ids = HashSet::new();
    for (index, step) in lab.steps.iter().enumerate() {
        let place = Place::at("steps").index(index);
        problems.unless(step_ids.insert(&step.id), &place.key("id"), &format!("duplicate step id `{}`", step.id));
        problems.step(step, &place, index == 0);
    }
    let cheats = lab.steps.iter().flat_map(|step| &step.cheats).map(|cheat| cheat.only_with);
    let others = lab.setup.iter().map(|action| action.only_with).chain(cheats).flatten();
    for name in lab.checks().flat_map(Check::addons).chain(others.map(|addon| addon.name())) {
        let is_wanted = lab.wants.iter().any(|addon| addon.name() == name);
        problems.unless(is_wanted, &Place::at("wants"), &format!("`onlyWith` names `{name}`, which `wants` must list"));
    }
    let learner = &lab.learner;
    let stays_inside = lab.nodes.is_empty()
        && learner.creates.is_empty()
        && learner.node_labels.is_empty()
        && learner.node_taints.is_empty()
        && learner.nodes.is_empty();
    let cause = "a lab with `nodes` or `learner` must list `cluster-wide` in `needs`";
    problems.unless(stays_inside || lab.needs.contains(&Need::ClusterWide), &Place::at("needs"), cause);
    let is_repaired = !lab.needs.contains(&Need::NodeShell) || !learner.nodes.is_empty();
    problems.unless(is_repaired, &Place::at("needs"), "with `node-shell`, list the nodes to repair in `learner.nodes`");
    problems.own_cluster(lab);
    let is_web = lab.docs.as_ref().is_none_or(|url| url.starts_with("https://") && !url.contains(char::is_whitespace));
    problems.unless(is_web, &Place::at("docs"), "`docs` is an address that starts with `https://`");
    for path in lab.files.keys() {
        let is_below = stays_below(path);
        problems.unless(is_below, &Place::at("files").key(path), "a file's path is relative, and has no `.` or `..`");
    }
    let all_named = learner.creates.iter().all(|selector| selector.name.is_some());
    problems.unless(all_named, &Place::at("learner").key("creates"), "name each object, as `kind/name`");
    let taints_parse = lab.nodes.iter().flat_map(|node| &node.taints).all(|taint| parse_taint(taint).is_some());
    problems.unless(taints_parse, &Place::at("nodes"), "write a taint as `key=value:NoSchedule`");
    problems.0
}

/// What lets a lab run, but keeps `verify` from proving it.
pub fn unproven(lab: &Lab) -> Vec<Problem> {
    let mut problems = Problems::default();
    for (index, step) in lab.steps.iter().enumerate().filter(|(_, step)| !step.unverified) {
        let place = Place::at("steps").index(index);
        problems.unless(step.possible() > 0, &place, "this step earns no points; give it solutions, or a question");
        if step.is_hands_on() {
            problems.unless(
                step.solutions.len() >= 2,
                &place.key("solutions"),
                "a hands-on step needs at least two solutions",
            );
            problems.unless(step.cheats.len() >= 2, &place.key("cheats"), "a hands-on step needs at least two cheats");
        }
    }
    problems.0
}
