//! A local view of the cluster, which observes whatever the checks ask for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::news::News;
use super::{ApiError, Cluster};
use crate::check::{Direct, Probe, Reading, Source, Wants, World};
use crate::object::Observed;

/// Once a kind has this many objects, new ones that come in a row are shown together. To judge each of N would cost N².
const CROWD: usize = 50;
/// How long such an object waits for the next, and how long the first of a row waits at most.
const ARRIVAL_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_ROW: Duration = Duration::from_millis(250);

enum Update {
    /// News from a watch, with the round that the watch began in.
    Watched(u32, Source, News),
    Sampled(Probe, Reading),
}

/// How well podlab sees some kinds of object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sight {
    Watched,
    /// A new list has just shown changes that the watch never told of.
    Missed,
    /// They can be listed and not watched, for this reason.
    Unwatched(String),
}

/// Samples what the API server has no part in.
#[async_trait::async_trait]
pub trait DirectSampler: Send + Sync {
    async fn keep_sampling(&self, probe: &Direct, tell: &(dyn Fn(Reading) + Sync));
}

pub struct Observer {
    cluster: Cluster,
    pub direct: Option<Arc<dyn DirectSampler>>,
    pub world: World,
    sender: mpsc::UnboundedSender<Update>,
    receiver: mpsc::UnboundedReceiver<Update>,
    /// Since when the world has had new objects that `next` has not returned for.
    row_began: Option<Instant>,
    /// The update that came after them, and must not hide them.
    held_back: Option<Update>,
    watches: HashMap<Source, AbortOnDropHandle<()>>,
    /// The last round's watches. Each goes on until its successor has a list, so that no moment goes unwatched.
    retiring: HashMap<Source, AbortOnDropHandle<()>>,
    samplers: HashMap<Probe, AbortOnDropHandle<()>>,
    round: u32,
    unlisted: HashSet<Source>,
    lost: HashMap<Source, (Instant, ApiError)>,
    gaps: HashMap<Source, ApiError>,
    missed: Option<Source>,
    /// Kinds that the cluster itself must have. Any other that it lacks merely has no objects yet.
    required_kinds: HashSet<String>,
}

