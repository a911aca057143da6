//! Keeps one tutor for each learner of a shared class. A laptop and a browser both reach that same tutor.
//!
//! Each tutor has a thread to itself. SQLite blocks, and one learner's store must not hold up another's grading.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::host::{SharedHost, given_files};
use super::place::ServedPlace;
use super::resources::Resources;
use crate::class::room::{Order, Room};
use crate::class::shared::{CEILING_PAUSE, Ceiling, Credentials, SharedCluster, learner_home, learners_folder};
use crate::class::{LabFiles, Scope};
use crate::cluster::{Endpoint, Summaries};
use crate::engine::Home;
use crate::error::{Doing, Error, Result};
use crate::paths::Paths;
use crate::progress::Progress;
use crate::tutor::command::{Activity, Command};
use crate::tutor::handle::{Inbox, Request, Tutor};
use crate::tutor::host::LabHost;
use crate::tutor::lifecycle::{Lifecycle, Mode};
use crate::tutor::shell::ShellPod;
use crate::tutor::view::{Ending, LabView, Status, View};

type ShellPodSlot = watch::Sender<Option<Arc<ShellPod>>>;

struct TutorThread {
    tutor: Tutor,
    shell_pod: ShellPodSlot,
    thread: JoinHandle<()>,
}

pub struct SharedClass {
    class: Arc<Resources>,
    instructor: Home,
    learners_folder: PathBuf,
    progress: Progress,
    /// The runtime that drives the connections to the cluster.
    runtime: Handle,
    tutors: Mutex<HashMap<u32, TutorThread>>,
    stopping: CancellationToken,
}

/// The tutors run until this is dropped. What they leave on the cluster is taken up by the next server.
pub struct Running(Arc<SharedClass>);

