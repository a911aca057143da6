//! A class on one cluster. The server sets each learner's labs up and grades them; the learner only borrows a namespace.

mod cluster;
mod commands;
mod fitness;
mod isolation;
mod lab_state;
mod policy;
mod removal;
mod rights;
mod runner;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use cluster::{SharedCluster, sift};
use futures::{StreamExt, stream};
pub use lab_state::{Credentials, LabCommand, LabState, Reply, Status, no_lab};
pub use removal::clear_away;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

use self::commands::PendingCommand;
use self::isolation::LearnerIsolation;
use self::runner::LabRunner;
use super::Scope;
use super::room::Room;
use crate::cluster::Endpoint;
use crate::engine::{Home, Link, Survey};
use crate::error::{Error, Result};
use crate::object::{Fields, Object};
use crate::paths::Paths;
use crate::progress::Progress;
use crate::store::Store;
use crate::text::joined;

/// A whole room starts at once, and the API server is happier to take it a few at a time.
const SETUPS_AT_ONCE: usize = 8;

#[derive(Clone)]
struct RunnerHandle {
    commands: mpsc::Sender<PendingCommand>,
    lab_state: watch::Receiver<LabState>,
}

type NewRunner = (u32, mpsc::Receiver<PendingCommand>, watch::Sender<LabState>);

pub struct SharedClass {
    room: Arc<Room>,
    link: Link,
    survey: Survey,
    isolation: LearnerIsolation,
    pub endpoint: Endpoint,
    pub paths: Paths,
    setups: Semaphore,
    runners: Mutex<HashMap<u32, RunnerHandle>>,
    new_runners: mpsc::UnboundedSender<NewRunner>,
}

fn learners_folder(class_folder: &Path) -> PathBuf {
    class_folder.join("learners")
}

fn learner_home(instructor: &Home, folder: PathBuf) -> Result<Home> {
    let mut home = Home { settings: instructor.settings.clone(), store: Store::open(&folder)? };
    home.settings.paths.home = folder;
    Ok(home)
}

fn store_trouble(learner: impl std::fmt::Display, error: &Error) -> String {
    format!("Learner {learner}: {}", joined(std::iter::once(&error.cause).chain(&error.hints), "; "))
}

impl SharedClass {
    /// The future runs every learner's labs, until it is dropped. What it leaves on the cluster is taken up by the next.
    pub fn open(
        shared_cluster: SharedCluster,
        room: Arc<Room>,
        home: &Home,
        folder: &Path,
        progress: &Progress,
    ) -> (Arc<Self>, impl Future<Output = ()>) {
        let (SharedCluster { link, survey, isolation, endpoint }, (new_runners, mut waiting)) =
            (shared_cluster, mpsc::unbounded_channel());
        let (paths, setups, runners) = (home.settings.paths.clone(), Semaphore::new(SETUPS_AT_ONCE), Mutex::default());
        let shared_class =
            Arc::new(Self { room, link, survey, isolation, endpoint, paths, setups, runners, new_runners });
        let known: Vec<u32> = shared_class.room.state().learners.keys().copied().collect();
        for number in known.into_iter().filter(|number| learners_folder(folder).join(number.to_string()).is_dir()) {
            shared_class.runner_of(number);
        }
        let for_runners = shared_class.clone();
        let running_labs = stream::poll_fn(move |context| waiting.poll_recv(context)).for_each_concurrent(
            None,
            move |new_runner: NewRunner| {
                let (shared_class, (number, mut commands, lab_state)) = (for_runners.clone(), new_runner);
                async move {
                    let seed = shared_class.room.state().learners.get(&number).map_or(0, |learner| learner.seed);
                    let ran = async {
                        let home = loop {
                            match learner_home(home, learners_folder(folder).join(number.to_string())) {
                                Ok(home) => break home,
                                Err(error) => progress.note(store_trouble(number, &error)),
                            }
                            if !shared_class.turn_away(number, &mut commands, &lab_state).await? {
                                return Ok(());
                            }
                        };
                        let (scope, reported) = (Scope { seed, after: 0 }, Default::default());
                        LabRunner { shared_class: shared_class.clone(), number, scope, home, lab_state, reported }
                            .run(commands)
                            .await
                    };
                    if let Err(error) = ran.await {
                        progress.note(format!("Learner {number}: {error}"));
                    }
                    shared_class.runners.lock().unwrap_or_else(PoisonError::into_inner).remove(&number);
                }
            },
        );
        (shared_class, running_labs)
    }

    fn runner_of(&self, number: u32) -> RunnerHandle {
        let new_runner = || {
            let ((commands, inbox), (shown, lab_state)) = (mpsc::channel(4), watch::channel(LabState::default()));
            let _ = self.new_runners.send((number, inbox, shown));
            RunnerHandle { commands, lab_state }
        };
        self.runners.lock().unwrap_or_else(PoisonError::into_inner).entry(number).or_insert_with(new_runner).clone()
    }

    pub fn lab_state(&self, number: u32) -> watch::Receiver<LabState> {
        self.runner_of(number).lab_state
    }

    pub async fn act(&self, number: u32, act: LabCommand) -> Result<Reply> {
        let (reply, replied) = oneshot::channel();
        let busy = || Error::environment("the server cannot see to your lab just now").hint("try again in a moment");
        self.runner_of(number).commands.try_send((act, reply)).map_err(|_| busy())?;
        replied.await.map_err(|_| busy())?
    }

    async fn namespace(&self, number: u32) -> Option<String> {
        // A runner that has only just started has not said yet whether there is a lab.
        let mut lab_state = self.lab_state(number);
        Some(
            lab_state
                .wait_for(|lab_state| lab_state.status != Status::default())
                .await
                .ok()?
                .current
                .as_ref()?
                .namespace
                .clone(),
        )
    }

    pub async fn pass(&self, number: u32) -> Result<Credentials> {
        let (token, namespace) = (self.isolation.token(number).await?, self.namespace(number).await);
        Ok(Credentials {
            server_name: self.endpoint.name.clone(),
            authority: self.endpoint.authority.clone(),
            token,
            namespace,
        })
    }

    /// The kubelets' figures with the learner's pods only. The right to ask a kubelet would reach every pod on its node.
    pub async fn summaries(&self, number: u32) -> Result<Vec<Object>> {
        let namespace = self.namespace(number).await;
        let is_own = |pod: &&Value| Some(pod["podRef"]["namespace"].text()) == namespace.as_deref();
        let own = |summary: &Object| {
            let pods: Vec<_> = summary["pods"].items().iter().filter(is_own).collect();
            Object(json!({"node": summary["node"], "pods": pods}))
        };
        Ok(self.survey.readings.summaries(&self.link.cluster).await?.iter().map(own).collect())
    }
}
