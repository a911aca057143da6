//! A class on one cluster. The server sets each learner's labs up and grades them; the learner only borrows a namespace.

mod acts;
mod coach;
mod desk;
mod fence;
mod fitness;
mod gauges;
mod grounds;
mod policy;
mod rights;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use desk::{Act, Desk, Pass, Reply, Status, no_lab};
use futures::{StreamExt, stream};
pub use grounds::{Grounds, clear_away, sift};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

use self::acts::Errand;
use self::coach::Coach;
use self::fence::Fence;
use self::gauges::Gauges;
use super::Scope;
use super::room::Room;
use crate::cluster::Endpoint;
use crate::engine::{Home, Link, Survey};
use crate::error::{Error, Result};
use crate::object::Object;
use crate::paths::Paths;
use crate::progress::Progress;
use crate::store::Store;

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
    gauges: Gauges,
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
        let campus = Arc::new(Self {
            room,
            link,
            survey,
            fence,
            endpoint,
            paths,
            gauges: Gauges::default(),
            setups,
            posts,
            hires,
        });
        let known: Vec<u32> = campus.room.state().learners.keys().copied().collect();
        for number in known.into_iter().filter(|number| learners_folder(folder).join(number.to_string()).is_dir()) {
            campus.post(number);
        }
        let shared = campus.clone();
        let coaching =
            stream::poll_fn(move |context| hired.poll_recv(context)).for_each_concurrent(None, move |hire: Hire| {
                let (campus, (number, errands, desk)) = (shared.clone(), hire);
                async move {
                    let seed = campus.room.state().learners.get(&number).map_or(0, |learner| learner.seed);
                    let coached = async {
                        let home = learner_home(home, learners_folder(folder).join(number.to_string()))?;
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

    pub async fn summaries(&self, number: u32) -> Result<Vec<Object>> {
        Ok(self.gauges.read(&self.link.cluster, self.namespace(number).await.as_deref()).await?)
    }
}
