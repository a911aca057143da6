//! Takes a class from the instructor's options to a room that is ready to be served, and from there to its end.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::class::{Running, SharedClass};
use crate::catalog::{Catalog, Library, Listed, addons_of};
use crate::class::room::{self, Class, Room, Sharing, State};
use crate::class::shared::{self, SharedCluster};
use crate::class::{ClassLab, Invitation, Withheld, listening, taught};
use crate::error::{Error, Result};
use crate::paths::{Lock, remove_dir};
use crate::provider;
use crate::quantity::Quantity;
use crate::text::joined;
use crate::tutor::session::Session;

/// The time for the learners who are connected to hear that the class has ended, and to send their last results.
const FAREWELL: Duration = Duration::from_secs(3);

/// What is left out stays as it was the last time that the class was served.
pub struct ClassOptions<'a> {
    pub labs: &'a [String],
    pub track: Option<&'a str>,
    pub is_shared: bool,
    pub is_locked: bool,
    pub withheld: Option<Withheld>,
    pub most_cpu: Option<Quantity>,
    pub most_memory: Option<Quantity>,
    pub shell_image: Option<&'a str>,
    pub allows_open_network: bool,
    pub listening: &'a listening::Options,
}

/// The class that is about to be served. No other can be, from this machine, for as long as this lives.
pub struct ChosenClass {
    session: Session,
    folder: PathBuf,
    /// `None` once the room has it.
    state: Option<State>,
    pub is_new: bool,
    _lock: Lock,
}

pub struct OpenClass {
    pub room: Arc<Room>,
    pub invitation: Invitation,
    pub listening: listening::Opened,
    pub shared_class: Option<(Arc<SharedClass>, Running)>,
    /// The shells' image and the folder of the page's libraries, if learners can join with only a browser.
    pub for_browsers: Option<(String, PathBuf)>,
}

/// The labs that `options` name, or else those that the class has, or else the course.
fn choose_labs(options: &ClassOptions, class: &Class) -> Result<Vec<Listed>> {
    let catalog = Catalog::open(class.labs_folder.as_deref())?;
    if let Some(track) = options.track {
        let (labs, others): (Vec<_>, Vec<_>) = catalog.course()?.into_iter().partition(|lab| lab.entry.track == track);
        let tracks: BTreeSet<&str> = others.iter().map(|lab| lab.entry.track.as_str()).collect();
        let unknown = || {
            Error::input(format!("there is no track `{track}`"))
                .hint(format!("the tracks are {}", joined(&tracks, ", ")))
        };
        return if labs.is_empty() { Err(unknown()) } else { Ok(labs) };
    }
    let ids = match options.labs {
        [] => class.labs.iter().map(|lab| lab.id.clone()).collect(),
        named => named.to_vec(),
    };
    let once = ids.iter().enumerate().filter(|(index, id)| !ids[..*index].contains(id));
    if ids.is_empty() { catalog.course() } else { once.map(|(_, id)| catalog.find(id)).collect() }
}

fn apply_options(session: &Session, options: &ClassOptions, class: &mut Class) -> Result<()> {
    let other = |what: String| {
        Error::input(format!("the class that has not ended runs on {what}"))
            .hint("`podlab class serve` takes it up, and `podlab class end` ends it")
    };
    match &mut class.shared {
        None if options.is_shared => return Err(other("the learners' own laptops".to_owned())),
        Some(sharing) if session.named_target.as_ref().is_some_and(|named| *named != sharing.target) => {
            return Err(other(sharing.target.to_string()));
        }
        Some(sharing) => {
            sharing.cap(options.most_cpu, options.most_memory);
            sharing.allows_open_network |= options.allows_open_network;
            sharing.shell_image = options.shell_image.map(str::to_owned).or(sharing.shell_image.take());
        }
        None => {}
    }
    if let Some(folder) = &session.labs {
        class.labs_folder = Library::folder(folder)?.root().map(Path::to_owned);
    }
    class.withheld = options.withheld.unwrap_or(class.withheld);
    Ok(())
}

async fn shell_image(session: &Session, sharing: &Sharing) -> Result<String> {
    if let Some(named) = &sharing.shell_image {
        return Ok(named.clone());
    }
    let own = provider::shell_image_for(&sharing.target, &session.home.settings, &session.progress).await;
    own.map_err(|error| error.hint("name an image with bash and kubectl, with --shell-image"))
}

