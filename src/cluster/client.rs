//! Requests to the API server, each with a time limit.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::{Method, Request, header};
use k8s_openapi::apimachinery::pkg::version::Info;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::news::SharedWatches;

use super::{Access, ApiError, ApiPath, ApiResult, Served};
use crate::error::{Doing, Result};
use crate::object::kinds::Kind;
use crate::object::{Fields, FromJson, KubeObject, Namespace, Object, Observed, ServiceAccount};

/// Longer than any healthy answer, and short enough to report a dead server within 15 s.
pub const REQUEST_LIMIT: Duration = Duration::from_secs(8);
/// An annotation of `kube-system`. Clusters that are resumed from one saved guest share every UID, and differ in this.
pub const START_ANNOTATION: &str = "podlab/start";
/// A grader's watch is renewed this often. A server that has stalled sends nothing, so the renewal is what reveals it.
pub(super) const RENEWAL: Duration = Duration::from_secs(5);
const ADMISSION_PAUSE: Duration = Duration::from_millis(500);
const PAGE_SIZE: usize = 500;
const MOST_PAGES: usize = 400;

pub(super) async fn in_time<T>(request: impl Future<Output = kube::Result<T>>) -> ApiResult<T> {
    within(REQUEST_LIMIT, request).await
}

async fn within<T>(limit: Duration, request: impl Future<Output = kube::Result<T>>) -> ApiResult<T> {
    Ok(tokio::time::timeout(limit, request).await.map_err(|_| ApiError::timed_out())??)
}

pub(super) fn if_found<T>(answer: ApiResult<T>) -> ApiResult<Option<T>> {
    match answer {
        Err(error) if error.is(404) => Ok(None),
        answer => answer.map(Some),
    }
}

/// A 429 means that nothing was done, and that the server wants to be asked again: it is busy, or is still filling its
/// cache of a kind that has just been defined.
pub(super) async fn when_admitted<T, F: Future<Output = ApiResult<T>>>(ask: impl Fn() -> F) -> ApiResult<T> {
    let began = Instant::now();
    loop {
        match ask().await {
            Err(error) if error.is(429) && began.elapsed() < REQUEST_LIMIT => tokio::time::sleep(ADMISSION_PAUSE).await,
            answer => return answer,
        }
    }
}

/// An object that does not suit its type is an error, and never an empty value.
pub(super) fn read<K: FromJson>(object: Object) -> ApiResult<K> {
    K::from_json(object).map_err(|message| ApiError::Refused { code: 502, message })
}

#[derive(Clone)]
pub struct Cluster {
    pub(super) client: kube::Client,
    pub(super) config: Arc<kube::Config>,
    pub(super) discovered: Arc<Mutex<Vec<Kind>>>,
    pub(super) shared_watches: Option<Arc<SharedWatches>>,
    /// How long one watch lasts.
    pub(super) renewal: Duration,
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
        Ok(Self {
            client,
            config: Arc::new(config),
            discovered: Arc::default(),
            shared_watches: None,
            renewal: RENEWAL,
        })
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

    pub async fn get<K: FromJson>(&self, path: &ApiPath<K>) -> ApiResult<K> {
        read(self.send(Method::GET, &path.to_string(), None).await?)
    }

    /// `None` when there is no such object.
    pub async fn find<K: FromJson>(&self, path: &ApiPath<K>) -> ApiResult<Option<K>> {
        if_found(self.get(path).await)
    }

    pub async fn list<K: FromJson>(&self, path: &ApiPath<K>) -> ApiResult<Vec<K>> {
        Ok(self.list_with_version(path).await?.0)
    }

    /// As `list`, with each object's `managedFields`.
    pub async fn list_whole(&self, path: &ApiPath) -> ApiResult<Vec<Object>> {
        Ok(self.list_pages(path, Ok).await?.0)
    }

    pub(super) async fn list_with_version<K: FromJson>(&self, path: &ApiPath<K>) -> ApiResult<(Vec<K>, String)> {
        self.list_pages(path, |object| read(object.without_bookkeeping())).await
    }

    /// It asks for pages, since a long list in one answer takes longer than a request may.
    async fn list_pages<K>(&self, path: &ApiPath<K>, read: fn(Object) -> ApiResult<K>) -> ApiResult<(Vec<K>, String)> {
        let first = path.read_as::<Object>().with("limit", PAGE_SIZE);
        let mut next = first.clone();
        let mut objects = Vec::new();
        for _ in 0..MOST_PAGES {
            let page = self.get(&next).await?;
            let version = page.version().to_owned();
            let rest = page["metadata"]["continue"].text().to_owned();
            for object in page.into_items() {
                objects.push(read(object)?);
            }
            if rest.is_empty() {
                return Ok((objects, version));
            }
            next = first.with("continue", rest);
        }
        let message = format!("{path} has more than {} objects, which is podlab's limit", MOST_PAGES * PAGE_SIZE);
        Err(ApiError::Refused { code: 413, message })
    }