impl Observer {
    pub fn new(cluster: &Cluster, namespace: &str, required_kinds: HashSet<String>) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self {
            cluster: cluster.clone(),
            direct: None,
            world: World { namespace: namespace.to_owned(), ..World::default() },
            sender,
            receiver,
            row_began: None,
            held_back: None,
            watches: HashMap::new(),
            retiring: HashMap::new(),
            samplers: HashMap::new(),
            round: 0,
            unlisted: HashSet::new(),
            lost: HashMap::new(),
            gaps: HashMap::new(),
            missed: None,
            required_kinds,
        }
    }

    /// Starts what is newly wanted, and stops the samplers that are not.
    pub fn supply(&mut self, wants: Wants) {
        for source in wants.sources {
            if !self.watches.contains_key(&source) {
                self.watch(source);
            }
        }
        self.samplers.retain(|probe, _| wants.probes.contains(probe));
        self.world.samples.retain(|probe, _| wants.probes.contains(probe));
        for probe in wants.probes {
            let cluster = self.cluster.clone();
            let direct = self.direct.clone();
            let sender = self.sender.clone();
            self.samplers.entry(probe.clone()).or_insert_with(|| {
                AbortOnDropHandle::new(tokio::spawn(async move {
                    let tell = |reading| drop(sender.send(Update::Sampled(probe.clone(), reading)));
                    match (&probe, direct) {
                        (Probe::Direct(probe), Some(direct)) => direct.keep_sampling(probe, &tell).await,
                        _ => cluster.keep_sampling(&probe, tell).await,
                    }
                }))
            });
        }
    }

    fn watch(&mut self, source: Source) {
        let cluster = self.cluster.clone();
        let sender = self.sender.clone();
        let round = self.round;
        let watched = source.clone();
        let task = tokio::spawn(async move {
            cluster.follow(&watched, |news| drop(sender.send(Update::Watched(round, watched.clone(), news)))).await;
        });
        self.unlisted.insert(source.clone());
        self.watches.insert(source, AbortOnDropHandle::new(task));
    }

    /// Lists everything afresh. A quiet watch may be a stalled one; once `is_fresh`, the quiet is known to be real.
    pub fn refresh(&mut self) {
        self.round += 1;
        self.retiring = std::mem::take(&mut self.watches);
        for source in self.retiring.keys().cloned().collect::<Vec<_>>() {
            self.watch(source);
        }
    }

    pub fn is_fresh(&self) -> bool {
        self.unlisted.is_empty()
    }

    pub fn has_listed(&self, sources: &HashSet<Source>) -> bool {
        self.unlisted.is_disjoint(sources)
    }

    pub fn sight_of(&self, sources: &HashSet<Source>) -> Sight {
        match self.gaps.iter().filter(|(source, _)| sources.contains(source)).min_by_key(|(source, _)| &source.kind) {
            Some((source, why)) => Sight::Unwatched(format!("podlab cannot watch the kind {}: {why}", source.kind)),
            None if self.missed.as_ref().is_some_and(|source| sources.contains(source)) => Sight::Missed,
            None => Sight::Watched,
        }
    }

    /// Whether some kind is known only as it was when it was last listed.
    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// Since when and why the whole API server has been out of sight. One lost kind concerns only the checks that read it.
    pub fn outage(&self) -> Option<&(Instant, ApiError)> {
        let sees_nothing = || self.world.listings.values().all(Result::is_err);
        self.lost.values().min_by_key(|(since, _)| *since).filter(|_| sees_nothing())
    }

    /// Applies the next update, or several that each add an object. No state of any object is skipped. It is cancel-safe.
    pub async fn next(&mut self) {
        self.missed = None;
        while let Some(update) = self.receive().await {
            if self.adds_to_crowd(&update) {
                self.row_began.get_or_insert_with(Instant::now);
                self.take_in(update);
                continue;
            }
            match self.row_began {
                Some(_) => self.held_back = Some(update),
                None => self.take_in(update),
            }
            break;
        }
        self.row_began = None;
    }

    async fn receive(&mut self) -> Option<Update> {
        match (self.held_back.take(), self.row_began) {
            (Some(update), _) => Some(update),
            (None, None) => self.receiver.recv().await,
            (None, Some(began)) => {
                let end = (Instant::now() + ARRIVAL_PAUSE).min(began + LONGEST_ROW);
                tokio::time::timeout_at(end, self.receiver.recv()).await.ok()?
            }
        }
    }

    fn adds_to_crowd(&self, update: &Update) -> bool {
        let Update::Watched(_, source, News::Changed(object)) = update else { return false };
        matches!(self.world.listings.get(source), Some(Ok(all)) if all.len() >= CROWD && !all.contains_key(&object.key()))
    }

    fn take_in(&mut self, update: Update) {
        match update {
            Update::Watched(round, source, news) => {
                let is_last_change = round + 1 == self.round
                    && self.retiring.contains_key(&source)
                    && matches!(news, News::Changed(_) | News::Deleted(_));
                if round == self.round || is_last_change {
                    self.apply(source, news);
                }
            }
            Update::Sampled(probe, reading) if self.samplers.contains_key(&probe) => {
                self.world.samples.entry(probe).or_default().push(reading);
            }
            Update::Sampled(..) => {}
        }
    }

    fn apply(&mut self, source: Source, news: News) {
        match (news, self.world.listings.get_mut(&source)) {
            (News::Changed(object), Some(Ok(objects))) => drop(objects.insert(object.key(), object)),
            (News::Deleted(object), Some(Ok(objects))) => drop(objects.remove(&object.key())),
            (News::Changed(_) | News::Deleted(_), _) => {}
            (News::Watching, _) => drop(self.gaps.remove(&source)),
            (News::Gap(why), _) => drop(self.gaps.insert(source, why)),
            (News::Listed(objects), _) => self.replace(source, Ok(objects)),
            (News::NotServed, _) => {
                self.gaps.remove(&source);
                let why = format!("neither the cluster nor the lab has a kind `{}`", source.kind);
                let objects = if self.required_kinds.contains(&source.kind) { Err(why) } else { Ok(Vec::new()) };
                self.replace(source, objects);
            }
            (News::Lost(error), _) => {
                let since = self.lost.get(&source).map_or_else(Instant::now, |(since, _)| *since);
                self.replace(source.clone(), Err(format!("podlab cannot list the kind {}: {error}", source.kind)));
                // A kind that these credentials may not read says nothing about the server.
                if !error.is(403) {
                    self.lost.insert(source, (since, error));
                }
            }
        }
    }

    fn replace(&mut self, source: Source, objects: Result<Vec<Observed>, String>) {
        self.unlisted.remove(&source);
        self.retiring.remove(&source);
        self.lost.remove(&source);
        let listing = objects.map(|objects| objects.into_iter().map(|object| (object.key(), object)).collect());
        if let (Some(Ok(before)), Ok(now)) = (self.world.listings.get(&source), &listing)
            && !versions(before).eq(versions(now))
        {
            self.missed = Some(source.clone());
        }
        self.world.listings.insert(source, listing);
    }
}

