//! A learner's work outlasts every way of leaving a lab.

mod alone;
mod folder;
mod in_a_class;
mod restoring;
mod showing;

use serde_json::{Value, json};

use crate::support::{User, eventually};

const SHOP: &str = r#"setup: [shop.yaml], files: {given.txt: as given}, steps: [
    {id: look, text: Look, checks: [{ask: q, answer: a}]},
    {id: fix, text: Fix it, hints: [one, two], solutions: [":"], checks: [
        {says: It is open, object: configmap/shop, fields: {data.door: open}},
        {says: It is paid, object: configmap/receipt, exists: true}]}]"#;
const MANIFEST: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {door: shut, till: empty}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: junk}}";
const OTHER: &str = "steps: [{id: one, text: Another lab, checks: [{ask: q, answer: a}]}]";

fn with_shop(user: User) -> User {
    user.write("manifests/shop.yaml", MANIFEST);
    user.with_lab("shop", SHOP).with_lab("other", OTHER)
}

/// `PODLAB_TEST_SEED` gives another order.
fn shuffled<T: Copy + std::fmt::Debug>(items: &[T]) -> Vec<T> {
    use sha2::Digest;
    let seed = std::env::var("PODLAB_TEST_SEED").unwrap_or_default();
    let mut items = items.to_vec();
    items.sort_by_key(|item| sha2::Sha256::digest(format!("{seed}{item:?}")).to_vec());
    items
}

/// A learner who is halfway through the second step of `shop`, and does a little more each time that they are there.
struct Worker<'a> {
    user: &'a User,
    round: u32,
}

impl<'a> Worker<'a> {
    fn begin(user: &'a User) -> Self {
        user.run("start shop").exits(0);
        user.kubectl("delete configmap junk");
        for command in ["answer a", "check", "hint"] {
            user.run(command).exits(0);
        }
        user.kubectl(r#"patch configmap shop --type=merge -p '{"data": {"door": "open", "till": null}}'"#);
        Self { user, round: 0 }
    }

    fn work(&mut self) {
        self.round += 1;
        self.user.kubectl(&format!("create configmap made-{} --from-literal=a=b", self.round));
        for name in ["given.txt", "notes.txt"] {
            self.user.write(&format!("state/work/shop/{name}"), &format!("round {}", self.round));
        }
    }

    #[track_caller]
    fn finds_the_work_whole(&self, after: impl std::fmt::Debug) {
        let user = self.user;
        let started = user.run("start shop").exits(0);
        assert!(started.stdout.contains("step 2 of 2"), "after {after:?}: {started:?}");
        let listed = user.run("kubectl get configmaps -o json").exits(0).json();
        let entry = |item: &Value| (item["metadata"]["name"].as_str().unwrap().to_owned(), item["data"].clone());
        let mut found = Value::from_iter(listed["items"].as_array().unwrap().iter().map(entry));
        found.as_object_mut().unwrap().remove("kube-root-ca.crt");
        let mut expected = json!({"shop": {"door": "open"}});
        (1..=self.round).for_each(|round| expected[format!("made-{round}")] = json!({"a": "b"}));
        assert_eq!(found, expected, "after {after:?}");
        for name in ["given.txt", "notes.txt"] {
            let text = std::fs::read_to_string(user.path(&format!("state/work/shop/{name}"))).unwrap();
            assert_eq!(text, format!("round {}", self.round), "{name} after {after:?}");
        }
        assert_eq!(user.run("check --json").exits(1).json()["score"], json!({"earned": 1, "possible": 2}), "{after:?}");
    }
}

/// Waits until a podlab that is watching has saved something with this name.
fn is_saved_in(store: &std::path::Path, name: &str) {
    eventually(|| {
        let connection = rusqlite::Connection::open(store).unwrap();
        let sql = "SELECT count(*) FROM work WHERE instr(value, ?)";
        let count = connection.query_row(sql, [name], |row| row.get::<_, u32>(0));
        if count.as_ref().is_ok_and(|count| *count > 0) { Ok(()) } else { Err(format!("{count:?}")) }
    });
}
