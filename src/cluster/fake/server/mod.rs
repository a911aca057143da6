//! Stores, lists, watches, patches and deletes objects, and runs no controller but a namespace's.
//!
//! The tests of the binary compile this folder too, and serve it on loopback. So it uses nothing else of podlab's.

mod discovery;
mod objects;

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::Response;
use futures::{StreamExt, stream};
use http::{Method, Uri};
use serde_json::{Value, json};
use tokio::sync::watch;

use self::objects::{Objects, merge};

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

    fn is_for_a_collection(&self) -> bool {
        let group_and_version = if self.path.starts_with("/apis/") { 3 } else { 2 };
        self.path.matches('/').count().saturating_sub(group_and_version) % 2 == 1
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Refuse(u16),
    /// A success with an empty body, which for a watch is an end at once.
    Close,
    NeverAnswer,
    /// The usual answer, this much later.
    Delay(Duration),
    /// A watch that lasts its time, and tells of nothing.
    Mute,
}

type Faults = Box<dyn Fn(&Request) -> Option<Fault> + Send>;

#[derive(Clone)]
pub struct Fake {
    objects: Arc<watch::Sender<Objects>>,
    faults: Arc<Mutex<Faults>>,
    requests: Arc<Mutex<Vec<Request>>>,
}

fn answer(code: u16, body: Body) -> Response {
    Response::builder().status(code).header("content-type", "application/json").body(body).unwrap()
}

fn refusal(code: u16) -> Response {
    let message = format!("refused with {code}");
    let mut status =
        json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": message});
    if code == 404 {
        status["reason"] = "NotFound".into();
    }
    answer(code, status.to_string().into())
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

    pub fn router(&self) -> axum::Router {
        let fake = self.clone();
        axum::Router::new().fallback(move |method: Method, url: Uri, body: Bytes| async move {
            let query = serde_urlencoded::from_str(url.query().unwrap_or_default()).unwrap();
            fake.serve(Request { method, path: url.path().to_owned(), query }, &body).await
        })
    }

    /// Creates or replaces the object at `path`.
    pub fn put(&self, path: &str, object: Value) {
        self.objects.send_modify(|objects| objects.put(path, object));
    }

    pub fn delete(&self, path: &str) {
        self.objects.send_modify(|objects| objects.delete(path));
    }

    pub fn find(&self, path: &str) -> Option<Value> {
        self.objects.borrow().by_path.get(path).cloned()
    }

    #[allow(dead_code, reason = "the tests of the binary use it")]
    pub fn paths(&self) -> Vec<String> {
        self.objects.borrow().by_path.keys().cloned().collect()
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
        if let Some(Fault::Delay(delay)) = fault {
            tokio::time::sleep(delay).await;
        }
        match fault {
            Some(Fault::Refuse(code)) => refusal(code),
            Some(Fault::Close) => Response::default(),
            Some(Fault::NeverAnswer) => std::future::pending().await,
            Some(Fault::Mute) => self.watch(request, false),
            _ if request.is_watch() => self.watch(request, true),
            _ => match discovery::document(&request.path).or_else(|| self.read_or_write(&request, body)) {
                Some(found) => answer(200, found.to_string().into()),
                None => refusal(404),
            },
        }
    }

    fn read_or_write(&self, request: &Request, body: &[u8]) -> Option<Value> {
        let sent = || serde_json::from_slice::<Value>(body).unwrap();
        match (request.method.as_str(), request.path.as_str()) {
            (_, "/readyz") => Some(json!("ok")),
            ("GET", path) if path.contains("/proxy/") => self.find(path),
            ("GET", _) if request.is_for_a_collection() => Some(self.objects.borrow().page(request)),
            ("GET", path) => self.find(path),
            ("POST" | "PUT", _) if request.query.contains_key("dryRun") => Some(sent()),
            ("POST", path) if path.ends_with("/token") => Some(json!({"status": {"token": "granted"}})),
            ("POST", collection) => {
                let object = sent();
                let path = format!("{collection}/{}", object["metadata"]["name"].as_str().unwrap_or_default());
                self.put(&path, object);
                if collection == "/api/v1/namespaces" {
                    self.put(&format!("{path}/serviceaccounts/default"), json!({}));
                }
                self.find(&path)
            }
            // Every patch but a JSON patch is taken for a merge patch.
            ("PATCH", path) => {
                let mut object = self.find(path)?;
                match serde_json::from_value::<json_patch::Patch>(sent()) {
                    Ok(patch) => json_patch::patch(&mut object, &patch).ok()?,
                    Err(_) => merge(&mut object, sent()),
                }
                self.put(path, object);
                let patched = self.find(path);
                self.objects.send_modify(|objects| objects.finish_deletions(path));
                patched
            }
            ("PUT", path) if let Some(namespace) = path.strip_suffix("/finalize") => {
                self.put(namespace, sent());
                self.delete(namespace);
                Some(sent())
            }
            ("PUT", path) => {
                self.find(path)?;
                self.put(path, sent());
                self.find(path)
            }
            ("DELETE", path) => {
                let grace = serde_json::from_slice::<Value>(body).unwrap_or_default()["gracePeriodSeconds"].as_u64();
                if let (Some(0), Some(mut object)) = (grace, self.find(path)) {
                    object["metadata"]["deletionGracePeriodSeconds"] = 0.into();
                    self.put(path, object);
                }
                self.delete(path);
                self.objects.send_modify(|objects| objects.finish_deletions(path));
                Some(json!({"kind": "Status", "apiVersion": "v1", "status": "Success"}))
            }
            _ => None,
        }
    }

    fn watch(&self, request: Request, tells: bool) -> Response {
        let number = |name: &str| request.query.get(name).and_then(|text| text.parse::<usize>().ok());
        let seen = number("resourceVersion").unwrap_or(0);
        let length = Duration::from_secs(number("timeoutSeconds").unwrap_or(3600) as u64);
        let changes = stream::unfold((self.objects.subscribe(), seen), |(mut objects, seen)| async move {
            let change = objects.wait_for(|objects| objects.changes.len() > seen).await.ok()?.changes[seen].clone();
            Some((change, (objects, seen + 1)))
        });
        let lines = changes
            .filter(move |(path, change)| std::future::ready(tells && request.selects(path, &change["object"])))
            .map(|(_, change)| Ok::<_, Infallible>(format!("{change}\n")))
            .take_until(tokio::time::sleep(length));
        answer(200, Body::from_stream(lines))
    }
}
