//! Requests to the API server, each with a time limit.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, header};
use serde_json::Value;
use tokio::time::Instant;

use super::news::SharedWatches;
use super::resource::Discovered;
use super::{Access, ApiError, ApiResult};
use crate::error::{Doing, Result};
use crate::object::{Fields, Object};

/// Longer than any healthy answer, and short enough to report a dead server within 15 s.
pub const REQUEST_LIMIT: Duration = Duration::from_secs(8);
/// On `kube-system`. Clusters that are resumed from one saved guest share every UID, and differ in this.
pub const START_ANNOTATION: &str = "podlab/start";
const ADMISSION_PAUSE: Duration = Duration::from_millis(500);
const PAGE_SIZE: usize = 500;
const MOST_PAGES: usize = 400;

pub(super) async fn in_time<T>(request: impl Future<Output = kube::Result<T>>) -> ApiResult<T> {
    Ok(tokio::time::timeout(REQUEST_LIMIT, request).await.map_err(|_| ApiError::timed_out())??)
}

fn if_found<T>(answer: ApiResult<T>) -> ApiResult<Option<T>> {
    match answer {
        Err(error) if error.is(404) => Ok(None),
        answer => answer.map(Some),
    }
}

/// A 429 means that nothing was done, and that the server wants to be asked again: it is busy, or is still filling its
/// cache of a kind that has just been defined.
async fn when_admitted<T, F: Future<Output = ApiResult<T>>>(ask: impl Fn() -> F) -> ApiResult<T> {
    let began = Instant::now();
    loop {
        match ask().await {
            Err(error) if error.is(429) && began.elapsed() < REQUEST_LIMIT => tokio::time::sleep(ADMISSION_PAUSE).await,
            answer => return answer,
        }
    }
}

#[derive(Clone)]
pub struct Cluster {
    pub(super) client: kube::Client,
    pub(super) config: Arc<kube::Config>,
    pub(super) discovered: Discovered,
    pub(super) shared_watches: Option<Arc<SharedWatches>>,
}

impl Cluster {
    /// Sends nothing yet.
    pub async fn connect(access: &Access) -> Result<Self> {
        Self::with_config(access.client_config().await?)
    }

    pub(super) fn with_config(mut config: kube::Config) -> Result<Self> {
        crate::crypto::install_tls();
        config.connect_timeout = Some(REQUEST_LIMIT);
        // kube's own retries would turn a 503 into a time-out.
        config.default_retry = false;
        let client = kube::Client::try_from(config.clone()).doing("set up a connection to the cluster")?;
        Ok(Self { client, config: Arc::new(config), discovered: Discovered::default(), shared_watches: None })
    }

    /// The namespace of the kubeconfig's context.
    pub fn default_namespace(&self) -> &str {
        &self.config.default_namespace
    }

    pub(super) fn request(method: Method, path: &str, body: Option<&Value>) -> ApiResult<Request<Vec<u8>>> {
        let media = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        Request::builder()
            .method(method)
            .uri(path)
            .header(header::CONTENT_TYPE, media)
            .body(body.map(|body| body.to_string().into_bytes()).unwrap_or_default())
            .map_err(|error| ApiError::Refused { code: 400, message: format!("`{path}`: {error}") })
    }

    async fn send(&self, method: Method, path: &str, body: Option<&Value>) -> ApiResult<Object> {
        when_admitted(|| async { in_time(self.client.request(Self::request(method.clone(), path, body)?)).await }).await
    }

    pub async fn get(&self, path: &str) -> ApiResult<Object> {
        self.send(Method::GET, path, None).await
    }

    /// `None` when there is no such object.
    pub async fn find(&self, path: &str) -> ApiResult<Option<Object>> {
        if_found(self.get(path).await)
    }

    pub async fn list(&self, path: &str) -> ApiResult<Vec<Object>> {
        Ok(self.list_with_version(path).await?.0)
    }

    /// `None` when there is no such collection.
    pub(super) async fn find_list(&self, path: &str) -> ApiResult<Option<(Vec<Object>, String)>> {
        if_found(self.list_with_version(path).await)
    }

    /// In pages, since a long list in one answer takes longer than a request may.
    pub(super) async fn list_with_version(&self, path: &str) -> ApiResult<(Vec<Object>, String)> {
        let first = format!("{path}{}limit={PAGE_SIZE}", if path.contains('?') { '&' } else { '?' });
        let (mut objects, mut url) = (Vec::new(), first.clone());
        for _ in 0..MOST_PAGES {
            let page = self.get(&url).await?;
            let (version, rest) = (page.version().to_owned(), page["metadata"]["continue"].text().to_owned());
            objects.extend(page.into_items());
            if rest.is_empty() {
                return Ok((objects, version));
            }
            url = format!("{first}&{}", serde_urlencoded::to_string([("continue", rest)]).unwrap_or_default());
        }
        let message = format!("{path} has more than {} objects, which is podlab's limit", MOST_PAGES * PAGE_SIZE);
        Err(ApiError::Refused { code: 413, message })
    }

    pub async fn get_text(&self, path: &str) -> ApiResult<String> {
        use futures::AsyncReadExt;
        // Logs need not be UTF-8, and kube's own text request insists on it.
        let read = |request| async move {
            let mut bytes = Vec::new();
            let mut body = std::pin::pin!(self.client.request_stream(request).await?);
            body.read_to_end(&mut bytes).await.map_err(kube::Error::ReadEvents)?;
            Ok(bytes)
        };
        let bytes = when_admitted(|| async { in_time(read(Self::request(Method::GET, path, None)?)).await });
        Ok(String::from_utf8_lossy(&bytes.await?).into_owned())
    }

    pub async fn post(&self, path: &str, body: &Value) -> ApiResult<Object> {
        self.send(Method::POST, path, Some(body)).await
    }

    /// Leaves alone an object that already has that name.
    pub async fn create_if_absent(&self, collection: &str, object: &Value) -> ApiResult<()> {
        match self.post(collection, object).await {
            Err(error) if error.is(409) => Ok(()),
            result => result.map(drop),
        }
    }

    /// A JSON merge patch.
    pub async fn patch(&self, path: &str, body: &Value) -> ApiResult<Object> {
        self.send(Method::PATCH, path, Some(body)).await
    }

    /// Deletes the object at `path` only if it is still the one with this UID.
    pub async fn delete(&self, path: &str, uid: &str) -> ApiResult<()> {
        let options = serde_json::json!({"preconditions": {"uid": uid}, "propagationPolicy": "Background"});
        match self.send(Method::DELETE, path, Some(&options)).await {
            Err(error) if error.is(404) || error.is(409) => Ok(()),
            result => result.map(drop),
        }
    }

    /// Deletes whatever is at `path` now.
    pub async fn delete_if_present(&self, path: &str) -> ApiResult<()> {
        match self.find(path).await? {
            Some(object) => self.delete(path, object.uid()).await,
            None => Ok(()),
        }
    }

    pub async fn delete_all(&self, collection: &str) -> ApiResult<()> {
        self.send(Method::DELETE, collection, None).await.map(drop)
    }

    /// What no two clusters share.
    pub async fn identity(&self) -> ApiResult<String> {
        let system = self.get("/api/v1/namespaces/kube-system").await?;
        Ok([system.uid(), system["metadata"]["annotations"][START_ANNOTATION].text()].concat())
    }
}
