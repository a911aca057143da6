//! `podlab class serve`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::browsers::{self, ForBrowsers};
use super::{App, Exit, end, latest_class, listening, try_lock};
use crate::catalog::{Catalog, Listed};
use crate::class::room::{self, Class, Room, Sharing, State};
use crate::class::shared::{self, SharedCluster};
use crate::class::{Invitation, Topic, Withheld};
use crate::cli::completions;
use crate::error::{Error, ErrorKind, Result};
use crate::paths::remove_dir;
use crate::quantity::Quantity;
use crate::text::{counted, joined};
use crate::tutor::SharedClass;
use crate::ui::{self, Line, Tone};
use crate::web::workspace::HostedWorkspaces;
use crate::web::{self, class::ServerState};

/// For the learners who are connected to hear that the class has ended.
const FAREWELL: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Withhold {
    Nothing,
    Solutions,
    HintsAndSolutions,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The labs to teach, in order. By default: every lab, the CKA tasks included
    #[arg(id = "lab", value_name = "LAB", add = completions::labs())]
    named: Vec<String>,
    /// Teach every lab of this track
    #[arg(long, value_name = "TRACK", conflicts_with = "lab", add = completions::tracks())]
    track: Option<String>,
    /// Run everyone's labs on this machine's cluster, or on --context, and grade them here
    #[arg(long)]
    shared: bool,
    /// Begin with every lab locked, to open them from the dashboard
    #[arg(long)]
    locked: bool,
    /// The help that learners get only once you release it [default: solutions]
    #[arg(long, value_name = "WHAT")]
    withhold: Option<Withhold>,
    /// The most CPU that a learner's pod may request or be limited to [default: 2]
    #[arg(long, value_name = "CPU", requires = "shared")]
    max_cpu: Option<Quantity>,
    /// The most memory that a learner's pod may request or be limited to [default: 1Gi]
    #[arg(long, value_name = "SIZE", requires = "shared")]
    max_memory: Option<Quantity>,
    /// The image of the shells of learners with only a browser. It needs bash and kubectl [default: podlab's own]
    #[arg(long, value_name = "IMAGE", requires = "shared", value_parser = image_name)]
    shell_image: Option<String>,
    #[command(flatten)]
    listening: listening::Args,
}

fn image_name(text: &str) -> Result<String, oci_client::ParseError> {
    text.parse::<oci_client::Reference>().map(|_| text.to_owned())
}

/// The labs that `args` name, or else those that the class has, or else the course.
fn choose_labs(args: &Args, class: &Class) -> Result<Vec<Listed>> {
    let catalog = Catalog::open(class.labs_folder.as_deref())?;
    if let Some(track) = &args.track {
        let (labs, others): (Vec<_>, Vec<_>) = catalog.course()?.into_iter().partition(|lab| lab.entry.track == *track);
        let tracks: std::collections::BTreeSet<&str> = others.iter().map(|lab| lab.entry.track.as_str()).collect();
        let unknown = || {
            Error::input(format!("there is no track `{track}`"))
                .hint(format!("the tracks are {}", joined(&tracks, ", ")))
        };
        return if labs.is_empty() { Err(unknown()) } else { Ok(labs) };
    }
    let ids = if args.named.is_empty() {
        class.labs.iter().map(|topic| topic.id.clone()).collect()
    } else {
        args.named.clone()
    };
    let once = ids.iter().enumerate().filter(|(index, id)| !ids[..*index].contains(id));
    if ids.is_empty() { catalog.course() } else { once.map(|(_, id)| catalog.find(id)).collect() }
}

/// The class that has not ended, or else a new one, as `args` would have it.
async fn choose_class(app: &App, args: &Args) -> Result<(PathBuf, State)> {
    let (folder, mut state) = match latest_class(app)? {
        Some((folder, state)) if !state.class.has_ended => (folder, state),
        last => {
            if let Some((folder, state)) = last {
                end::finish(app, &folder, state.class).await?;
            }
            let shared = if args.shared { Some(Sharing::new(app.target().await?)) } else { None };
            let name = jiff::Timestamp::now().strftime("%Y-%m-%d-%H%M%S%.3f").to_string();
            (
                app.home.settings.paths.home.join("classes").join(name),
                State::new(Class { shared, ..Class::new()? }, Vec::new(), Vec::new()),
            )
        }
    };
    let class = &mut state.class;
    let other = |what: String| {
        Error::input(format!("the class that has not ended runs on {what}"))
            .hint("`podlab class serve` takes it up, and `podlab class end` ends it")
    };
    match &mut class.shared {
        None if args.shared => return Err(other("the learners' own laptops".to_owned())),
        Some(sharing) if app.named_target.as_ref().is_some_and(|named| *named != sharing.target) => {
            return Err(other(sharing.target.to_string()));
        }
        Some(sharing) => {
            sharing.cap(args.max_cpu, args.max_memory);
            sharing.shell_image = args.shell_image.clone().or(sharing.shell_image.take());
        }
        None => {}
    }
    if let Some(folder) = &app.labs {
        class.labs_folder = crate::catalog::Library::folder(folder)?.root().map(Path::to_owned);
    }
    class.withheld = args.withhold.map_or(class.withheld, |withhold| match withhold {
        Withhold::Nothing => Withheld::Nothing,
        Withhold::Solutions => Withheld::Solutions,
        Withhold::HintsAndSolutions => Withheld::HintsAndSolutions,
    });
    Ok((folder, state))
}

struct Prepared {
    labs: Vec<Listed>,
    opened: listening::Opened,
    shared_cluster: Option<SharedCluster>,
    for_browsers: Option<ForBrowsers>,
}

