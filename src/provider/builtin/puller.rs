//! The process that pulls the images which the nodes ask for. No other process of a cluster may reach the internet.
//!
//! The nodes' registry sends it an image's name on a socket file, and it answers once the image is in the cache.

use std::path::{Path, PathBuf};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Semaphore;

use super::confinement::Permissions;
use super::daemons::{Daemon, PODLAB, Role, podlab_files, words};
use super::images;
use super::state::State;
use crate::diagnose::ImageSupply;
use crate::error::{Doing, Result};
use crate::image::{self, ImageStore};
use crate::network;
use crate::paths::{Lock, Paths, remove_file};

const SOCKET: &str = "socket";
/// An image's name has at most 255 characters, besides its tag and digest.
const LONGEST_NAME: u64 = 1024;
/// Further requests wait their turn.
static REQUESTS_AT_ONCE: Semaphore = Semaphore::const_new(32);
/// Where the system keeps its certificate authorities, and most of its settings for DNS.
const SYSTEM_FILES: [&str; 4] =
    ["/etc", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates", "/var/lib/ca-certificates"];
const CERTIFICATE_VARIABLES: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];

/// Whether the cache now has the image, or else why that cannot be told.
pub type Answer = std::result::Result<bool, String>;

/// The link to the added images, in the cluster's folder.
pub const ADDED_IMAGES: &str = "images";

/// The added images, as one of the cluster's processes finds them.
pub fn added() -> ImageStore {
    ImageStore { folder: Path::new("..").join(ADDED_IMAGES) }
}

/// Makes the process run, or not, as `--offline` says.
pub fn follow_offline(state: &State) -> Result<()> {
    let Some(daemons) = state.daemons()? else { return Ok(()) };
    // A cluster of an earlier podlab has no folder for it.
    let is_wanted = !network::is_offline() && Role::Puller.folder(&daemons.state).is_dir();
    match (is_wanted, daemons.is_running(Role::Puller)) {
        (true, false) => daemons.start(daemon()),
        (false, true) => daemons.stop(Some(Role::Puller)),
        _ => Ok(()),
    }
}

fn daemon() -> Daemon {
    let is_passed_on = |name: &str| {
        name.to_lowercase().ends_with("_proxy")
            || name == image::MIRROR_VARIABLE
            || CERTIFICATE_VARIABLES.contains(&name)
    };
    let certificates = CERTIFICATE_VARIABLES.iter().filter_map(std::env::var_os).map(PathBuf::from);
    // This is often a link to a file that is replaced whenever the network changes.
    let resolver = Path::new("/etc/resolv.conf").canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
    let permissions = Permissions {
        read: podlab_files()
            .into_iter()
            .chain(SYSTEM_FILES.map(PathBuf::from))
            .chain(certificates)
            .chain(resolver)
            .collect(),
        write: vec![".".into(), added().pulled().folder],
        reaches_any_address: true,
        ..Permissions::default()
    };
    let variables = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed_on)).collect();
    Daemon { variables, ..Daemon::new(Role::Puller, words(&format!("{PODLAB} builtin-process puller")), permissions) }
}

/// What the nodes can pull.
pub fn supply(paths: &Paths, state: &State) -> ImageSupply {
    let added = ImageStore::added(paths);
    let is_running = state.daemons().is_ok_and(|daemons| daemons.is_some_and(|it| it.is_running(Role::Puller)));
    let names = [added.chosen(), added.pulled().chosen()].concat().into_iter().map(|it| it.short_name().to_owned());
    ImageSupply {
        at_hand: images::tags::offered().map(str::to_owned).chain(names).collect(),
        registries: if is_running { &image::PUBLIC_REGISTRIES } else { &[] },
        under_way: image::pull_under_way(&added.pulled()),
    }
}

/// Runs in its own folder. It ends at once if another runs there.
pub async fn serve() -> Result<()> {
    let Some(_alone) = Lock::try_take(Path::new("./lock.tmp"))? else { return Ok(()) };
    remove_file(Path::new(SOCKET))?;
    let listener = UnixListener::bind(SOCKET).doing("listen for the nodes' requests")?;
    loop {
        let turn = REQUESTS_AT_ONCE.acquire().await;
        let (client, _) = listener.accept().await.doing("take a node's request")?;
        // A pull goes on when the node has given up, and is then ready for its next try.
        tokio::spawn(async move { (answer(client).await.ok(), drop(turn)) });
    }
}

async fn answer(mut client: UnixStream) -> std::io::Result<()> {
    let mut name = String::new();
    (&mut client).take(LONGEST_NAME).read_to_string(&mut name).await?;
    let answer: Answer = image::pull_on_demand(&added().pulled(), &name).await.map_err(|it| it.cause);
    client.write_all(&serde_json::to_vec(&answer)?).await
}

/// Asks for an image, from a node's folder.
pub async fn ask(name: &str) -> Answer {
    let Ok(mut puller) = UnixStream::connect(Role::Puller.folder(Path::new("..")).join(SOCKET)).await else {
        return Err("it is offline, or its puller has stopped".to_owned());
    };
    let asked = async {
        puller.write_all(name.as_bytes()).await?;
        puller.shutdown().await?;
        let mut answer = Vec::new();
        puller.read_to_end(&mut answer).await?;
        Ok::<_, std::io::Error>(serde_json::from_slice(&answer)?)
    };
    asked.await.unwrap_or_else(|_| Err("the pull was stopped".to_owned()))
}
