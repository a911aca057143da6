//! Passes each learner's requests to their tutor.
//!
//! Each tutor has a thread to itself. SQLite blocks, and one learner's store must not hold up another's grading.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::learner::ServedLearner;
use super::relay::{PendingCommand, Relay};
use super::resources::Resources;
use crate::class::learner::Enrolment;
use crate::class::room::Room;
use crate::class::shared::{
    Credentials, CurrentLab, LabCommand, LabState, LearnerIsolation, Reply, SharedCluster, Status, learner_home,
    learners_folder,
};
use crate::class::{LabFiles, Scope};
use crate::cluster::{Cluster, Endpoint};
use crate::engine::{Home, LabFolder};
use crate::error::{Doing, Error, Result};
use crate::object::{Fields, Object};
use crate::paths::Paths;
use crate::progress::Progress;
use crate::tutor::publisher::Publisher;
use crate::tutor::session::Session;
use crate::tutor::shell::ShellPod;

struct TutorThread {
    commands: mpsc::Sender<PendingCommand>,
    lab_state: watch::Receiver<LabState>,
    thread: JoinHandle<()>,
}

/// All that a learner's thread needs of the class.
#[derive(Clone)]
struct Common {
    class: Arc<Resources>,
    instructor: Home,
    learners_folder: PathBuf,
    progress: Progress,
}

pub struct SharedClass {
    common: Common,
    /// The runtime that drives the connections to the cluster.
    runtime: Handle,
    tutors: Mutex<HashMap<u32, TutorThread>>,
    stopping: CancellationToken,
}

/// The tutors run until this is dropped. What they leave on the cluster is taken up by the next server.
pub struct Running(Arc<SharedClass>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.stopping.cancel();
        let tutors = std::mem::take(&mut *self.0.tutors());
        tutors.into_values().for_each(|tutor| drop(tutor.thread.join()));
    }
}

impl Common {
    async fn teach(
        &self,
        number: u32,
        mut commands: mpsc::Receiver<PendingCommand>,
        lab_state: watch::Sender<LabState>,
    ) -> Result<()> {
        const UNREADABLE: &str = "the server cannot read your progress";
        let home = loop {
            match learner_home(&self.instructor, self.learners_folder.join(number.to_string())) {
                Ok(home) => break home,
                Err(error) => self.progress.note(format!("Learner {number}: {}", error.in_one_line())),
            }
            lab_state.send_modify(|lab_state| lab_state.status = Status::Trouble(UNREADABLE.to_owned()));
            tokio::select! {
                () = self.class.removal_of(number) => return Ok(self.class.cluster.isolation.expel(number).await?),
                Some((_, reply)) = commands.recv() => {
                    let _ = reply.send(Err(Error::environment(UNREADABLE).hint("tell the instructor")));
                }
            }
        };
        let seed = self.class.room.state().learners.get(&number).map_or(0, |learner| learner.seed);
        let (class, scope) = (self.class.clone(), Scope { seed, after: 0 });
        Relay::new(ServedLearner { class, number, scope, home, view: Publisher::default() }, &lab_state)
            .run(&mut commands)
            .await
    }
}

impl SharedClass {
    pub fn open(
        cluster: SharedCluster,
        room: Arc<Room>,
        home: &Home,
        folder: &Path,
        progress: &Progress,
    ) -> Result<(Arc<Self>, Running)> {
        let known: Vec<u32> = room.state().learners.keys().copied().collect();
        let common = Common {
            class: Arc::new(Resources::new(room, cluster)),
            instructor: home.clone(),
            learners_folder: learners_folder(folder),
            progress: progress.clone(),
        };
        let (tutors, stopping) = Default::default();
        let class = Arc::new(Self { common, runtime: Handle::current(), tutors, stopping });
        let running = Running(class.clone());
        for number in known.into_iter().filter(|number| learners_folder(folder).join(number.to_string()).is_dir()) {
            class.lab_state(number)?;
        }
        Ok((class, running))
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.common.class.cluster.endpoint
    }

    pub fn paths(&self) -> &Paths {
        &self.common.instructor.settings.paths
    }