impl Running {
    /// Stops what takes a learner past the class's ceiling, and tells them. It goes on until it is dropped.
    pub async fn hold_to_ceiling(&self) {
        let Resources { room, cluster, .. } = &*self.0.class;
        let ceiling = room.state().class.shared.as_ref().map(|it| Ceiling::new(cluster.link.cluster.clone(), it));
        let Some(mut ceiling) = ceiling else { return std::future::pending().await };
        loop {
            tokio::time::sleep(CEILING_PAUSE).await;
            let namespaces = self.0.lab_namespaces();
            if namespaces.is_empty() {
                continue;
            }
            // A cluster that does not answer is asked again next time, and its learners are told by their tutors.
            let summaries = cluster.survey.readings.summaries(&cluster.link.cluster).await.unwrap_or_default();
            for (number, namespace) in namespaces {
                let held = async {
                    for text in ceiling.hold(&namespace, &summaries.answered).await? {
                        room.obey(Order::Say { text, to: Some(number) }).await?;
                    }
                    Ok::<_, Error>(())
                };
                if let Err(error) = held.await {
                    self.0.progress.note(format!("Learner {number} is over the class's ceiling: {error}"));
                }
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.stopping.cancel();
        let tutors = std::mem::take(&mut *self.0.tutors());
        tutors.into_values().for_each(|tutor| drop(tutor.thread.join()));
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
        let class = Arc::new(Self {
            class: Arc::new(Resources::new(room, cluster)),
            instructor: home.clone(),
            learners_folder: learners_folder(folder),
            progress: progress.clone(),
            runtime: Handle::current(),
            tutors: Mutex::default(),
            stopping: CancellationToken::new(),
        });
        let running = Running(class.clone());
        for number in known.into_iter().filter(|number| class.folder_of(*number).is_dir()) {
            class.tutor(number)?;
        }
        Ok((class, running))
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.class.cluster.endpoint
    }

    pub fn paths(&self) -> &Paths {
        &self.instructor.settings.paths
    }

    fn folder_of(&self, number: u32) -> PathBuf {
        self.learners_folder.join(number.to_string())
    }

    fn tutors(&self) -> MutexGuard<'_, HashMap<u32, TutorThread>> {
        self.tutors.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each learner who has a lab, with its namespace.
    fn lab_namespaces(&self) -> Vec<(u32, String)> {
        let of = |(number, running): (&u32, &TutorThread)| Some((*number, running.tutor.view().lab?.namespace));
        self.tutors().iter().filter_map(of).collect()
    }

    /// Starts the learner's tutor if it is not running.
    fn tutor_and_slot(self: &Arc<Self>, number: u32) -> Result<(Tutor, ShellPodSlot)> {
        let mut tutors = self.tutors();
        if self.stopping.is_cancelled() {
            return Err(Error::environment("the class's server is stopping"));
        }
        if let Some(running) = tutors.get(&number).filter(|running| !running.thread.is_finished()) {
            return Ok((running.tutor.clone(), running.shell_pod.clone()));
        }
        let (tutor, inbox) = Tutor::new();
        let shell_pod = ShellPodSlot::default();
        let slot = shell_pod.subscribe();
        let class = self.clone();
        let thread = std::thread::Builder::new().spawn(move || {
            if let Err(error) = class.runtime.block_on(class.teach(number, inbox, slot)) {
                class.progress.note(format!("Learner {number}: {error}"));
            }
        });
        let thread = thread.doing("start a tutor for you")?;
        tutors.insert(number, TutorThread { tutor: tutor.clone(), shell_pod: shell_pod.clone(), thread });
        Ok((tutor, shell_pod))
    }

    pub fn tutor(self: &Arc<Self>, number: u32) -> Result<Tutor> {
        Ok(self.tutor_and_slot(number)?.0)
    }

    /// Gives a learner with only a browser a shell on the cluster, and has their tutor follow the class.
    pub async fn attach_browser(self: &Arc<Self>, number: u32, shell_image: &str) -> Result<(Tutor, Arc<ShellPod>)> {
        let (tutor, slot) = self.tutor_and_slot(number)?;
        let isolation = self.class.cluster.isolation.clone();
        // A page that is reloaded while it attaches does so again, and the tutor has taken up the first pod by then.
        let known = slot.borrow().clone();
        let new = || Arc::new(ShellPod::new(isolation, number, shell_image, self.class.shell_starts.clone()));
        let pod = known.unwrap_or_else(new);
        slot.send_replace(Some(pod.clone()));
        tutor.send(Command::Begin(Activity::Labs(None))).await?;
        Ok((tutor, pod))
    }

    /// Runs the learner's tutor until they are removed, or the server stops.
    async fn teach(
        &self,
        number: u32,
        mut inbox: Inbox,
        shell_pod: watch::Receiver<Option<Arc<ShellPod>>>,
    ) -> Result<()> {
        let mut host = None;
        let teaching = async {
            let home = self.open_home(number, &mut inbox).await;
            let seed = self.class.room.state().learners.get(&number).map_or(0, |learner| learner.seed);
            let scope = Scope { seed, after: 0 };
            let host = host.insert(Rc::new(SharedHost { class: self.class.clone(), number, scope, home, shell_pod }));
            let place = ServedPlace::new(host.clone(), &inbox.view);
            let lifecycle = Lifecycle::new(&place, Mode::Background, &inbox.view);
            tokio::select! {
                biased;
                failed = lifecycle.run(&mut inbox.requests) => failed,
                never = host.keep_shell() => match never {},
            }
        };
        tokio::select! {
            biased;
            () = self.stopping.cancelled() => {}
            Err(error) = Box::pin(teaching) => return Err(error),
            () = self.class.removal_of(number) => {}
        }
        if let Some(farewell) = self.class.room.bulletin(number).farewell {
            let ending = Some(Ending::Farewell(farewell));
            inbox.view.update(|view| *view = View { status: Status::Ready, ending, ..View::default() });
        }
        drop(inbox);
        let removing = async {
            self.class.cluster.isolation.expel(number).await?;
            let Some(host) = host else { return Ok(()) };
            host.remove(true, &Progress::silent()).await.map(drop)
        };
        self.stopping.run_until_cancelled(Box::pin(removing)).await.unwrap_or(Ok(()))
    }

    /// While the learner's store cannot be read, each of their commands is refused and has it tried again.
    async fn open_home(&self, number: u32, inbox: &mut Inbox) -> Home {
        let unreadable = Error::environment("the server cannot read your progress").hint("tell the instructor");
        loop {
            match learner_home(&self.instructor, self.folder_of(number)) {
                Ok(home) => {
                    inbox.view.set_status(Status::default());
                    return home;
                }
                Err(error) => self.progress.note(format!("Learner {number}: {}", error.in_one_line())),
            }
            inbox.view.set_status(Status::Trouble(unreadable.clone()));
            match inbox.requests.recv().await {
                Some(Request::Command(_, reply)) => drop(reply.send(Err(unreadable.clone()))),
                Some(Request::Shell(_)) => {}
                None => std::future::pending().await,
            }
        }
    }

    async fn lab(self: &Arc<Self>, number: u32) -> Option<LabView> {
        // A tutor that has only just started has not said yet whether there is a lab.
        self.tutor(number).ok()?.shows(|view| view.status != Status::default()).await.ok()?.lab
    }

    pub async fn lab_files(self: &Arc<Self>, number: u32) -> Result<LabFiles> {
        let folder = self.lab(number).await.filter(|lab| lab.has_files).and_then(|lab| lab.folder);
        folder.map_or(Ok(LabFiles::new()), |folder| given_files(&folder))
    }

    pub async fn credentials(self: &Arc<Self>, number: u32) -> Result<Credentials> {
        Ok(Credentials {
            server_name: self.endpoint().name.clone(),
            authority: self.endpoint().authority.clone(),
            token: self.class.cluster.isolation.token(number).await?,
            namespace: self.lab(number).await.map(|lab| lab.namespace),
        })
    }

    pub async fn summaries(self: &Arc<Self>, number: u32) -> Result<Summaries> {
        self.class.summaries(self.lab(number).await.map(|lab| lab.namespace).as_deref()).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::class::Invitation;
    use crate::class::room::{Class, Learner, State};
    use crate::class::shared::LearnerIsolation;
    use crate::engine::Survey;
    use crate::engine::tests::Fixture;

    async fn class_of_one(it: &Fixture, folder: &Path) -> (Arc<SharedClass>, Running) {
        let state = State::new(Class::new().unwrap(), vec![Learner { number: 1, ..Learner::default() }], Vec::new());
        let room = Room::open(folder, state, Vec::new(), Invitation::default()).await.unwrap();
        let cluster = SharedCluster {
            link: it.link.clone(),
            survey: Survey::take(&it.link, false).await.unwrap(),
            isolation: LearnerIsolation { cluster: it.link.cluster.clone(), class_id: "class".to_owned() },
            endpoint: Endpoint { address: String::new(), name: String::new(), authority: String::new() },
        };
        SharedClass::open(cluster, Arc::new(room), &it.home, folder, &it.progress).unwrap()
    }

    #[tokio::test]
    async fn a_learner_gets_the_figures_of_their_own_pods_only_and_hears_of_a_silent_kubelet() {
        let (it, folder) = (Fixture::new().await, tempfile::tempdir().unwrap());
        let (class, _running) = class_of_one(&it, folder.path()).await;
        let [own, other] = ["ada", "bo"].map(|namespace| serde_json::json!({"podRef": {"namespace": namespace}}));
        it.fake.put("/api/v1/nodes/heard", serde_json::json!({}));
        it.fake.put("/api/v1/nodes/heard/proxy/stats/summary", serde_json::json!({"pods": [own, other]}));

        let in_a_lab = class.class.summaries(Some("ada")).await.unwrap();
        let between_labs = class.summaries(1).await.unwrap();

        assert_eq!(in_a_lab.answered[0]["pods"], serde_json::json!([own]));
        assert_eq!(between_labs.answered[0]["pods"], serde_json::json!([]));
        assert!(in_a_lab.gaps[0].starts_with("what is used on "), "{in_a_lab:?}");
    }

    #[tokio::test]
    async fn a_browser_that_attaches_again_gets_the_shell_that_the_tutor_keeps() {
        let (it, folder) = (Fixture::new().await, tempfile::tempdir().unwrap());
        let (class, _running) = class_of_one(&it, folder.path()).await;

        let (_, first) = class.attach_browser(1, "image").await.unwrap();
        let (_, second) = class.attach_browser(1, "image").await.unwrap();

        assert!(Arc::ptr_eq(&first, &second));
    }
}
