//! The images that every built-in cluster has, assembled from Debian's programs, because its nodes reach no registry.

mod layers;
pub mod shell;
pub mod system;
pub mod tags;

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use oci_client::manifest::{IMAGE_CONFIG_MEDIA_TYPE, IMAGE_LAYER_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE};
use serde_json::{Value, json};

use self::layers::{ASSEMBLING, Layers};
use super::archive::Archive;
use crate::error::{Doing, Result};
use crate::image::{Blob, ImageStore, Staging};
use crate::object::Fields;
use crate::progress::Progress;
use crate::provider::tools::{Channel, Package};

static CURL_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/images/curl");
static HTTPD_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/images/httpd");
static NGINX_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/images/nginx");
static REDIS_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/images/redis");

const PATH: &str = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

const TRAEFIK: Package = Package {
    build: "traefik-3.7.1-h1266ff2_0",
    sha256: "3b807f754028a8c3df7e3f3abc88c441b33dc6d85601ec14faaca91b106a448a",
    programs: &["traefik"],
};
pub const TRAEFIK_IMAGE: &str = "podlab.local/traefik:3.7.1";

/// The assembled images, among the cluster's assets.
pub fn store(assets: &Path) -> ImageStore {
    ImageStore { folder: assets.join("images") }
}

/// `roots` are folders of unpacked packages. `applets` is the list of busybox's programs.
pub async fn assemble(assets: &Path, roots: Vec<PathBuf>, applets: &str, progress: &Progress) -> Result<()> {
    let store = store(assets);
    let from = Layers { roots };
    let mut staging = store.begin(progress).await?;
    let put = |layer: Archive| layer.finish().and_then(|tar| staging.put(&tar[..])).doing(ASSEMBLING);
    let busybox = put(from.busybox(applets).doing(ASSEMBLING)?)?;
    let coredns = put(from.coredns().doing(ASSEMBLING)?)?;
    // The other programs need most of curl's libraries, so they share its layer, and a node unpacks that once.
    let (curl, shared) = from.curl(&CURL_FILES).await?;
    let curl = put(curl)?;
    let nginx = put(from.nginx(&NGINX_FILES, &shared).await?)?;
    let httpd = put(from.httpd(&HTTPD_FILES, &shared).await?)?;
    let redis = put(from.redis(&REDIS_FILES, &shared).await?)?;

    let web = json!({"80/tcp": {}});
    for (name, layers, process) in [
        ("busybox", vec![&busybox], json!({"Cmd": ["sh"]})),
        ("pause", vec![&busybox], json!({"Cmd": ["sleep", "infinity"]})),
        ("coredns", vec![&coredns], json!({"Entrypoint": ["/coredns"]})),
        ("curl", vec![&busybox, &curl], json!({"Entrypoint": ["/entrypoint.sh"], "Cmd": ["curl"], "User": "100:101"})),
        ("nginx", vec![&busybox, &curl, &nginx], json!({"Cmd": ["nginx", "-g", "daemon off;"], "ExposedPorts": web})),
        (
            "httpd",
            vec![&busybox, &curl, &httpd],
            json!({"Cmd": ["httpd-foreground"], "WorkingDir": "/usr/local/apache2", "ExposedPorts": web}),
        ),
        (
            "redis",
            vec![&busybox, &curl, &redis],
            json!({
                "Entrypoint": ["docker-entrypoint.sh"], "Cmd": ["redis-server"],
                "WorkingDir": "/data", "ExposedPorts": {"6379/tcp": {}},
            }),
        ),
    ] {
        describe(&mut staging, name, &layers, process)?;
    }
    staging.finish().map(drop)
}

/// Traefik is large, so it is fetched only when it is wanted, and is kept among the added images.
pub async fn add_traefik(added: &ImageStore, assets: &Path, progress: &Progress) -> Result<()> {
    let mut staging = added.begin(progress).await?;
    if added.find(TRAEFIK_IMAGE).is_some() {
        return Ok(());
    }
    Channel::from_environment().fetch(TRAEFIK, staging.scratch(), progress).await?;
    let from = Layers { roots: vec![staging.scratch().to_owned(), assets.join("host")] };
    let layer = from.traefik().and_then(Archive::finish).and_then(|tar| staging.put(&tar[..])).doing(ASSEMBLING)?;
    describe(&mut staging, TRAEFIK_IMAGE, &[&layer], json!({"Entrypoint": ["/traefik"]}))?;
    staging.finish().map(drop)
}

/// The layers are not compressed, since an emulated CPU would be slow to undo that.
fn describe(staging: &mut Staging, name: &str, layers: &[&Blob], mut process: Value) -> Result<()> {
    let put = |document: Value| staging.put(document.to_string().as_bytes()).doing(ASSEMBLING);
    process["Env"] = json!([&[json!(PATH)], process["Env"].items()].concat());
    let config = put(json!({
        "architecture": "amd64",
        "os": "linux",
        "config": process,
        "rootfs": {"type": "layers", "diff_ids": layers.iter().map(|layer| &layer.digest).collect::<Vec<_>>()},
    }))?;
    let manifest = put(json!({
        "schemaVersion": 2,
        "mediaType": OCI_IMAGE_MEDIA_TYPE,
        "config": config.descriptor(IMAGE_CONFIG_MEDIA_TYPE),
        "layers": layers.iter().map(|layer| layer.descriptor(IMAGE_LAYER_MEDIA_TYPE)).collect::<Vec<_>>(),
    }))?;
    staging.name(name, &manifest.digest)
}