    pub(super) async fn get_text(&self, path: &str) -> ApiResult<String> {
        self.get_text_within(REQUEST_LIMIT, path).await
    }

    pub(super) async fn get_text_within(&self, limit: Duration, path: &str) -> ApiResult<String> {
        use futures::AsyncReadExt;
        // Logs need not be UTF-8, and kube's own text request insists on it.
        let read = |request| async move {
            let mut bytes = Vec::new();
            let mut body = std::pin::pin!(self.client.request_stream(request).await?);
            body.read_to_end(&mut bytes).await.map_err(kube::Error::ReadEvents)?;
            Ok(bytes)
        };
        let bytes = when_admitted(|| async { within(limit, read(Self::request(Method::GET, path, None)?)).await });
        Ok(String::from_utf8_lossy(&bytes.await?).into_owned())
    }

    pub async fn post<K>(&self, path: &ApiPath<K>, body: &Value) -> ApiResult<Object> {
        self.send(Method::POST, &path.to_string(), Some(body)).await
    }

    /// Leaves alone an object that already has that name.
    pub async fn create_if_absent<K>(&self, collection: &ApiPath<K>, object: &Value) -> ApiResult<()> {
        match self.post(collection, object).await {
            Err(error) if error.is(409) => Ok(()),
            result => result.map(drop),
        }
    }

    /// Replaces the object, if it still has the version that `body` names.
    pub async fn put<K>(&self, path: &ApiPath<K>, body: &Value) -> ApiResult<Object> {
        self.send(Method::PUT, &path.to_string(), Some(body)).await
    }

    /// A JSON merge patch.
    pub async fn patch<K>(&self, path: &ApiPath<K>, body: &Value) -> ApiResult<Object> {
        self.send(Method::PATCH, &path.to_string(), Some(body)).await
    }

    /// Deletes the object at `path` only if it is still the one with this UID.
    pub async fn delete<K>(&self, path: &ApiPath<K>, uid: &str) -> ApiResult<()> {
        self.delete_with(path, json!({"preconditions": {"uid": uid}, "propagationPolicy": "Background"})).await
    }

    /// As `delete`, for a pod that gets only `grace` to stop. With none, it leaves the API before its kubelet has acted.
    pub async fn delete_within<K>(&self, path: &ApiPath<K>, uid: &str, grace: Duration) -> ApiResult<()> {
        self.delete_with(path, json!({"preconditions": {"uid": uid}, "gracePeriodSeconds": grace.as_secs()})).await
    }

    async fn delete_with<K>(&self, path: &ApiPath<K>, options: Value) -> ApiResult<()> {
        match self.send(Method::DELETE, &path.to_string(), Some(&options)).await {
            Err(error) if error.is(404) || error.is(409) => Ok(()),
            result => result.map(drop),
        }
    }

    /// Lets a deleted namespace go, though its controller has not seen it empty.
    pub async fn finalize_namespace(&self, namespace: &Observed) -> ApiResult<()> {
        let mut released = namespace.json().0.clone();
        released["spec"] = json!({});
        let path = Namespace::named(namespace.name()).named("finalize");
        if_found(self.send(Method::PUT, &path.to_string(), Some(&released)).await).map(drop)
    }

    /// Deletes whatever is at `path` now.
    pub async fn delete_if_present<K>(&self, path: &ApiPath<K>) -> ApiResult<()> {
        match self.find(&path.read_as::<Object>()).await? {
            Some(object) => self.delete(path, object.uid()).await,
            None => Ok(()),
        }
    }

    pub async fn delete_all<K>(&self, collection: &ApiPath<K>) -> ApiResult<()> {
        self.send(Method::DELETE, &collection.to_string(), None).await.map(drop)
    }

    pub async fn version(&self) -> ApiResult<Info> {
        when_admitted(|| in_time(self.client.apiserver_version())).await
    }

    /// Fails while the API server is starting.
    pub async fn require_ready(&self) -> ApiResult<()> {
        self.get_text("/readyz").await.map(drop)
    }

    pub async fn token(&self, account: &ApiPath<ServiceAccount>, life: Duration) -> ApiResult<String> {
        let request = json!({"spec": {"expirationSeconds": life.as_secs()}});
        Ok(self.post(&account.named("token"), &request).await?["status"]["token"].text().to_owned())
    }

    /// What no two clusters share.
    pub async fn identity(&self) -> ApiResult<String> {
        let system = self.get(&Namespace::named("kube-system")).await?;
        Ok([system.uid(), system.annotation(START_ANNOTATION).unwrap_or_default()].concat())
    }
}
