//! The fake API on loopback, for the real binary and the real kubectl. No pod ever runs on it.

#[path = "../../src/cluster/fake/server/mod.rs"]
#[allow(dead_code, reason = "the unit tests use the rest")]
mod server;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use serde_json::{Value, json};

pub use self::server::{Fake, Fault};
use super::User;

/// A new user, whose context leads to a new fake API with one node. No other test can see it.
pub fn on_fake() -> (User, Fake) {
    let fake = Fake::new();
    fake.put("/api/v1/namespaces/default", json!({}));
    fake.add_node("node1");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    let router = fake.router().layer(axum::middleware::map_request(protobuf_to_json));
    let serve = async move { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve));
    (User::new().with_server(address), fake)
}

impl Fake {
    pub fn names_in(&self, collection: &str) -> Vec<String> {
        let prefix = format!("{collection}/");
        let paths = self.paths().into_iter();
        paths.filter_map(|path| Some(path.strip_prefix(&prefix)?.to_owned())).filter(|it| !it.contains('/')).collect()
    }

    pub fn add_node(&self, name: &str) {
        let size = json!({"cpu": "2", "memory": "2Gi", "pods": "110"});
        let status = json!({
            "conditions": [{"type": "Ready", "status": "True"}],
            "nodeInfo": {"operatingSystem": "linux"},
            "allocatable": size,
            "capacity": size,
        });
        self.put(&format!("/api/v1/nodes/{name}"), json!({"status": status}));
    }
}

/// `kubectl create KIND` sends protobuf. Only the object's name, and a ConfigMap's data, are read from it.
async fn protobuf_to_json(request: Request) -> Request {
    let (head, body) = request.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.unwrap();
    let Some(envelope) = bytes.strip_prefix(b"k8s\0") else { return Request::from_parts(head, bytes.into()) };
    let text = |message, number| String::from_utf8_lossy(fields(message, number)[0]).into_owned();
    let message = fields(envelope, 2)[0];
    let mut object = json!({"metadata": {"name": text(fields(message, 1)[0], 1)}});
    if head.uri.path().ends_with("/configmaps") {
        object["data"] = Value::from_iter(fields(message, 2).into_iter().map(|entry| (text(entry, 1), text(entry, 2))));
    }
    Request::from_parts(head, Body::from(object.to_string()))
}

/// The strings or messages that have this field number in a protobuf message.
fn fields(mut message: &[u8], number: usize) -> Vec<&[u8]> {
    const HAS_LENGTH: usize = 2;
    let mut found = Vec::new();
    while !message.is_empty() {
        let tag = take_varint(&mut message);
        let value = take_varint(&mut message);
        if tag % 8 == HAS_LENGTH {
            let contents = message.split_off(..value).unwrap();
            found.extend((tag / 8 == number).then_some(contents));
        }
    }
    found
}

fn take_varint(bytes: &mut &[u8]) -> usize {
    let last = bytes.iter().position(|byte| *byte < 0x80).unwrap();
    bytes.split_off(..=last).unwrap().iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f))
}