fn versions(objects: &BTreeMap<String, Observed>) -> impl Iterator<Item = (&String, &str)> {
    objects.iter().map(|(key, object)| (key, object.version()))
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use serde_json::json;

    use super::*;
    use crate::cluster::fake::Fake;
    use crate::object::parsed;

    fn map(number: usize, version: &str) -> Observed {
        let metadata = json!({"name": format!("map-{number}"), "resourceVersion": version});
        parsed(json!({"kind": "ConfigMap", "metadata": metadata}))
    }

    /// An observer that has listed this many objects, and a way to tell it of more.
    async fn observing(count: usize) -> (Observer, impl Fn(News)) {
        let mut observer = Observer::new(&Fake::new().cluster(), "", HashSet::new());
        let (sender, source) = (observer.sender.clone(), Source { kind: "configmap".into(), namespace: "".into() });
        let tell = move |news| assert!(sender.send(Update::Watched(0, source.clone(), news)).is_ok());
        tell(News::Listed((0..count).map(|number| map(number, "listed")).collect()));
        observer.next().await;
        (observer, tell)
    }

    fn seen(observer: &Observer) -> &BTreeMap<String, Observed> {
        observer.world.listings.values().flatten().next().unwrap()
    }

    #[tokio::test(start_paused = true)]
    async fn the_first_objects_are_shown_one_by_one_and_a_flood_after_them_together() {
        let (mut observer, tell) = observing(0).await;
        (0..1000).for_each(|number| tell(News::Changed(map(number, "new"))));
        for count in (1..=50).chain([1000]) {
            observer.next().await;
            assert_eq!(seen(&observer).len(), count);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_flood_that_never_ends_is_still_shown() {
        let (mut observer, tell) = observing(100).await;
        let flood = async {
            for number in 100..200 {
                tell(News::Changed(map(number, "new")));
                tokio::time::sleep(ARRIVAL_PAUSE / 2).await;
            }
        };
        tokio::select! {
            () = flood => panic!("nothing was shown for a second"),
            () = observer.next() => assert!(seen(&observer).len() > 120),
        }
    }

    #[tokio::test(start_paused = true)]
    async fn no_state_of_a_new_object_is_skipped_even_when_a_wait_is_given_up() {
        let (mut observer, tell) = observing(1000).await;
        tell(News::Changed(map(1000, "new")));
        assert!(observer.next().now_or_never().is_none());
        tell(News::Changed(map(1000, "changed")));
        tell(News::Deleted(map(1000, "deleted")));
        for version in [Some("new"), Some("changed"), None] {
            observer.next().await;
            assert_eq!(seen(&observer).get(&map(1000, "").key()).map(|it| it.version()), version);
        }
    }
}
