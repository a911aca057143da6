//! The add-ons of the built-in cluster, used with plain kubectl, and the tools whose tests need them all.

mod ingress;
mod metrics;
mod policies;
mod storage;
mod vocabulary;
mod why;

use std::sync::Once;

use serde_json::{Value, json};

use crate::support::{Group, Turn, User, owner, turn};

/// A namespace that goes however the test ends.
pub struct Namespace(pub String);

impl Namespace {
    pub fn new(name: &str) -> Self {
        owner().kubectl(&format!("create namespace {name}"));
        // The next test that needs the cluster to itself waits until the namespaces with this label have gone.
        owner().kubectl(&format!("label namespace {name} podlab/site=test"));
        owner().kubectl(&format!("-n {name} wait --for=create serviceaccount/default --timeout=1m"));
        Self(name.to_owned())
    }

    #[track_caller]
    pub fn kubectl(&self, line: &str) -> String {
        owner().kubectl(&format!("-n {} {line}", self.0))
    }

    #[track_caller]
    pub fn apply(&self, objects: &[Value]) {
        apply(&self.0, objects);
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        owner().run(&format!("kubectl delete namespace {} --wait=false", self.0));
    }
}

#[track_caller]
fn apply(namespace: &str, objects: &[Value]) {
    let file = format!("objects-in-{namespace}.json");
    owner().write(&file, &json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
    owner().kubectl(&format!("-n {namespace} apply -f {file}"));
}

fn install_ingress() {
    owner().run("cluster up --with ingress").exits(0);
}

/// A turn on the shared cluster, with Traefik. While the first test installs that, the others leave their places free.
fn turn_with_ingress() -> Turn {
    static FIRST: Once = Once::new();
    let take = || {
        let turn = turn(Group::Shared);
        install_ingress();
        turn
    };
    let mut first = None;
    FIRST.call_once(|| first = Some(take()));
    first.unwrap_or_else(take)
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// Labelled `name`. `container` needs no name.
pub fn pod(name: &str, mut container: Value) -> Value {
    container["name"] = "app".into();
    let mut pod = object("v1", "Pod", name, json!({"terminationGracePeriodSeconds": 1, "containers": [container]}));
    pod["metadata"]["labels"] = json!({"name": name});
    pod
}

#[track_caller]
pub fn until_equal<T: PartialEq + std::fmt::Debug>(expected: T, mut look: impl FnMut() -> T) {
    crate::support::eventually(|| {
        let seen = look();
        if seen == expected { Ok(()) } else { Err(format!("expected {expected:?}\nand saw {seen:?}")) }
    });
}

/// Draws the same choices on every run.
struct Draw(u64);

impl Draw {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn one<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn up_to<T>(&mut self, most: usize, mut draw: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| draw(self)).collect()
    }
}

/// A lab whose checks say what the objects in its namespace mean.
struct Oracle {
    user: User,
    namespace: String,
}

impl Oracle {
    fn new(checks: Vec<Value>) -> Self {
        // It keeps the step from ever passing, which would end the lab.
        let never = json!({"object": "configmap/never", "exists": true});
        let step = json!({"id": "it", "text": "t", "solutions": ["true"], "checks": ([checks, vec![never]].concat())});
        let user = owner().guest().with_lab("oracle", &format!("steps: [{step}]"));
        user.run("start oracle").exits(0);
        Self { namespace: user.namespace(), user }
    }

    fn passes(&self) -> Vec<bool> {
        let report = self.user.run("check --json").exits(1).json();
        let checks = report["checks"].as_array().unwrap();
        assert!(checks.iter().all(|check| check["verdict"] != "unknown"), "{report:#}");
        checks[..checks.len() - 1].iter().map(|check| check["verdict"] == "pass").collect()
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        self.user.run("clean");
    }
}
