//! Saves a learner's work whenever it changes, for as long as a podlab watches.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;
use std::time::Duration;

use futures::future::join_all;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::reach::Reach;
use crate::changes::as_written;
use crate::check::Source;
use crate::crypto::digest;
use crate::engine::{Attempt, Link};
use crate::error::Result;
use crate::object::Object;

/// One command often changes several objects, which are then saved together.
const GATHERING_PAUSE: Duration = Duration::from_millis(500);
const RETRY_PAUSE: Duration = Duration::from_secs(5);

/// Tells a change that somebody wrote from one of the status, which is most of them.
#[derive(Default)]
struct Listener {
    /// A digest of each object as it was last heard of, by its UID.
    heard: RefCell<HashMap<String, String>>,
    has_news: Notify,
}

impl Listener {
    fn hear(&self, news: Option<(&Object, bool)>) {
        let mut heard = self.heard.borrow_mut();
        let is_news = match news {
            None => true,
            Some((object, true)) => {
                heard.remove(object.uid());
                true
            }
            Some((object, false)) => {
                let written = digest(format!("{} {}", object.is_terminating(), as_written(object).0));
                heard.insert(object.uid().to_owned(), written.clone()) != Some(written)
            }
        };
        if is_news {
            self.has_news.notify_one();
        }
    }
}

impl Attempt {
    /// A save that fails is tried again. It is the grading that tells the learner of a cluster's trouble.
    pub async fn keep_saving(&self, link: &Link) -> Infallible {
        while self.saves_changes().unwrap_or(true) {
            if self.save_until_the_kinds_change(link).await.is_err() {
                sleep(RETRY_PAUSE).await;
            }
        }
        std::future::pending().await
    }

    async fn sources(&self, link: &Link) -> Result<BTreeSet<(String, String)>> {
        Ok(Reach::of(self, link).await?.0.sources())
    }

    async fn save_until_the_kinds_change(&self, link: &Link) -> Result<()> {
        let watched = self.sources(link).await?;
        let listener = Listener::default();
        let follow = async |(kind, namespace): &(String, String)| {
            let source = Source { kind: kind.clone(), namespace: namespace.clone() };
            link.cluster.follow_changes(&source, |news| listener.hear(news)).await;
        };
        // Only a lab that reaches outside its namespace can have a kind or a namespace added.
        let may_grow = self.lab.needs.contains(&crate::lab::Need::ClusterWide);
        let saving = async {
            while self.saves_changes()? && (!may_grow || self.sources(link).await? == watched) {
                listener.has_news.notified().await;
                sleep(GATHERING_PAUSE).await;
                // What has come during the pause is in this save.
                futures::FutureExt::now_or_never(listener.has_news.notified());
                let began = Instant::now();
                self.save_work(link).await?;
                // So one learner with much to save takes only a small share of a class's server.
                sleep(began.elapsed() * 4).await;
            }
            Ok(())
        };
        tokio::select! {
            saved = saving => saved,
            _ = join_all(watched.iter().map(follow)) => Ok(()),
        }
    }
}
