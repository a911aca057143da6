//! A local view of the cluster, which observes whatever the checks ask for.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::watch::News;
use super::{ApiError, Cluster};
use crate::check::{Probe, Reading, Source, Wants, World};

enum Update {
    /// From the watches of this round.
    Watched(u32, Source, News),
    Sampled(Probe, Reading),
}

pub struct Observer {
    cluster: Cluster,
    pub world: World,
    sender: mpsc::UnboundedSender<Update>,
    receiver: mpsc::UnboundedReceiver<Update>,
    watches: HashMap<Source, AbortOnDropHandle<()>>,
    samplers: HashMap<Probe, AbortOnDropHandle<()>>,
    round: u32,
    unlisted: HashSet<Source>,
    lost: HashMap<Source, (Instant, ApiError)>,
}

impl Observer {
    pub fn new(cluster: &Cluster, namespace: &str) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self {
            cluster: cluster.clone(),
            world: World { namespace: namespace.to_owned(), ..World::default() },
            sender,
            receiver,
            watches: HashMap::new(),
            samplers: HashMap::new(),
            round: 0,
            unlisted: HashSet::new(),
            lost: HashMap::new(),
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
            let (cluster, sender) = (self.cluster.clone(), self.sender.clone());
            self.samplers.entry(probe.clone()).or_insert_with(|| {
                AbortOnDropHandle::new(tokio::spawn(async move {
                    cluster
                        .keep_sampling(&probe, |reading| drop(sender.send(Update::Sampled(probe.clone(), reading))))
                        .await;
                }))
            });
        }
    }

    fn watch(&mut self, source: Source) {
        let (cluster, sender, round, watched) = (self.cluster.clone(), self.sender.clone(), self.round, source.clone());
        let task = tokio::spawn(async move {
            cluster.follow(&watched, |news| drop(sender.send(Update::Watched(round, watched.clone(), news)))).await;
        });
        self.unlisted.insert(source.clone());
        self.watches.insert(source, AbortOnDropHandle::new(task));
    }

    /// Lists everything afresh. A quiet watch may be a stalled one; once `is_fresh`, the quiet is known to be real.
    pub fn refresh(&mut self) {
        self.round += 1;
        for source in std::mem::take(&mut self.watches).into_keys() {
            self.watch(source);
        }
    }

    pub fn is_fresh(&self) -> bool {
        self.unlisted.is_empty()
    }

    /// Since when and why the API server has been out of sight.
    pub fn outage(&self) -> Option<&(Instant, ApiError)> {
        self.lost.values().min_by_key(|(since, _)| *since)
    }

    /// Applies the next update. One at a time, so that no passing state is skipped. It is cancel-safe.
    pub async fn next(&mut self) {
        match self.receiver.recv().await {
            Some(Update::Watched(round, source, news)) if round == self.round => self.apply(source, news),
            Some(Update::Sampled(probe, reading)) if self.samplers.contains_key(&probe) => {
                self.world.samples.entry(probe).or_default().push(reading);
            }
            _ => {}
        }
    }

    fn apply(&mut self, source: Source, news: News) {
        let listings = &mut self.world.listings;
        match (news, listings.get_mut(&source)) {
            (News::Changed(object), Some(Ok(objects))) => drop(objects.insert(object.key(), object)),
            (News::Deleted(object), Some(Ok(objects))) => drop(objects.remove(&object.key())),
            (News::Changed(_) | News::Deleted(_), _) => {}
            (News::Gap, _) => drop(listings.remove(&source)),
            (News::Listed(objects), _) => {
                self.unlisted.remove(&source);
                self.lost.remove(&source);
                listings.insert(source, Ok(objects.into_iter().map(|object| (object.key(), object)).collect()));
            }
            (News::Lost(error), _) => {
                self.unlisted.remove(&source);
                listings.insert(source.clone(), Err(error.to_string()));
                // A kind that these credentials may not read leaves the rest in sight.
                if !error.is(403) {
                    self.lost.entry(source).or_insert((Instant::now(), error));
                }
            }
        }
    }
}
