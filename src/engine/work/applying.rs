//! Makes saved changes again, on a fresh setup.

use std::cell::RefCell;
use std::time::Duration;

use k8s_openapi::Resource;
use serde_json::{Value, json};

use super::machine;
use super::reach::Reach;
use crate::changes::{Changes, ObjectChange, State, merge};
use crate::check::is_object_name;
use crate::cluster::{ApiError, ApiPath, ApiResult, Cluster, Served};
use crate::engine::journal::Journal;
use crate::engine::{Attempt, Link};
use crate::error::Result;
use crate::object::{Fields, KubeObject, Object, OrEmpty, Parts, PersistentVolumeClaim, Pod, ReplicaSet, StatefulSet};
use crate::wait::{Look, until};

/// A new kind, account or quota takes the API server a moment to honour.
const CATCHING_UP_LIMIT: Duration = Duration::from_secs(10);
const DELETION_LIMIT: Duration = Duration::from_secs(90);
const SETTLING_LIMIT: Duration = Duration::from_secs(90);
const WORKLOADS: [&str; 8] =
    ["CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "ReplicationController", "StatefulSet"];

/// A change that could not be made, and why.
pub(super) type Refusal<'a> = (&'a ObjectChange, String);

/// What others depend on comes first, and pods come last, so that they start with all that they need. A rule that
/// `follows_a_pod` comes after even those, since it might not have admitted that pod.
fn turn_of(object: &Object, follows_a_pod: bool) -> u8 {
    match object.kind() {
        "LimitRange" | "Namespace" | "ResourceQuota" if follows_a_pod => 5,
        "Namespace" | "CustomResourceDefinition" | "Node" => 0,
        _ if object.namespace().is_empty() => 1,
        _ if !object["metadata"]["ownerReferences"].is_null() => 4,
        kind if WORKLOADS.contains(&kind) => 3,
        _ => 2,
    }
}

fn in_order_of_applying(changes: &[ObjectChange]) -> Vec<&ObjectChange> {
    let is_new_pod = |change: &ObjectChange| {
        matches!(change, ObjectChange::Made(_) | ObjectChange::Replaced { .. }) && change.object().kind() == "Pod"
    };
    let first_pod = changes.iter().position(is_new_pod).unwrap_or(changes.len());
    let mut ordered: Vec<_> = changes.iter().enumerate().collect();
    ordered.sort_by_key(|(at, change)| turn_of(change.object(), *at > first_pod));
    ordered.into_iter().map(|(_, change)| change).collect()
}

/// The parts of the object that only a subresource may change, in the order in which to change them.
fn subresources(live: &Value, wanted: &Value) -> Vec<&'static str> {
    let differs = |pointer: &str| live.pointer(pointer) != wanted.pointer(pointer);
    let is_resized = |index| differs(&format!("/spec/containers/{index}/resources"));
    let is_pod = live["kind"] == "Pod";
    let parts = [
        ("resize", is_pod && (0..live["spec"]["containers"].items().len()).any(is_resized)),
        ("ephemeralcontainers", is_pod && differs("/spec/ephemeralContainers")),
        ("approval", live["kind"] == "CertificateSigningRequest" && differs("/status/conditions")),
    ];
    parts.into_iter().filter(|(_, is_changed)| *is_changed).map(|(name, _)| name).collect()
}

/// The object less the parts that no request to create it can give it.
fn as_first_created(object: &Object) -> Object {
    let mut object = object.clone();
    object.0.get_mut("spec").and_then(|spec| spec.as_object_mut()?.shift_remove("ephemeralContainers"));
    if object.kind() == "CertificateSigningRequest" {
        object.0.as_object_mut().and_then(|fields| fields.shift_remove("status"));
    }
    object
}

fn refused(message: &str) -> ApiError {
    ApiError::Refused { code: 400, message: message.to_owned() }
}

struct Applier<'a> {
    cluster: &'a Cluster,
    journal: Journal<'a>,
    reach: Reach,
}

