//! The world of a solved lab as it would be after a mutant's edit, if all that runs went on as well as before.
//!
//! So a check that fails here fails for what the edit declares. One that passes here may still fail on a cluster.

use serde_json::Value;

use super::edit::Edit;
use crate::changes::merge::merge;
use crate::check::{Probe, Reading, World, runs_template_of};
use crate::object::{FromJson, Object, Observed};

fn is_same(observed: &Observed, object: &Object) -> bool {
    (observed.kind(), observed.namespace(), observed.name()) == (object.kind(), object.namespace(), object.name())
}

fn objects(world: &World) -> impl Iterator<Item = &Observed> {
    world.listings.values().flatten().flat_map(|listing| listing.values())
}

fn children(world: &World, uid: &str) -> Vec<Object> {
    objects(world).filter(|it| it.owner_uids().contains(&uid)).map(|it| it.json().clone()).collect()
}

/// What the object's controllers have made goes with it: a Deployment's ReplicaSets, and their pods.
fn forget_with_descendants(world: &mut World, object: &Object) {
    let uid = objects(world).find(|it| is_same(it, object)).map(|it| it.uid().to_owned());
    world.listings.values_mut().flatten().for_each(|listing| listing.retain(|_, it| !is_same(it, object)));
    for child in uid.map(|uid| children(world, &uid)).unwrap_or_default() {
        forget_with_descendants(world, &child);
    }
}

fn put(world: &mut World, mut object: Object) -> Option<()> {
    // The kubelet reports the resources that are in force, and would report those of the spec.
    for list in ["/status/containerStatuses", "/status/initContainerStatuses"] {
        for status in object.0.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            status.as_object_mut()?.retain(|key, _| key != "resources" && key != "allocatedResources");
        }
    }
    let observed = Observed::from_json(object).ok()?;
    for (_, listing) in world.listings.iter_mut().filter(|(source, _)| source.lists(observed.as_object())) {
        listing.iter_mut().for_each(|listing| drop(listing.insert(observed.key(), observed.clone())));
    }
    Some(())
}

/// Gives a workload's current ReplicaSet and pods its new template. Those of an earlier revision may still be there.
fn roll_out(world: &mut World, live: &Object, edited: &Object) -> Option<()> {
    let [was, is] = [live, edited].map(|object| &object["spec"]["template"]);
    for mut child in children(world, live.uid()) {
        match child.kind() {
            _ if edited["spec"]["replicas"] == 0 => forget_with_descendants(world, &child),
            _ if edited["spec"]["paused"] == true => {}
            "Pod" => put(world, Object(merge(was, is, &child)))?,
            "ReplicaSet" if runs_template_of(&child, live) => {
                let before = child.clone();
                child.0["spec"]["template"] = merge(was, is, &child["spec"]["template"]);
                roll_out(world, &before, &child)?;
                put(world, child)?;
            }
            _ => {}
        }
    }
    Some(())
}

fn change(world: &mut World, live: &Object, mut edited: Object) -> Option<()> {
    roll_out(world, live, &edited)?;
    // Nobody can tell how more pods, or fewer, would do. So the controller is taken not to have seen the change.
    let is_scaled = edited["spec"]["replicas"] != live["spec"]["replicas"] && edited["spec"]["replicas"] != 0;
    if let Some(generation) = live["metadata"]["generation"].as_u64() {
        edited.0["metadata"]["generation"] = (generation + u64::from(is_scaled)).into();
    }
    put(world, edited)
}

/// For a patch or a remaking, `changed` holds the object as it is on the cluster, and as it would then be there.
pub fn imagine(solved: &World, edit: &Edit, changed: Option<(&Object, Object)>) -> Option<World> {
    let mut world = solved.clone();
    match edit {
        Edit::Patch { .. } => changed.and_then(|(live, edited)| change(&mut world, live, edited))?,
        Edit::Remake { object, .. } => {
            let (live, mut edited) = changed?;
            // A workload's pods know their owner by its UID.
            if object.pod_spec().is_null() {
                edited.0["metadata"]["uid"] = "made-again".into();
            }
            change(&mut world, live, edited)?;
        }
        Edit::Create(object) => put(&mut world, object.clone())?,
        Edit::Delete { object, .. } => forget_with_descendants(&mut world, object),
        Edit::Write { path, after, .. } => {
            world.samples.entry(Probe::file(None, path)).or_default().push(Reading::File(after.clone()));
        }
    }
    Some(world)
}
