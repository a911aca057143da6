//! The part of a cluster that is a lab's, which is the part that cleanup removes, and how it stands now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use futures::{StreamExt, stream};

use super::machine;
use crate::changes::{Content, NodeParts, State, node_as_written};
use crate::cluster::{ApiError, ApiPath, Served};
use crate::engine::journal::{Change, Journal};
use crate::engine::{Attempt, Link};
use crate::error::Result;
use crate::object::kinds::Kind;
use crate::object::{KubeObject, Node, Object};
use crate::paths::files_below;

/// The cluster writes these kinds all the time, and people never do.
const NEVER_WORK: [&str; 4] = ["Event", "Lease", "ControllerRevision", "CSIStorageCapacity"];
/// Each request in flight costs a TLS handshake, which takes longer than a short list.
const LISTS_AT_ONCE: usize = 3;
/// A file of the lab's folder is compared line by line up to this size, and in this many files.
const LARGEST_COMPARED: u64 = 64 << 10;
const MOST_COMPARED: usize = 200;

#[derive(Default)]
pub(super) struct Reach {
    pub namespaces: BTreeSet<String>,
    /// Each kind with the namespace in which all its objects are the lab's. That is empty for a kind that has none.
    pub collections: Vec<(Kind, String)>,
    /// The single objects that the lab made, or says that its learner makes.
    pub objects: Vec<ApiPath>,
    pub nodes: BTreeMap<String, NodeParts>,
}