impl Applier<'_> {
    /// The object's collection. Whatever was saved, nothing is touched that cleanup would not put back.
    async fn collection_of(&self, object: &Object) -> Result<ApiResult<ApiPath>> {
        let Some(kind) = self.cluster.kind_of(object).await? else {
            return Ok(Err(ApiError::Refused { code: 404, message: "the cluster has no such kind".to_owned() }));
        };
        let collection = ApiPath::of(&kind, Some(object.namespace()));
        let is_declared = |path: ApiPath| self.reach.objects.contains(&path);
        let definition = crate::object::CustomResourceDefinition::named(&format!("{}.{}", kind.plural, kind.group));
        let is_the_labs = kind.is_namespaced && self.reach.namespaces.contains(object.namespace())
            || is_declared(collection.named(object.name()))
            || is_declared(crate::object::Namespace::named(object.namespace()).read_as())
            || !kind.is_namespaced && is_declared(definition.read_as())
            || kind.name == "Node" && self.reach.nodes.contains_key(object.name());
        Ok(if is_the_labs { Ok(collection) } else { Err(refused("it is no part of the lab as that is now")) })
    }

    /// Returns the object's UID, if there was one to delete.
    async fn delete(&self, path: &ApiPath, is_held: bool) -> ApiResult<Option<String>> {
        let Some(live) = self.cluster.find(path).await? else { return Ok(None) };
        self.cluster.delete(path, live.uid()).await?;
        if is_held {
            return Ok(None);
        }
        // It did go, so the learner must have cleared its way.
        let finalizers = live["metadata"]["finalizers"].items();
        if finalizers.iter().any(|name| !name.text().contains("kubernetes.io/")) {
            self.cluster.patch(path, &json!({"metadata": {"finalizers": null}})).await?;
        }
        if live.kind() == "PersistentVolumeClaim" {
            let pods = Pod::within(live.namespace());
            for pod in self.cluster.list(&pods).await? {
                let mut claims = pod.spec().volumes.or_empty().iter().flat_map(|it| &it.persistent_volume_claim);
                if claims.any(|claim| claim.claim_name == live.name()) {
                    self.cluster.delete(&pods.named(pod.name()), pod.uid()).await?;
                }
            }
        }
        Ok(Some(live.uid().to_owned()))
    }

    /// The owners have other UIDs than they had. A reference to one that is gone would have the object deleted.
    async fn with_living_owners(&self, object: &Object) -> Result<Object> {
        let mut owners = Vec::new();
        // The API server takes any text for an owner's name, and it becomes a part of a path here.
        for owner in object["metadata"]["ownerReferences"].items().iter().filter(|it| is_object_name(it["name"].text()))
        {
            let metadata = json!({"metadata": {"name": owner["name"], "namespace": object.namespace()}});
            let named = Object(merge(&json!({}), &metadata, owner));
            let Ok(collection) = self.collection_of(&named).await? else { continue };
            let living = self.cluster.find(&collection.named(named.name())).await?;
            owners.extend(living.map(|it| merge(&json!({}), &json!({"uid": it.uid()}), owner)));
        }
        let mut object = object.clone();
        if !object["metadata"]["ownerReferences"].is_null() {
            object.0["metadata"]["ownerReferences"] = owners.into();
        }
        Ok(object)
    }

    async fn create(&self, collection: &ApiPath, object: &Object) -> Result<ApiResult<Object>> {
        let object = as_first_created(object);
        if self.reach.namespaces.contains(object.namespace()) {
            return Ok(self.cluster.post(&collection.as_kubectl(), &object).await);
        }
        // Cleanup deletes by UID, and this one may take the place of the setup's.
        self.journal.try_to_create(&collection.as_kubectl(), object).await
    }

    async fn update(&self, path: &ApiPath, before: &Value, after: &Object, mut live: Object) -> ApiResult<()> {
        for subresource in subresources(&live, &merge(before, after, &live)) {
            live = self.cluster.put(&path.named(subresource), &merge(before, after, &live)).await?;
        }
        let wanted = merge(before, after, &live);
        if wanted != live.0 {
            self.cluster.put(&path.as_kubectl(), &wanted).await?;
        }
        // A request that changes a field takes it from its owners, so they are named again by one that changes none.
        if let managers @ Value::Array(_) = &after["metadata"]["managedFields"] {
            self.cluster.patch(path, &json!({"metadata": {"managedFields": managers}})).await?;
        }
        Ok(())
    }

    async fn write(&self, change: &ObjectChange) -> Result<ApiResult<()>> {
        let collection = match self.collection_of(change.object()).await? {
            Ok(collection) => collection,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let after = self.with_living_owners(change.object()).await?;
        let path = collection.named(after.name());
        let found = self.cluster.find(&path).await?;
        let before = match change {
            ObjectChange::Changed { before, .. } => before.0.clone(),
            // What admission adds to a new object must stay. A pod that is there already is from an earlier round.
            _ if found.is_none() || after.kind() == Pod::KIND => as_first_created(&after).0,
            _ => json!({}),
        };
        let live = match found {
            Some(live) => Ok(live),
            None => self.create(&collection, &after).await?,
        };
        Ok(match live {
            Ok(live) => self.update(&path, &before, &after, live).await,
            Err(refusal) => Err(refusal),
        })
    }

    /// A StatefulSet would make a claim again before the learner's could take its name. So this scales each such set to
    /// zero, and returns it with the number of replicas that it is to have afterwards.
    async fn hold_stateful_sets(&self, changes: &[&ObjectChange]) -> Result<Vec<(ApiPath<StatefulSet>, i64)>> {
        let mut held = Vec::new();
        let replaced = changes.iter().filter(|change| matches!(change, ObjectChange::Replaced { .. }));
        for claim in replaced.map(|it| it.object()).filter(|it| it.kind() == PersistentVolumeClaim::KIND) {
            let sets = StatefulSet::within(claim.namespace());
            for set in self.cluster.list(&sets).await? {
                let path = sets.named(set.name());
                let mut templates = set.spec().volume_claim_templates.or_empty().iter();
                let is_its = templates.any(|it| claim.name().starts_with(&format!("{}-{}-", it.name(), set.name())));
                if !is_its || held.iter().any(|(other, _)| ToString::to_string(other) == path.to_string()) {
                    continue;
                }
                let is_the_set = |it: &&Object| (it.kind(), it.name()) == (StatefulSet::KIND, set.name());
                let saved = changes.iter().map(|change| change.object()).find(is_the_set);
                let replicas = saved.and_then(|it| it["spec"]["replicas"].as_i64());
                self.cluster.patch(&path, &json!({"spec": {"replicas": 0}})).await?;
                held.push((path, replicas.or(set.spec().replicas.map(i64::from)).unwrap_or(1)));
            }
        }
        Ok(held)
    }

    async fn delete_all<'c>(&self, changes: &[&'c ObjectChange]) -> Result<Vec<Refusal<'c>>> {
        let mut refusals = Vec::new();
        let mut going = Vec::new();
        for change in changes.iter().rev() {
            let is_held = match change {
                ObjectChange::Deleted { is_held, .. } => *is_held,
                ObjectChange::Replaced { .. } => false,
                _ => continue,
            };
            // What is no part of the lab is not there to be deleted.
            let Ok(collection) = self.collection_of(change.object()).await? else { continue };
            let path = collection.named(change.object().name());
            match self.delete(&path, is_held).await {
                Ok(uid) => going.extend(uid.map(|uid| (*change, path, uid))),
                Err(error) if error.is(404) => {}
                Err(ApiError::Refused { message, .. }) => refusals.push((*change, message)),
                Err(error) => return Err(error.into()),
            }
        }
        let began = tokio::time::Instant::now();
        for (change, path, uid) in going {
            let is_gone = async |_| {
                let is_there = self.cluster.find(&path).await?.is_some_and(|live| live.uid() == uid);
                Ok(if is_there { Look::NotYet(()) } else { Look::Done(()) })
            };
            if until(DELETION_LIMIT.saturating_sub(began.elapsed()), is_gone).await? != Look::Done(()) {
                refusals.push((change, "the setup's object of that name does not go".to_owned()));
            }
        }
        Ok(refusals)
    }

    /// A pod that has another name now goes without its marks.
    async fn mark(&self, patches: &[Object]) -> Result<()> {
        for patch in patches {
            let Ok(collection) = self.collection_of(patch).await? else { continue };
            if let Err(error @ ApiError::Unreachable(_)) =
                self.cluster.patch(&collection.named(patch.name()).as_kubectl(), patch).await
            {
                return Err(error.into());
            }
        }
        Ok(())
    }

    /// One change may free what another needs, such as a node port. So what is refused is written again after the rest.
    async fn write_all<'c>(&self, mut changes: Vec<&'c ObjectChange>) -> Result<Vec<Refusal<'c>>> {
        loop {
            let count = changes.len();
            let refusals = self.write_each(changes).await?;
            if refusals.is_empty() || refusals.len() == count {
                return Ok(refusals);
            }
            changes = refusals.into_iter().map(|(change, _)| change).collect();
        }
    }

    async fn write_each<'c>(&self, changes: Vec<&'c ObjectChange>) -> Result<Vec<Refusal<'c>>> {
        let left = RefCell::new(changes);
        let refusals = RefCell::new(Vec::new());
        let round = async |_| {
            let mut later = Vec::new();
            for change in left.take() {
                match self.write(change).await? {
                    Ok(()) => {}
                    Err(ApiError::Refused { code: 400 | 422, message }) => {
                        refusals.borrow_mut().push((change, message))
                    }
                    Err(ApiError::Refused { message, .. }) => later.push((change, message)),
                    Err(error) => return Err(error.into()),
                }
            }
            left.replace(later.iter().map(|(change, _)| *change).collect());
            Ok(if later.is_empty() { Look::Done(()) } else { Look::NotYet(later) })
        };
        let last = until(CATCHING_UP_LIMIT, &round).await?;
        let mut refusals = refusals.take();
        if let Look::NotYet(later) = last {
            refusals.extend(later);
        }
        Ok(refusals)
    }
}