impl ChosenClass {
    /// The class that has not ended, or else a new one.
    pub async fn choose(session: &Session, options: &ClassOptions<'_>) -> Result<Self> {
        let home = &session.home;
        let _lock = Lock::try_take(&taught::lock_path(home))?.ok_or_else(|| {
            Error::input("a class is being served from here already")
                .hint("stop it with Ctrl-C, or end it with `podlab class end`")
        })?;
        let (folder, mut state) = match taught::latest_class(home)? {
            Some((folder, state)) if !state.class.has_ended => (folder, state),
            last => {
                if let Some((folder, state)) = last {
                    taught::finish(home, &folder, state.class, &session.progress).await?;
                }
                let shared = if options.is_shared { Some(Sharing::new(session.target().await?)) } else { None };
                let name = jiff::Timestamp::now().strftime("%Y-%m-%d-%H%M%S%.3f").to_string();
                let state = State::new(Class { shared, ..Class::new()? }, Vec::new(), Vec::new());
                (taught::classes_folder(home).join(name), state)
            }
        };
        apply_options(session, options, &mut state.class)?;
        Ok(Self { session: session.clone(), folder, is_new: state.class.labs.is_empty(), state: Some(state), _lock })
    }

    /// Gets the labs, the port and any cluster ready, in the order of what is quickest to refuse.
    /// `libraries` fetches those of a learner's page.
    pub async fn open(
        &mut self,
        options: &ClassOptions<'_>,
        libraries: impl Future<Output = Result<PathBuf>>,
    ) -> Result<OpenClass> {
        let session @ Session { home, progress, .. } = &self.session;
        let mut state = self.state.take().ok_or_else(|| Error::input("the class is open already"))?;
        let class = &mut state.class;
        let are_named = !options.labs.is_empty();
        let mut labs = choose_labs(options, class)?;
        if class.shared.is_some() {
            labs = shared::sift(labs, are_named, progress)?;
        }
        let listening = listening::open(options.listening, class, &self.folder)?;
        let mut shared_cluster = None;
        let mut for_browsers = None;
        if let Some(sharing) = &class.shared {
            session.require_trust(&labs).await?;
            // First, since bringing a cluster up is what loads an image into it.
            match async { Ok::<_, Error>((shell_image(session, sharing).await?, libraries.await?)) }.await {
                Ok(both) => for_browsers = Some(both),
                // The class still goes on, for learners who have podlab.
                Err(error) => {
                    progress.note(format!("Learners cannot join with only a browser: {}", error.in_one_line()))
                }
            }
            let link = session.bring_up(&sharing.target, progress).await?;
            link.provide(&addons_of(&labs), progress).await?;
            if self.is_new {
                // On the disk before anything is on the cluster, so that `class end` can remove it after a crash.
                room::save(&self.folder, class).await?;
            }
            progress.awaiting("Setting the learners' limits up");
            let prepared = shared_cluster.insert(SharedCluster::prepare(&link, class, sharing).await?);
            labs = prepared.sift(labs, are_named, progress).await?;
        }
        if let Some((cluster, sharing)) = shared_cluster.as_ref().zip(class.shared.as_mut()) {
            cluster.require_learners_apart(sharing, progress).await?;
        }
        class.teach(labs.iter().map(|lab| ClassLab::of(lab, !options.is_locked)).collect::<Result<_>>()?);
        let invitation = Invitation::new(&listening.code, for_browsers.is_some())?;
        let room = Arc::new(Room::open(&self.folder, state, labs, invitation.clone()).await?);
        let open_on = |cluster| SharedClass::open(cluster, room.clone(), home, &self.folder, progress);
        let shared_class = shared_cluster.map(open_on).transpose()?;
        Ok(OpenClass { room, invitation, listening, shared_class, for_browsers })
    }

    /// Follows an opening that failed. A class that never began leaves nothing behind.
    pub async fn abandon_if_new(&self) -> Result<()> {
        let Session { home, progress, .. } = &self.session;
        if !self.is_new {
            return Ok(());
        }
        if room::classes(&home.settings.paths.home).contains(&self.folder)
            && let Some(state) = room::read(&self.folder)?
        {
            shared::clear_away(home, &self.folder, &state.class, progress).await?;
        }
        remove_dir(&self.folder)
    }

    /// Returns once the instructor has ended the class, and it has left its cluster.
    pub async fn teach(&self, room: &Room, tutors: Option<Running>) -> Result<()> {
        match tutors {
            Some(tutors) => tokio::select! {
                () = room.ended() => {}
                () = tutors.hold_to_ceiling() => {}
            },
            None => room.ended().await,
        }
        let class = room.state().class.clone();
        let finishing = taught::finish(&self.session.home, &self.folder, class, &self.session.progress);
        tokio::join!(finishing, tokio::time::sleep(FAREWELL)).0
    }
}
