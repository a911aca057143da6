//! Keeps one kind of object in view: list, then watch, and say so when the view is lost.
//!
//! kube's own watcher cannot serve a grader. It takes a watch that ends at once for a success, and asks again with no
//! pause and no word to its reader. It also leaves a silent watch alone for five minutes.

use std::time::Duration;

use futures::StreamExt;
use http::Method;
use kube::core::WatchEvent;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use super::client::{RENEWAL, if_found, in_time, read};
use super::news::News;

use super::{ApiError, ApiPath, ApiResult, Cluster, Served};
use crate::check::Source;
use crate::object::kinds::Kind;
use crate::object::{CustomResourceDefinition, Object, Observed};

const LATENESS: Duration = Duration::from_secs(3);
/// A watch that ends sooner than this has failed, whatever the server says.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// Runs `attempt` again and again. The pause doubles for as long as attempts end early.
pub(super) async fn with_back_off<F: Future<Output = ()>>(attempt: impl Fn() -> F) {
    let mut pause = FIRST_PAUSE;
    loop {
        let began = Instant::now();
        attempt().await;
        if began.elapsed() > RENEWAL {
            pause = FIRST_PAUSE;
        }
        sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

impl Cluster {
    pub(super) async fn follow_alone(&self, source: &Source, tell: impl Fn(News)) {
        with_back_off(|| async {
            if let Err(error) = self.list_and_watch(source, &tell).await {
                tell(News::Lost(error));
            }
        })
        .await;
    }

    /// The path of the collection, its objects and their version. It is `None` when the cluster does not serve it.
    async fn find_kind(&self, source: &Source) -> ApiResult<Option<(ApiPath, (Vec<Observed>, String))>> {
        let Some(kind) = self.kind(&source.kind).await? else { return Ok(None) };
        let path = ApiPath::of(&kind, source.only_namespace());
        Ok(if_found(self.list_with_version(&path.read_as()).await)?.map(|list| (path, list)))
    }

    async fn list_and_watch(&self, source: &Source, tell: &impl Fn(News)) -> ApiResult<()> {
        let mut found = self.find_kind(source).await?;
        if found.is_none() {
            // A server that is starting does not yet tell of all its kinds.
            match self.require_ready().await {
                Err(error @ (ApiError::Refused { code: 500.., .. } | ApiError::Unreachable(_))) => return Err(error),
                _ => found = self.find_kind(source).await?,
            }
        }
        // A custom kind may not be installed yet, or any more.
        let Some((path, (objects, version))) = found else {
            tell(News::NotServed);
            // Without the right to watch definitions, all that is left is to ask again.
            let _ = self.until_defined(&source.kind).await;
            return Ok(());
        };
        tell(News::Listed(objects));
        match self.keep_watching(&path, version, tell).await {
            refusal @ ApiError::Refused { .. } => tell(News::Gap(refusal)),
            unreachable => return Err(unreachable),
        }
        Ok(())
    }

    /// Returns once there is a definition of this custom kind, or any definition has changed.
    async fn until_defined(&self, kind: &str) -> ApiResult<()> {
        let path = CustomResourceDefinition::all().read_as();
        let (definitions, version) = self.list_with_version(&path).await?;
        if definitions.iter().any(|definition| Kind::defined_by(definition).answers_to(kind)) {
            return Ok(());
        }
        let changed = Notify::new();
        let tell = |news| {
            if !matches!(news, News::Watching) {
                changed.notify_one();
            }
        };
        tokio::select! {
            lost = self.keep_watching(&path, version, &tell) => Err(lost),
            () = changed.notified() => Ok(()),
        }
    }

    /// Returns why it could not go on.
    async fn keep_watching(&self, path: &ApiPath, mut version: String, tell: &impl Fn(News)) -> ApiError {
        loop {
            let mut watch = std::pin::pin!(self.watch_once(path, &mut version, tell));
            if let Ok(ended) = timeout(SHORTEST_WATCH, &mut watch).await {
                let message = "the API server closes each watch at once".to_owned();
                return ended.err().unwrap_or(ApiError::Refused { code: 502, message });
            }
            tell(News::Watching);
            match timeout(self.renewal + LATENESS - SHORTEST_WATCH, watch).await {
                Ok(Ok(())) => {}
                Ok(Err(error)) => return error,
                Err(_) => return ApiError::timed_out(),
            }
        }
    }

    async fn watch_once(&self, path: &ApiPath, version: &mut String, tell: &impl Fn(News)) -> ApiResult<()> {
        let seconds = self.renewal.as_secs();
        let url = format!("{path}?watch=1&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={version}");
        let events = in_time(self.client.request_events::<Object>(Self::request(Method::GET, &url, None)?)).await?;
        let mut events = std::pin::pin!(events);
        while let Some(event) = events.next().await {
            match event? {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    object.version().clone_into(version);
                    tell(News::Changed(read(object.without_bookkeeping())?));
                }
                WatchEvent::Deleted(object) => {
                    object.version().clone_into(version);
                    tell(News::Deleted(read(object)?));
                }
                WatchEvent::Bookmark(bookmark) => *version = bookmark.metadata.resource_version,
                WatchEvent::Error(status) => return Err(kube::Error::Api(status).into()),
            }
        }
        Ok(())
    }
}
