//! Keeps one kind of object in view: list, then watch, and say so when the view is lost.

use std::time::Duration;

use futures::StreamExt;
use http::Method;
use kube::core::WatchEvent;
use tokio::sync::Notify;

use super::client::in_time;
use super::kinds::Resource;
use super::{ApiError, ApiResult, Cluster};
use crate::check::Source;
use crate::object::Object;

/// A watch is renewed this often. A server that has stalled sends nothing, so the renewal is what reveals it.
const RENEWAL: Duration = Duration::from_secs(5);
const LATENESS: Duration = Duration::from_secs(3);
pub(super) const BACK_OFF: Duration = Duration::from_secs(1);

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

#[derive(Debug, Clone)]
pub enum News {
    Listed(Vec<Object>),
    Changed(Object),
    Deleted(Object),
    /// Changes were missed, and a new list follows.
    Gap,
    Lost(ApiError),
}

impl Cluster {
    pub(super) async fn follow(&self, source: &Source, tell: impl Fn(News)) {
        match &self.hub {
            Some(hub) => hub.follow(source, tell).await,
            None => self.follow_alone(source, tell).await,
        }
    }

    pub(super) async fn follow_alone(&self, source: &Source, tell: impl Fn(News)) {
        loop {
            match self.list_and_watch(source, &tell).await {
                Err(error) if error.is(410) => {
                    tell(News::Gap);
                    continue;
                }
                // The list that follows waits until the server is ready.
                Err(error) if error.is(429) => tell(News::Gap),
                Err(error) => tell(News::Lost(error)),
                // Without the right to watch definitions, all that is left is to ask again.
                Ok(()) => drop(self.until_defined(&source.kind).await),
            }
            tokio::time::sleep(BACK_OFF).await;
        }
    }

    async fn list_and_watch(&self, source: &Source, tell: &impl Fn(News)) -> ApiResult<()> {
        // A custom kind may not be installed yet, or any more. It has no objects then.
        let path = self.resource(&source.kind).await?.map(|resource| resource.collection(source.only_namespace()));
        let list = if let Some(path) = &path { self.find(path).await? } else { None };
        let (Some(path), Some(list)) = (path, list) else {
            tell(News::Listed(Vec::new()));
            return Ok(());
        };
        let version = list.version().to_owned();
        tell(News::Listed(list.into_items()));
        self.keep_watching(&path, version, tell).await
    }

    /// Returns once there is a definition of this custom kind, or any definition has changed.
    async fn until_defined(&self, kind: &str) -> ApiResult<()> {
        let list = self.get(DEFINITIONS).await?;
        let (version, news) = (list.version().to_owned(), Notify::new());
        if list.into_items().iter().any(|definition| Resource::defined_by(definition).answers_to(kind)) {
            return Ok(());
        }
        let tell = |_| news.notify_one();
        tokio::select! {
            lost = self.keep_watching(DEFINITIONS, version, &tell) => lost,
            () = news.notified() => Ok(()),
        }
    }

    async fn keep_watching(&self, path: &str, mut version: String, tell: &impl Fn(News)) -> ApiResult<()> {
        loop {
            let watch = self.watch_once(path, &mut version, tell);
            tokio::time::timeout(RENEWAL + LATENESS, watch).await.map_err(|_| ApiError::timed_out())??;
        }
    }

    async fn watch_once(&self, path: &str, version: &mut String, tell: &impl Fn(News)) -> ApiResult<()> {
        let seconds = RENEWAL.as_secs();
        let url = format!("{path}?watch=1&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={version}");
        let events = in_time(self.client.request_events::<Object>(Self::request(Method::GET, &url, None)?)).await?;
        let mut events = std::pin::pin!(events);
        while let Some(event) = events.next().await {
            match event? {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    object.version().clone_into(version);
                    tell(News::Changed(object.without_bookkeeping()));
                }
                WatchEvent::Deleted(object) => {
                    object.version().clone_into(version);
                    tell(News::Deleted(object));
                }
                WatchEvent::Bookmark(bookmark) => *version = bookmark.metadata.resource_version,
                WatchEvent::Error(status) => return Err(kube::Error::Api(status).into()),
            }
        }
        Ok(())
    }
}
