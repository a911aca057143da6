//! A class on one cluster. The server sets each learner's labs up and grades them; the learner only borrows a namespace.

mod acts;
mod coach;
mod desk;
mod fence;
mod fitness;
mod policy;
mod rights;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use desk::{Act, Desk, Graded, Pass, Reply, Status};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

use self::acts::Errand;
use self::coach::Coach;
use self::fence::Fence;
use super::Scope;
use super::room::{Class, Room, Sharing};
use crate::catalog::Listed;
use crate::cluster::{Access, Cluster, Endpoint};
use crate::engine::{Home, Link, Patience, Survey, remove_site};
use crate::error::{Error, Result};
use crate::paths::{Paths, remove_dir};
use crate::progress::Progress;
use crate::provider;
use crate::store::Store;

/// A whole room starts at once, and the API server is happier to take it a few at a time.
const SETUPS_AT_ONCE: usize = 8;
const REMOVALS_AT_ONCE: usize = 32;

/// Refuses the labs whose files show that they need more than a namespace. It needs no cluster.
pub fn sift(labs: Vec<Listed>, named: bool, progress: &Progress) -> Result<Vec<Listed>> {
    let reasons = labs.iter().map(fitness::unfit_anywhere).collect::<Result<Vec<_>>>()?;
    fitness::sift(labs, &reasons, named, progress)
}

/// A cluster that is ready to take a class.
pub struct Grounds {
    link: Link,
    survey: Survey,
    fence: Fence,
    endpoint: Endpoint,
}

impl Grounds {
    pub async fn prepare(link: &Link, class: &Class, sharing: &Sharing) -> Result<Self> {
        let (survey, endpoint) = (Survey::take(link, false).await?, link.access.endpoint().await?);
        let fence = Fence { cluster: link.cluster.clone(), class_id: class.id.clone() };
        fence.erect(sharing, survey.facts("", Path::new(""))?.largest_cpu).await?;
        // Learners are numbered from 1, so this account is nobody's.
        let as_learner = Access::to(&endpoint, &fence.token(0).await?, "default")?;
        Cluster::connect(&as_learner).await?.get("/version").await.map_err(|error| {
            Error::environment(format!("learners could not sign in to this cluster: {error}"))
                .hint("a shared class needs an API server that is reached directly, and takes ServiceAccount tokens")
        })?;
        Ok(Self { link: Link { cluster: link.cluster.sharing_watches(), ..link.clone() }, survey, fence, endpoint })
    }

    /// Refuses the labs that this cluster cannot run, or that a learner's limits would not allow.
    pub async fn sift(&self, labs: Vec<Listed>, named: bool, progress: &Progress) -> Result<Vec<Listed>> {
        let mut reasons = Vec::new();
        for lab in &labs {
            reasons.push(fitness::unfit_here(lab, &self.survey, &self.fence).await?);
        }
        fitness::sift(labs, &reasons, named, progress)
    }
}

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

    pub async fn pass(&self, number: u32) -> Result<Pass> {
        let (token, mut desk) = (self.fence.token(number).await?, self.desk(number));
        // A coach that has only just started has not said yet whether there is a lab.
        let _ = desk.wait_for(|desk| desk.status != Status::default()).await;
        let namespace = desk.borrow().seat.as_ref().map(|seat| seat.namespace.clone());
        Ok(Pass {
            server_name: self.endpoint.name.clone(),
            authority: self.endpoint.authority.clone(),
            token,
            namespace,
        })
    }
}

/// Removes all that a class put on its cluster. It can be repeated, and needs no server.
pub async fn clear_away(home: &Home, folder: &Path, class: &Class, progress: &Progress) -> Result<()> {
    let Some(Sharing { target, .. }) = &class.shared else { return Ok(()) };
    if provider::open(target, &home.settings).access()?.is_some() {
        let (link, mut sites) = (Link::existing(home, target).await?, Vec::new());
        for entry in std::fs::read_dir(learners_folder(folder)).into_iter().flatten().flatten() {
            let home = learner_home(home, entry.path())?;
            let here = home.store.sites()?.into_iter().filter(|(site, _)| site.cluster == link.identity);
            sites.extend(here.map(|(site, _)| (home.clone(), site)));
        }
        progress.awaiting("Removing the class from the cluster");
        let (link, silent) = (&link, &Progress::silent());
        for patience in [Patience::None, Patience::UntilGone] {
            let remove = async |(home, site): &(Home, _)| remove_site(home, link, site, patience, silent).await;
            stream::iter(&sites).map(Ok).try_for_each_concurrent(REMOVALS_AT_ONCE, remove).await?;
        }
        Fence { cluster: link.cluster.clone(), class_id: class.id.clone() }.take_down().await?;
    }
    remove_dir(&learners_folder(folder))
}
