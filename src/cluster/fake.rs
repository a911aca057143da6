//! An API server inside the test process, for the faults that a real one seldom shows.
//!
//! It uses no socket, so a test on a paused clock plays minutes in milliseconds. It stores, lists, watches and deletes,
//! and runs no controller but a namespace's.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::Response;
use futures::{StreamExt, stream};
use http::{Method, Uri};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::Cluster;
use crate::object::{Fields, Object};

/// Each kind of `v1` that it serves, and whether that has a namespace.
const KINDS: [(&str, bool); 8] = [
    ("ConfigMap", true),
    ("Secret", true),
    ("Pod", true),
    ("Event", true),
    ("ServiceAccount", true),
    ("Namespace", false),
    ("Node", false),
    ("PersistentVolume", false),
];

#[derive(Debug, Clone)]
pub struct Request {
    pub method: Method,
    pub path: String,
    pub query: HashMap<String, String>,
}

impl Request {
    pub fn is_watch(&self) -> bool {
        self.query.contains_key("watch")
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Refuse(u16),
    /// A success with an empty body, which for a watch is an end at once.
    Close,
    NeverAnswer,
    /// A watch that lasts its time, and tells of nothing.
    Mute,
}

type Faults = Box<dyn Fn(&Request) -> Option<Fault> + Send>;

#[derive(Default)]
struct Objects {
    by_path: BTreeMap<String, Value>,
    /// Entry `n` made version `n + 1`.
    changes: Vec<(String, Value)>,
}

#[derive(Clone)]
pub struct Fake {
    objects: Arc<watch::Sender<Objects>>,
    faults: Arc<Mutex<Faults>>,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// Whether the object at `path` is in `collection`, which may span all namespaces.
fn is_in(path: &str, collection: &str) -> bool {
    let (parent, _) = path.rsplit_once('/').unwrap();
    let plural = |path: &str| path.rsplit('/').next().map(str::to_owned);
    parent == collection || !collection.contains("/namespaces/") && plural(parent) == plural(collection)
}

fn is_collection(path: &str) -> bool {
    let group_and_version = if path.starts_with("/apis/") { 3 } else { 2 };
    (path.matches('/').count() - group_and_version) % 2 == 1
}

fn answer(code: u16, body: &Value) -> Response {
    Response::builder().status(code).body(body.to_string().into()).unwrap()
}

fn refusal(code: u16) -> Response {
    answer(
        code,
        &json!({"kind": "Status", "status": "Failure", "code": code, "message": format!("refused with {code}")}),
    )
}

impl Objects {
    fn record(&mut self, kind_of_change: &str, path: &str, mut object: Value) -> Value {
        object["metadata"]["resourceVersion"] = (self.changes.len() + 1).to_string().into();
        self.changes.push((path.to_owned(), json!({"type": kind_of_change, "object": object})));
        object
    }

    fn put(&mut self, path: &str, mut object: Value) -> Value {
        let (name, plural) = (path.rsplit('/').next().unwrap(), path.rsplit('/').nth(1).unwrap());
        let uid = self
            .by_path
            .get(path)
            .map_or(format!("uid-{}", self.changes.len()).into(), |old| old["metadata"]["uid"].clone());
        (object["metadata"]["name"], object["metadata"]["uid"]) = (name.into(), uid);
        if let Some((kind, _)) = KINDS.iter().find(|(kind, _)| plural == format!("{}s", kind.to_lowercase())) {
            object["kind"] = (*kind).into();
        }
        if let Some((namespace, _)) = path.split_once("/namespaces/").and_then(|(_, rest)| rest.split_once('/')) {
            object["metadata"]["namespace"] = namespace.into();
        }
        let object = self.record("MODIFIED", path, object);
        self.by_path.insert(path.to_owned(), object.clone());
        object
    }

    /// What has a finalizer or a grace period stays, and so does the namespace that holds it.
    fn delete(&mut self, path: &str) {
        let inside: Vec<String> =
            self.by_path.keys().filter(|other| other.starts_with(&format!("{path}/"))).cloned().collect();
        inside.iter().for_each(|other| self.delete(other));
        let Some(mut object) = self.by_path.get(path).cloned() else { return };
        let is_held = !object["metadata"]["finalizers"].items().is_empty()
            || object["metadata"]["deletionGracePeriodSeconds"].number() > 0
            || inside.iter().any(|other| self.by_path.contains_key(other));
        if is_held {
            object["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
            self.put(path, object);
        } else {
            self.by_path.remove(path);
            self.record("DELETED", path, object);
        }
    }

    fn page(&self, request: &Request) -> Value {
        let number =
            |name: &str| request.query.get(name).map(|text| text.trim_start_matches("+/").parse::<usize>().unwrap());
        let (skipped, limit) = (number("continue").unwrap_or(0), number("limit").unwrap_or(usize::MAX));
        let all = self.by_path.iter().filter(|(path, _)| is_in(path, &request.path)).map(|(_, object)| object);
        let is_chosen = |object: &&Value| {
            request.query.get("labelSelector").is_none_or(|key| object["metadata"]["labels"][key].is_string())
        };
        let mut rest = all.filter(is_chosen).skip(skipped);
        let items: Vec<&Value> = rest.by_ref().take(limit).collect();
        // The token has characters that a URL must escape.
        let token = rest.next().map(|_| format!("+/{}", skipped + limit));
        json!({"metadata": {"resourceVersion": self.changes.len().to_string(), "continue": token}, "items": items})
    }
}

impl Fake {
    /// With `kube-system` and one Ready node.
    pub fn new() -> Self {
        let faults: Faults = Box::new(|_| None);
        let fake = Self { objects: Arc::default(), faults: Arc::new(Mutex::new(faults)), requests: Arc::default() };
        fake.put("/api/v1/namespaces/kube-system", json!({}));
        fake.put("/api/v1/nodes/node1", json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}}));
        fake
    }

