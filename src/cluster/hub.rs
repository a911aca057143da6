//! One watch for each kind, across all namespaces, however many observers there are.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::client::if_found;
use super::news::{News, Readers, SharedWatches};

use super::watch::with_back_off;
use super::{ApiPath, ApiResult, Cluster};
use crate::check::{Scene, Source};
use crate::object::kinds::Kind;
use crate::object::{Object, Observed};

struct Hub<'a> {
    cluster: &'a Cluster,
    watches: &'a SharedWatches,
}

impl Cluster {
    /// The same cluster, whose observers share their watches. Each sees only its own among the namespaces.
    pub fn sharing_watches(&self) -> Self {
        Self { shared_watches: Some(Arc::default()), ..self.clone() }
    }

    /// Tells of each object that changes and whether it has gone, and gives `None` where changes may have been missed. It never returns.
    /// Nothing is judged by it, so a watch of its own is seldom renewed.
    pub async fn follow_changes(&self, source: &Source, tell: impl Fn(Option<(&Object, bool)>)) {
        let renewal = if self.shared_watches.is_some() { self.renewal } else { Duration::from_mins(2) };
        let hear = |news| match news {
            News::Listed(_) => tell(None),
            News::Changed(object) => tell(Some((object.json(), false))),
            News::Deleted(object) => tell(Some((object.json(), true))),
            _ => {}
        };
        Self { renewal, ..self.clone() }.follow(source, hear).await;
    }

    pub(super) async fn follow(&self, source: &Source, tell: impl Fn(News)) {
        match &self.shared_watches {
            Some(watches) => Hub { cluster: self, watches }.follow(source, tell).await,
            None => self.follow_alone(source, tell).await,
        }
    }
}

fn concerns(object: &Observed, namespace: &str) -> bool {
    match (object.kind(), object.namespace()) {
        _ if namespace == Scene::EVERY_NAMESPACE => true,
        ("Namespace", _) => object.name() == namespace,
        (_, its) => its.is_empty() || its == namespace,
    }
}

fn hand_out(readers: &Readers, news: &News) {
    readers.lock().unwrap_or_else(PoisonError::into_inner).retain(|(namespace, reader)| match news {
        News::Changed(object) | News::Deleted(object) if !concerns(object, namespace) => !reader.is_closed(),
        // Each reader lists its own namespace when it hears this.
        News::Listed(_) => reader.send(News::Listed(Vec::new())).is_ok(),
        news => reader.send(news.clone()).is_ok(),
    });
}

/// Whether a list at `version` already had this change.
fn is_older(object: &Observed, version: Option<u64>) -> bool {
    object.version().parse().ok().zip(version).is_some_and(|(its, version): (u64, u64)| its <= version)
}

impl Hub<'_> {
    async fn follow(&self, source: &Source, tell: impl Fn(News)) {
        with_back_off(|| async {
            tell(self.list_and_listen(source, &tell).await.map_or_else(News::Lost, |()| News::NotServed));
        })
        .await;
    }

    /// The list is a real one, and not a copy that the hub keeps: it is what proves that a quiet watch has not stalled.
    /// It returns when the cluster has no such kind.
    async fn list_and_listen(&self, source: &Source, tell: &impl Fn(News)) -> ApiResult<()> {
        let Some(kind) = self.cluster.kind(&source.kind).await? else { return Ok(()) };
        let mut path = ApiPath::of(&kind, source.only_namespace()).read_as();
        if kind.name == "Namespace" && source.only_namespace().is_some() {
            path = path.with_name(&source.namespace);
        }
        let mut inbox = self.subscribe(&kind, source);
        let mut next = Some(News::Listed(Vec::new()));
        let mut version = None;
        while let Some(news) = next {
            match news {
                News::Listed(_) => {
                    let Some((objects, listed_at)) = if_found(self.cluster.list_with_version(&path).await)? else {
                        return Ok(());
                    };
                    version = listed_at.parse().ok();
                    tell(News::Listed(objects));
                }
                News::Changed(object) | News::Deleted(object) if is_older(&object, version) => {}
                news => tell(news),
            }
            next = inbox.recv().await;
        }
        Ok(())
    }

    fn subscribe(&self, kind: &Kind, source: &Source) -> mpsc::UnboundedReceiver<News> {
        let mut watches = self.watches.lock().unwrap_or_else(PoisonError::into_inner);
        let (readers, _) = watches.entry(ApiPath::of(kind, None).to_string()).or_insert_with(|| {
            // A watch that held the table of watches would keep itself alive.
            let cluster = Cluster { shared_watches: None, ..self.cluster.clone() };
            let readers = Readers::default();
            let audience = readers.clone();
            let everywhere = Source { kind: source.kind.clone(), namespace: Scene::EVERY_NAMESPACE.to_owned() };
            let watch = async move { cluster.follow_alone(&everywhere, |news| hand_out(&audience, &news)).await };
            (readers, AbortOnDropHandle::new(tokio::spawn(watch)))
        });
        let (sender, inbox) = mpsc::unbounded_channel();
        readers.lock().unwrap_or_else(PoisonError::into_inner).push((source.namespace.clone(), sender));
        inbox
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use serde_json::json;

    use super::*;
    use crate::object::parsed;

    fn object(kind: &str, namespace: &str, name: &str) -> Observed {
        parsed(json!({"kind": kind, "metadata": {"namespace": namespace, "name": name, "resourceVersion": "10"}}))
    }

    #[test]
    fn a_reader_hears_of_its_own_namespace_and_of_nodes_and_of_nothing_else() {
        let (sender, mut inbox) = mpsc::unbounded_channel();
        let readers = Readers::new(Mutex::new(vec![("mine".to_owned(), sender)]));
        let all = [
            ("Pod", "mine", "a"),
            ("Pod", "yours", "b"),
            ("Node", "", "c"),
            ("Namespace", "", "mine"),
            ("Namespace", "", "yours"),
        ];
        for (kind, namespace, name) in all {
            hand_out(&readers, &News::Changed(object(kind, namespace, name)));
        }
        let heard = std::iter::from_fn(|| match inbox.try_recv() {
            Ok(News::Changed(object)) => Some(object.name().to_owned()),
            _ => None,
        });
        assert_eq!(heard.collect::<Vec<_>>(), ["a", "c", "mine"]);
        drop(inbox);
        hand_out(&readers, &News::Watching);
        assert!(readers.lock().unwrap().is_empty());
    }

    #[test]
    fn a_change_from_before_the_list_is_not_applied_over_it() {
        let pod = object("Pod", "mine", "a");
        assert_eq!([Some(9), Some(10), None].map(|listed| is_older(&pod, listed)), [false, true, false]);
    }
}