fn read_folder(folder: &Path) -> BTreeMap<String, Content> {
    let mut paths = files_below(folder, Path::new("")).unwrap_or_default();
    // Such as an editor's swap files, and git's.
    paths.retain(|path| !path.iter().any(|part| part.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    let read = |(number, path): (usize, &std::path::PathBuf)| {
        let file = folder.join(path);
        let metadata = file.metadata().ok()?;
        let is_compared = number < MOST_COMPARED && metadata.len() <= LARGEST_COMPARED;
        let text = is_compared.then(|| std::fs::read_to_string(&file).ok()).flatten();
        let other = || Content::Other(format!("{} {:?}", metadata.len(), metadata.modified().ok()));
        Some((path.to_string_lossy().into_owned(), text.map_or_else(other, Content::Text)))
    };
    paths.iter().enumerate().take(crate::engine::MOST_LISTED).filter_map(read).collect()
}

impl Reach {
    /// Also returns those of its single objects that exist.
    pub async fn of(attempt: &Attempt, link: &Link) -> Result<(Self, Vec<Object>)> {
        let mut reach = Self::default();
        reach.namespaces.insert(attempt.site.namespace.clone());
        if let Some(kinds) = &link.learner_kinds {
            reach.collections = kinds.iter().map(|kind| (kind.clone(), attempt.site.namespace.clone())).collect();
            return Ok((reach, Vec::new()));
        }
        let journal = Journal::of(&attempt.home, link, &attempt.site);
        for (_, change) in journal.store.journal::<Change>(journal.site)? {
            match change {
                Change::NodeLabel { node, key, .. } => reach.nodes.entry(node).or_default().labels.push(key),
                Change::NodeTaint { node, key, .. } => reach.nodes.entry(node).or_default().taints.push(key),
                Change::NodeLent(backup) => {
                    reach.nodes.entry(backup.node.name().to_owned()).or_default().may_be_cordoned = true;
                }
                Change::Created { .. } | Change::LearnerCreates { .. } => {}
            }
        }
        reach.objects = journal.paths().await?;
        let finding = futures::future::try_join_all(reach.objects.iter().map(|path| link.cluster.find(path)));
        let (found, kinds) = tokio::try_join!(finding, link.cluster.namespaced_and_custom_kinds())?;
        let found: Vec<Object> = found.into_iter().flatten().collect();
        let of_kind = |kind: &'static str| found.iter().filter(move |object| object.kind() == kind);
        reach.namespaces.extend(of_kind("Namespace").map(|namespace| namespace.name().to_owned()));
        for kind in kinds.into_iter().filter(|kind| !NEVER_WORK.contains(&kind.name.as_str())) {
            let name = format!("{}.{}", kind.plural, kind.group);
            if kind.is_namespaced {
                reach.collections.extend(reach.namespaces.iter().map(|namespace| (kind.clone(), namespace.clone())));
            } else if of_kind("CustomResourceDefinition").any(|definition| definition.name() == name) {
                reach.collections.push((kind, String::new()));
            }
        }
        Ok((reach, found))
    }

    /// What to watch, in order to hear of every change within it.
    pub fn sources(&self) -> BTreeSet<(String, String)> {
        let of_collection =
            |(kind, namespace): &(Kind, String)| (format!("{}.{}", kind.plural, kind.group), namespace.clone());
        let nodes = (!self.nodes.is_empty()).then(|| ("nodes".to_owned(), String::new()));
        self.collections
            .iter()
            .map(of_collection)
            .chain(self.objects.iter().filter_map(ApiPath::source))
            .chain(nodes)
            .collect()
    }

    async fn read_collections(&self, link: &Link, state: &mut State) -> Result<()> {
        let list = async |(kind, namespace): &(Kind, String)| {
            (kind.name.clone(), link.cluster.list_whole(&ApiPath::of(kind, Some(namespace))).await)
        };
        let mut lists = stream::iter(&self.collections).map(list).buffered(LISTS_AT_ONCE);
        while let Some((kind, listed)) = lists.next().await {
            match listed {
                Ok(objects) => objects.iter().for_each(|object| state.add(object)),
                // Its definition was deleted a moment ago, or these credentials can neither read nor change it.
                Err(error) if error.is(404) || error.is(403) => {}
                Err(ApiError::Refused { .. }) => drop(state.unread.insert(kind)),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

impl Attempt {
    /// The nodes whose kubelet the learner may change.
    pub(super) fn machines(&self) -> Vec<String> {
        match self.site.target.kubeadm() {
            Some(own) => own.layout.node_names().iter().map(ToString::to_string).collect(),
            None if self.lab.has_node_shell() => self.lab.learner.nodes.clone(),
            None => Vec::new(),
        }
    }

    async fn read_objects(&self, link: &Link) -> Result<State> {
        let mut state = State::default();
        let (reach, found) = Reach::of(self, link).await?;
        found.iter().for_each(|object| state.add(object));
        for (name, parts) in &reach.nodes {
            let node = link.cluster.find(&Node::named(name).read_as::<Object>()).await?;
            node.into_iter().for_each(|node| state.add_node(node_as_written(&node, parts)));
        }
        reach.read_collections(link, &mut state).await.map(|()| state)
    }

    /// Only the pods and the claims of the lab's namespaces, which are what controllers make after a setup.
    pub(super) async fn read_pods_and_claims(&self, link: &Link, namespaces: BTreeSet<String>) -> Result<State> {
        let kinds = ["pod", "pvc"].into_iter().filter_map(crate::object::kinds::built_in);
        let in_each = |kind: &'static Kind| namespaces.iter().map(move |namespace| (kind.clone(), namespace.clone()));
        let reach = Reach { collections: kinds.flat_map(in_each).collect(), ..Reach::default() };
        let mut state = State::default();
        reach.read_collections(link, &mut state).await.map(|()| state)
    }

    pub async fn read_state(&self, link: &Link) -> Result<State> {
        let read_machine = async |node: String| Ok((node.clone(), machine::read(link, &node).await?));
        let machines = futures::future::join_all(self.machines().into_iter().map(read_machine));
        let (objects, machines): (_, Vec<Result<_>>) = tokio::join!(self.read_objects(link), machines);
        let mut state = if link.abilities.wreckable {
            // Its API server, or a whole machine, may be the very thing that is broken.
            let mut state = objects.unwrap_or_else(|_| State::without_objects());
            state.machines = machines.into_iter().flatten().collect();
            state
        } else {
            let mut state = objects?;
            state.machines = machines.into_iter().collect::<Result<_>>()?;
            state
        };
        state.files = read_folder(self.folder());
        Ok(state)
    }
}