    fn tutors(&self) -> MutexGuard<'_, HashMap<u32, TutorThread>> {
        self.tutors.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the learner's tutor if it is not running.
    fn tutor_of(&self, number: u32) -> Result<(mpsc::Sender<PendingCommand>, watch::Receiver<LabState>)> {
        let mut tutors = self.tutors();
        if self.stopping.is_cancelled() {
            return Err(Error::environment("the class's server is stopping"));
        }
        if let Some(tutor) = tutors.get(&number).filter(|tutor| !tutor.thread.is_finished()) {
            return Ok((tutor.commands.clone(), tutor.lab_state.clone()));
        }
        let ((commands, inbox), (shown, lab_state)) = (mpsc::channel(4), watch::channel(LabState::default()));
        let (common, runtime, stopping) = (self.common.clone(), self.runtime.clone(), self.stopping.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            let teaching = Box::pin(stopping.run_until_cancelled(common.teach(number, inbox, shown)));
            if let Some(Err(error)) = runtime.block_on(teaching) {
                common.progress.note(format!("Learner {number}: {error}"));
            }
        });
        let thread = thread.doing("start a tutor for you")?;
        tutors.insert(number, TutorThread { commands: commands.clone(), lab_state: lab_state.clone(), thread });
        Ok((commands, lab_state))
    }

    pub fn lab_state(&self, number: u32) -> Result<watch::Receiver<LabState>> {
        Ok(self.tutor_of(number)?.1)
    }

    pub async fn act(&self, number: u32, act: LabCommand) -> Result<Reply> {
        let (reply, replied) = oneshot::channel();
        let busy = || Error::environment("the server cannot see to your lab just now").hint("try again in a moment");
        self.tutor_of(number)?.0.try_send((act, reply)).map_err(|_| busy())?;
        replied.await.map_err(|_| busy())?
    }

    async fn current(&self, number: u32) -> Option<CurrentLab> {
        let mut lab_states = self.lab_state(number).ok()?;
        // A tutor that has only just started has not said yet whether there is a lab.
        lab_states.wait_for(|lab_state| lab_state.status != Status::default()).await.ok()?.current.clone()
    }

    async fn namespace(&self, number: u32) -> Option<String> {
        Some(self.current(number).await?.namespace)
    }

    /// As the lab's setup has left them, apart from those that are not text.
    pub async fn lab_files(&self, number: u32) -> Result<LabFiles> {
        let Some(lab) = self.current(number).await.filter(|lab| lab.has_files) else { return Ok(LabFiles::new()) };
        // A reset removes the folder a moment before the next lab is announced.
        let Ok(folder) = LabFolder::open(&lab.folder) else { return Ok(LabFiles::new()) };
        let with_text = |name: String| Some((name.clone(), folder.read(&name).ok()??.text));
        Ok(folder.list()?.into_iter().filter_map(with_text).collect())
    }

    /// With a connection of its own, since it is used from threads that end when the learner is removed.
    pub async fn shell_pod(&self, number: u32, image: &str) -> Result<ShellPod> {
        let SharedCluster { link, isolation, .. } = &self.common.class.cluster;
        let (cluster, class_id) = (Cluster::connect(&link.access).await?, isolation.class_id.clone());
        Ok(ShellPod::new(LearnerIsolation { cluster, class_id }, number, image, self.common.class.shell_starts.clone()))
    }

    /// Stands in for the podlab of a learner with only a browser. It asks this server as theirs would, with their token.
    pub fn session_for(&self, number: u32, token: &str, shell_pod: Arc<ShellPod>) -> Result<Session> {
        let Common { class, instructor, learners_folder, .. } = &self.common;
        let (code, welcome) = {
            let state = class.room.state();
            (state.class.listening.nearby.clone(), state.welcome(number))
        };
        let (code, welcome) = code.zip(welcome).ok_or_else(|| Error::environment("the class does not know you"))?;
        let home = learner_home(instructor, learners_folder.join(number.to_string()).join("browser"))?;
        Enrolment::record_joined(&home, code, token, welcome)?;
        Ok(Session { shell_pod: Some(shell_pod), ..Session::unattended(home) })
    }

    /// Returns once the instructor has removed the learner.
    pub async fn removal_of(&self, number: u32) {
        self.common.class.removal_of(number).await;
    }

    /// Why the learner's class is over, if it is.
    pub fn farewell(&self, number: u32) -> Option<String> {
        self.common.class.room.bulletin(number).farewell
    }

    pub async fn pass(&self, number: u32) -> Result<Credentials> {
        let token = self.common.class.cluster.isolation.token(number).await?;
        let (server_name, authority) = (self.endpoint().name.clone(), self.endpoint().authority.clone());
        Ok(Credentials { server_name, authority, token, namespace: self.namespace(number).await })
    }

    /// The kubelets' figures with the learner's pods only. The right to ask a kubelet would reach every pod on its node.
    pub async fn summaries(&self, number: u32) -> Result<Vec<Object>> {
        let (namespace, cluster) = (self.namespace(number).await, &self.common.class.cluster);
        let is_own = |pod: &&Value| Some(pod["podRef"]["namespace"].text()) == namespace.as_deref();
        let own = |summary: &Object| {
            let pods: Vec<_> = summary["pods"].items().iter().filter(is_own).collect();
            Object(json!({"node": summary["node"], "pods": pods}))
        };
        Ok(cluster.survey.readings.summaries(&cluster.link.cluster).await?.iter().map(own).collect())
    }
}