    pub fn cluster(&self) -> Cluster {
        let fake = self.clone();
        let serve = move |method: Method, url: Uri, body: Bytes| async move {
            let query = serde_urlencoded::from_str(url.query().unwrap_or_default()).unwrap();
            fake.serve(Request { method, path: url.path().to_owned(), query }, &body).await
        };
        let client = kube::Client::new(axum::Router::new().fallback(serve), "default");
        let config = Arc::new(kube::Config::new(Uri::from_static("http://fake.invalid")));
        Cluster { client, config, discovered: Arc::default(), shared_watches: None }
    }

    /// Creates or replaces the object at `path`.
    pub fn put(&self, path: &str, object: Value) {
        self.objects.send_modify(|objects| drop(objects.put(path, object)));
    }

    pub fn delete(&self, path: &str) {
        self.objects.send_modify(|objects| objects.delete(path));
    }

    pub fn get(&self, path: &str) -> Option<Object> {
        self.objects.borrow().by_path.get(path).cloned().map(Object)
    }

    /// Each later request is shown to `faults` first.
    pub fn set_faults(&self, faults: impl Fn(&Request) -> Option<Fault> + Send + 'static) {
        *self.faults.lock().unwrap() = Box::new(faults);
    }

    /// The requests since this was last called.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    async fn serve(&self, request: Request, body: &[u8]) -> Response {
        // No answer comes in no time. Without this, a paused clock would never move under a client that never rests.
        tokio::time::sleep(Duration::from_millis(1)).await;
        self.requests.lock().unwrap().push(request.clone());
        let fault = self.faults.lock().unwrap()(&request);
        match fault {
            Some(Fault::Refuse(code)) => refusal(code),
            Some(Fault::Close) => Response::default(),
            Some(Fault::NeverAnswer) => std::future::pending().await,
            Some(Fault::Mute) => self.watch(&request, false),
            None if request.is_watch() => self.watch(&request, true),
            None => self.read_or_write(&request, body).map_or_else(|| refusal(404), |body| answer(200, &body)),
        }
    }

    fn read_or_write(&self, request: &Request, body: &[u8]) -> Option<Value> {
        let describe = |(kind, namespaced): (&str, bool)| json!({"kind": kind, "name": format!("{}s", kind.to_lowercase()), "namespaced": namespaced, "verbs": ["watch"]});
        match (request.method.as_str(), request.path.as_str()) {
            (_, "/version") => Some(json!({"minor": "34"})),
            (_, "/readyz") => Some(json!("ok")),
            (_, "/apis") => Some(json!({"groups": []})),
            (_, "/api/v1") => Some(json!({"resources": KINDS.map(describe)})),
            ("GET", path) if is_collection(path) => Some(self.objects.borrow().page(request)),
            ("GET", path) => self.get(path).map(|object| object.0),
            ("POST", path) if path.ends_with("/token") => Some(json!({"status": {"token": "granted"}})),
            ("POST", collection) => {
                let object: Value = serde_json::from_slice(body).unwrap();
                let path = format!("{collection}/{}", object["metadata"]["name"].text());
                self.put(&path, object);
                if collection == "/api/v1/namespaces" {
                    self.put(&format!("{path}/serviceaccounts/default"), json!({}));
                }
                self.get(&path).map(|object| object.0)
            }
            ("DELETE", path) => {
                self.delete(path);
                Some(json!({}))
            }
            _ => None,
        }
    }

    fn watch(&self, request: &Request, tells: bool) -> Response {
        let (collection, seen) = (request.path.clone(), request.query["resourceVersion"].parse::<usize>().unwrap());
        let changes = stream::unfold((self.objects.subscribe(), seen), |(mut objects, seen)| async move {
            let change = objects.wait_for(|objects| objects.changes.len() > seen).await.ok()?.changes[seen].clone();
            Some((change, (objects, seen + 1)))
        });
        let lines = changes
            .filter(move |(path, _)| std::future::ready(tells && is_in(path, &collection)))
            .map(|(_, change)| Ok::<_, Infallible>(format!("{change}\n")))
            .take_until(tokio::time::sleep(Duration::from_secs(request.query["timeoutSeconds"].parse().unwrap())));
        Response::new(Body::from_stream(lines))
    }
}