/// Gets the labs, the port and any cluster ready, in the order of what is quickest to refuse.
async fn prepare(app: &App, args: &Args, class: &mut Class, folder: &Path) -> Result<Prepared> {
    let (mut labs, named, progress) = (choose_labs(args, class)?, !args.named.is_empty(), &app.progress);
    let topics = |labs: &[Listed]| labs.iter().map(|lab| Topic::of(lab, !args.locked)).collect::<Result<Vec<_>>>();
    if class.shared.is_some() {
        labs = shared::sift(labs, named, progress)?;
    }
    let (opened, mut shared_cluster, mut for_browsers) = (listening::open(&args.listening, class, folder)?, None, None);
    if let Some(sharing) = &class.shared {
        app.require_trust(&labs).await?;
        // First, since bringing a cluster up is what loads an image into it.
        for_browsers = browsers::prepare(app, sharing).await;
        let link = app.bring_up(&sharing.target, progress).await?;
        link.provide(&crate::catalog::addons_of(&labs), progress).await?;
        if class.labs.is_empty() {
            // On the disk before anything is on the cluster, so that `class end` can remove it after a crash.
            room::save(folder, class).await?;
        }
        progress.awaiting("Setting the learners' limits up");
        let prepared = shared_cluster.insert(SharedCluster::prepare(&link, class, sharing).await?);
        labs = prepared.sift(labs, named, progress).await?;
    }
    class.teach(topics(&labs)?);
    Ok(Prepared { labs, opened, shared_cluster, for_browsers })
}

fn announce(state: &State, is_new: bool, invitation: &Invitation, opened: &listening::Opened) {
    let (class, labs) = (&state.class, counted(state.class.labs.len(), "lab"));
    let place = class
        .shared
        .as_ref()
        .map_or("the learners' own laptops".to_owned(), |it| format!("one shared cluster ({})", it.target));
    let heading = match is_new {
        true => format!("A new class of {labs}, on {place}."),
        false => format!(
            "Going on with the class of {labs} and {}, on {place}.",
            counted(state.present().count(), "learner")
        ),
    };
    let mut lines = vec![
        Line::new(Tone::Strong, heading),
        Line::plain("Learners join with:  ").and(Tone::Code, &invitation.join_command),
        Line::plain("Your dashboard, which is private:  ").and(Tone::Code, &opened.dashboard),
    ];
    if let Some(link) = &invitation.join_link {
        lines.push(Line::plain("With only a browser, learners open:  ").and(Tone::Code, &link.url));
        lines.extend(link.blocks.lines().map(Line::plain));
        if opened.identity.is_some() && class.listening.certificate.is_none() {
            lines.extend(Line::plain(browsers::OWN_CERTIFICATE).wrap(ui::width(), 0));
        }
    }
    ui::print(lines);
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let served = || {
        Error::input("a class is being served from here already")
            .hint("stop it with Ctrl-C, or end it with `podlab class end`")
    };
    let _lock = try_lock(app)?.ok_or_else(served)?;
    let (folder, mut state) = app.until_interrupted(choose_class(app, args)).await?;
    let is_new = state.class.labs.is_empty();
    let Prepared { labs, opened, shared_cluster, for_browsers } =
        match app.until_interrupted(prepare(app, args, &mut state.class, &folder)).await {
            Err(error) if is_new => return Err(abandon(app, &folder, error).await),
            prepared => prepared?,
        };
    let invitation = Invitation::new(&opened.code, for_browsers.is_some())?;
    let room = Arc::new(Room::open(&folder, state, labs, invitation.clone()).await?);
    announce(&room.state(), is_new, &invitation, &opened);
    if opened.code.address.is_loopback() {
        app.progress.note("Only this machine can join. For a room, add --listen 0.0.0.0.");
    }
    app.progress.note("Ctrl-C pauses the class, and `podlab class end` ends it.");
    let (shared_class, tutors) = shared_cluster
        .map(|shared_cluster| SharedClass::open(shared_cluster, room.clone(), &app.home, &folder, &app.progress))
        .transpose()?
        .unzip();
    let workspaces = shared_class.clone().zip(for_browsers).map(|(class, ForBrowsers { shell_image, libraries })| {
        Arc::new(HostedWorkspaces::new(class, shell_image, libraries))
    });
    let _server = web::class::serve(
        opened.listener,
        opened.identity.map(|it| it.config),
        ServerState { room: room.clone(), shared_class, workspaces: workspaces.clone() },
    )?;
    let teaching = async {
        room.ended().await;
        if let Some(workspaces) = &workspaces {
            workspaces.close().await;
        }
        drop(tutors);
        let class = room.state().class.clone();
        tokio::join!(end::finish(app, &folder, class), tokio::time::sleep(FAREWELL)).0
    };
    app.until_interrupted(teaching).await.map_err(|error| match error.kind {
        ErrorKind::Interrupted if !room.state().class.has_ended => {
            error.hint("nothing is lost: `podlab class serve` takes the class up again")
        }
        _ => error.hint("`podlab class end` removes what is left"),
    })?;
    end::say_ended();
    Ok(Exit::Pass)
}

/// A class that never began leaves nothing behind.
async fn abandon(app: &App, folder: &Path, error: Error) -> Error {
    let cleared = app.until_interrupted(async {
        if room::classes(&app.home.settings.paths.home).iter().any(|known| known == folder)
            && let Some(state) = room::read(folder)?
        {
            shared::clear_away(&app.home, folder, &state.class, &app.progress).await?;
        }
        remove_dir(folder)
    });
    if cleared.await.is_ok() { error } else { error.hint("`podlab class end` removes what is left on the cluster") }
}