/// Takes the pods of the ReplicaSets that no rollout has emptied by itself. It returns whether there were any.
async fn empty_replica_sets(cluster: &Cluster, changes: &Changes) -> Result<bool> {
    let mut has_emptied = false;
    for (namespace, name) in &changes.emptied {
        let path = ReplicaSet::within(namespace).named(name);
        // The Deployment scales its current ReplicaSet up again, and leaves an old one.
        let has_pods = |set: &ReplicaSet| set.spec().replicas != Some(0) && !set.owner_uids().is_empty();
        if cluster.find(&path).await?.as_ref().is_some_and(has_pods) {
            cluster.patch(&path, &json!({"spec": {"replicas": 0}})).await?;
            has_emptied = true;
        }
    }
    Ok(has_emptied)
}

impl Attempt {
    /// Returns once the changes have taken effect, with those that the cluster refused. `first` is how it stands now.
    pub(super) async fn apply<'c>(&self, link: &Link, changes: &'c Changes, first: &State) -> Result<Vec<Refusal<'c>>> {
        for node in self.machines() {
            machine::apply(link, &node, changes).await?;
        }
        let journal = Journal::of(&self.home, link, &self.site);
        let applier = Applier { cluster: &link.cluster, journal, reach: Reach::of(self, link).await?.0 };
        let mut ordered = in_order_of_applying(&changes.objects);
        let held = applier.hold_stateful_sets(&ordered).await?;
        let mut refusals = applier.delete_all(&ordered).await?;
        ordered.retain(|change| {
            !matches!(change, ObjectChange::Deleted { .. }) && refusals.iter().all(|(refused, _)| refused != change)
        });
        refusals.extend(applier.write_all(ordered).await?);
        for (path, replicas) in held {
            match link.cluster.patch(&path, &json!({"spec": {"replicas": replicas}})).await {
                // The learner deleted the set.
                Err(error) if error.is(404) => {}
                patched => drop(patched?),
            }
        }

        let moves_pods = |change: &ObjectChange| {
            let kind = change.object().kind();
            WORKLOADS.contains(&kind) || ["Node", "PersistentVolume", "PersistentVolumeClaim"].contains(&kind)
        };
        let is_moving = changes.objects.iter().any(moves_pods) || changes.files.iter().any(|file| file.node.is_some());
        if is_moving || !changes.units.is_empty() {
            // What never came to rest for the learner is restored all the same.
            let _ = self.settle(link, SETTLING_LIMIT).await;
        }
        if empty_replica_sets(&link.cluster, changes).await? | self.restart_pods(link, changes, first).await? {
            let _ = self.settle(link, SETTLING_LIMIT).await;
        }
        applier.mark(&changes.marks).await.map(|()| refusals)
    }

    /// It comes last, since the other changes may have had the same pods replaced. It returns whether it deleted any.
    async fn restart_pods(&self, link: &Link, changes: &Changes, first: &State) -> Result<bool> {
        let namespaces = changes.restarts.iter().map(|restart| restart.namespace.clone()).collect();
        let now = self.read_pods_and_claims(link, namespaces).await?;
        let mut has_deleted = false;
        for restart in &changes.restarts {
            for name in restart.pods_to_delete(first, &now) {
                link.cluster.delete_if_present(&Pod::within(&restart.namespace).named(name)).await?;
                has_deleted = true;
            }
        }
        Ok(has_deleted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quota_comes_before_the_pods_unless_it_was_written_after_one() {
        let order = |kinds: [&str; 3]| {
            let made = |kind| ObjectChange::Made(Object(json!({"kind": kind, "metadata": {"namespace": "lab"}})));
            let changes = kinds.map(made);
            crate::text::joined(in_order_of_applying(&changes).iter().map(|change| change.object().kind()), " ")
        };
        assert_eq!(order(["ResourceQuota", "Pod", "Secret"]), "ResourceQuota Secret Pod");
        assert_eq!(order(["Pod", "ResourceQuota", "Secret"]), "Secret Pod ResourceQuota");
    }
}
