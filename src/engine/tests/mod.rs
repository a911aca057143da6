//! The engine against the fake API server.

mod lag;
mod own_cluster;
mod removal;
mod sick_server;

use std::sync::{Arc, Mutex};

use super::*;
use crate::catalog::Catalog;
use crate::cluster::fake::Fake;
use crate::cluster::{Access, Endpoint};
use crate::paths::{Paths, write_private};
use crate::progress::{Progress, Update};
use crate::provider::{self, Target};
use crate::store::Purpose;

/// A new home, and a link to a fake cluster.
pub struct Fixture {
    pub fake: Fake,
    pub home: Home,
    pub link: Link,
    pub progress: Progress,
    pub notes: Arc<Mutex<Vec<String>>>,
    folder: tempfile::TempDir,
}

impl Fixture {
    pub async fn new() -> Self {
        let (folder, fake, target) = (tempfile::tempdir().unwrap(), Fake::new(), Target::Context("fake".to_owned()));
        let paths = Paths { home: folder.path().join("home"), cache: folder.path().join("cache") };
        let store = Store::open(&paths.home).unwrap();
        let home = Home { settings: Settings { paths, node_image: None, image_archive: None }, store };
        let (provider, cluster): (Arc<dyn provider::Provider>, _) =
            (provider::open(&target, &home.settings).into(), fake.cluster());
        let nowhere = Endpoint { address: "fake.invalid".into(), name: "fake".into(), authority: String::new() };
        let (access, identity) = (Access::to(&nowhere, "admin", "default").unwrap(), cluster.identity().await.unwrap());
        let link =
            Link { target, abilities: provider.abilities(), provider, access, cluster, identity, learner_kinds: None };
        let notes = Arc::new(Mutex::new(Vec::new()));
        let heard = notes.clone();
        let progress = Progress::new(move |update| {
            if let Update::Note(text) = update {
                heard.lock().unwrap().push(text);
            }
        });
        Self { fake, home, link, progress, notes, folder }
    }

    /// Sets up a lab of one step. `step` holds its `checks` and `guards`, and `more` holds other keys of the lab.
    pub async fn start_as(&self, purpose: Purpose, more: &str, step: &str) -> Attempt {
        let text = format!(
            "{{format: 1, title: T, domain: d, minutes: 1, debrief: d, {more}
               steps: [{{id: one, text: t, solutions: [none], {step}}}]}}"
        );
        write_private(&self.folder.path().join("labs/test/it.yaml"), text).unwrap();
        let lab = Catalog::open(Some(self.folder.path())).unwrap().find("it").unwrap();
        let survey = Survey::take(&self.link, true).await.unwrap();
        let mut attempt = Attempt::prepare(&self.home, &self.link, &survey, &Plan::new(&lab, purpose, 0)).unwrap();
        attempt.build(&self.link, &self.progress).await.unwrap();
        attempt.open_step(&self.link, &self.progress).await.unwrap();
        attempt
    }

    pub async fn start(&self, checks: &str) -> Attempt {
        self.start_as(Purpose::Learner, "", &format!("checks: [{checks}]")).await
    }

    /// `place` is within the lab's namespace, such as `configmaps/it`.
    pub fn put(&self, attempt: &Attempt, place: &str, object: serde_json::Value) {
        self.fake.put(&format!("/api/v1/namespaces/{}/{place}", attempt.site.namespace), object);
    }
}
