//! A class on one cluster. The server sets each learner's labs up and grades them; the learner only borrows a namespace.

mod acts;
mod coach;
mod desk;
mod fence;
mod fitness;
mod grounds;
mod policy;
mod removal;
mod rights;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use desk::{Act, Desk, Pass, Reply, Status, no_lab};
use futures::{StreamExt, stream};
pub use grounds::{Grounds, sift};
pub use removal::clear_away;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

use self::acts::Errand;
use self::coach::Coach;
use self::fence::Fence;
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
struct Post {
    errands: mpsc::Sender<Errand>,
    desk: watch::Receiver<Desk>,
}

type Hire = (u32, mpsc::Receiver<Errand>, watch::Sender<Desk>);

pub struct Campus {
    room: Arc<Room>,
    link: Link,
    survey: Survey,
    fence: Fence,
    pub endpoint: Endpoint,
    pub paths: Paths,
    setups: Semaphore,
    posts: Mutex<HashMap<u32, Post>>,
    hires: mpsc::UnboundedSender<Hire>,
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

impl Campus {
    /// The future runs every learner's labs, until it is dropped. What it leaves on the cluster is taken up by the next.
    pub fn open(
        grounds: Grounds,
        room: Arc<Room>,
        home: &Home,
        folder: &Path,
        progress: &Progress,
    ) -> (Arc<Self>, impl Future<Output = ()>) {
        let (Grounds { link, survey, fence, endpoint }, (hires, mut hired)) = (grounds, mpsc::unbounded_channel());
        let (paths, setups, posts) = (home.settings.paths.clone(), Semaphore::new(SETUPS_AT_ONCE), Mutex::default());
        let campus = Arc::new(Self { room, link, survey, fence, endpoint, paths, setups, posts, hires });
        let known: Vec<u32> = campus.room.state().learners.keys().copied().collect();
        for number in known.into_iter().filter(|number| learners_folder(folder).join(number.to_string()).is_dir()) {
            campus.post(number);
        }
        let shared = campus.clone();
        let coaching =
            stream::poll_fn(move |context| hired.poll_recv(context)).for_each_concurrent(None, move |hire: Hire| {
                let (campus, (number, mut errands, desk)) = (shared.clone(), hire);
                async move {
                    let seed = campus.room.state().learners.get(&number).map_or(0, |learner| learner.seed);
                    let coached = async {
                        let home = loop {
                            match learner_home(home, learners_folder(folder).join(number.to_string())) {
                                Ok(home) => break home,
                                Err(error) => progress.note(store_trouble(number, &error)),
                            }
                            if !campus.turn_away(number, &mut errands, &desk).await? {
                                return Ok(());
                            }
                        };
                        let (scope, reported) = (Scope { seed, after: 0 }, Default::default());
                        Coach { campus: campus.clone(), number, scope, home, desk, reported }.run(errands).await
                    };
                    if let Err(error) = coached.await {
                        progress.note(format!("Learner {number}: {error}"));
                    }
                    campus.posts.lock().unwrap_or_else(PoisonError::into_inner).remove(&number);
                }
            });
        (campus, coaching)
    }

    fn post(&self, number: u32) -> Post {
        let hire = || {
            let ((errands, inbox), (shown, desk)) = (mpsc::channel(4), watch::channel(Desk::default()));
            let _ = self.hires.send((number, inbox, shown));
            Post { errands, desk }
        };
        self.posts.lock().unwrap_or_else(PoisonError::into_inner).entry(number).or_insert_with(hire).clone()
    }

    pub fn desk(&self, number: u32) -> watch::Receiver<Desk> {
        self.post(number).desk
    }

    pub async fn act(&self, number: u32, act: Act) -> Result<Reply> {
        let (reply, replied) = oneshot::channel();
        let busy = || Error::environment("the server cannot see to your lab just now").hint("try again in a moment");
        self.post(number).errands.try_send((act, reply)).map_err(|_| busy())?;
        replied.await.map_err(|_| busy())?
    }

    async fn namespace(&self, number: u32) -> Option<String> {
        // A coach that has only just started has not said yet whether there is a lab.
        let mut desk = self.desk(number);
        Some(desk.wait_for(|desk| desk.status != Status::default()).await.ok()?.seat.as_ref()?.namespace.clone())
    }

    pub async fn pass(&self, number: u32) -> Result<Pass> {
        let (token, namespace) = (self.fence.token(number).await?, self.namespace(number).await);
        Ok(Pass {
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
