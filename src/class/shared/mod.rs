//! A class on one cluster. The server sets each learner's labs up and grades them; the learner only borrows a namespace.

mod class;
mod cluster;
mod commands;
mod fitness;
mod isolation;
mod lab_state;
mod policy;
mod removal;
mod rights;
mod runner;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use futures::{StreamExt, stream};
use tokio::sync::{Semaphore, mpsc};

use self::class::NewRunner;
use self::runner::LabRunner;
use super::Scope;
use super::room::Room;
use crate::engine::Home;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Store;
use crate::text::joined;
pub use class::SharedClass;

pub use cluster::{SharedCluster, sift};
pub use lab_state::{Credentials, LabCommand, LabState, Reply, Status, no_lab};
pub use removal::clear_away;

/// A whole room starts at once, and the API server is happier to take it a few at a time.
const SETUPS_AT_ONCE: usize = 8;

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
}
