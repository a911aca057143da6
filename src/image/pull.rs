//! Pulls an image from a registry, anonymously.

use std::io::Write;
use std::time::Duration;

use futures::StreamExt;
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE,
};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde_json::Value;

use super::manifest;
use super::store::{Blob, Image, Staging};
use crate::error::{Doing, Error, Result, root_cause};
use crate::network;
use crate::object::Fields;
use crate::progress::Progress;
use crate::text::{printable, shorten};

const ACCEPTED: [&str; 4] =
    [OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE];
const STALL_LIMIT: Duration = Duration::from_mins(1);
/// A built-in node's disk holds 8 GiB, and keeps an image both packed and unpacked.
const LARGEST_IMAGE: i64 = 4 << 30;
const BAR_WIDTH: i64 = 24;
const SAVING: &str = "save the image";
const USE_AN_ARCHIVE: &str = "`docker save --output FILE` it on a machine that has it, and add that file";

pub async fn pull(mut staging: Staging<'_>, written: &str, progress: &Progress) -> Result<Vec<Image>> {
    let reference = manifest::reference(written)?;
    progress.awaiting(format!("Pulling {written}"));
    let pulled = async {
        let digest =
            Pull { client: client(&reference)?, reference: &reference, staging: &staging, progress }.image().await?;
        staging.name(&reference.whole(), &digest)
    };
    pulled.await.map_err(|error| error.within(format!("could not add {written}")))?;
    staging.finish()
}

fn client(reference: &Reference) -> Result<Client> {
    crate::crypto::install_tls();
    let registry = reference.resolve_registry();
    let host = registry.rsplit_once(':').map_or(registry, |(host, _)| host);
    let mut config = ClientConfig {
        connect_timeout: Some(STALL_LIMIT),
        read_timeout: Some(STALL_LIMIT),
        user_agent: network::USER_AGENT,
        ..ClientConfig::default()
    };
    if network::is_loopback(host) {
        config.protocol = ClientProtocol::HttpsExcept(vec![registry.to_owned()]);
        // Naming a proxy that is never used is this client's only way to ignore that of the environment.
        config.http_proxy = Some(format!("http://{registry}"));
        config.no_proxy = Some(host.to_owned());
    }
    Client::try_from(config).doing("set up a connection to the registry")
}

struct Pull<'a> {
    client: Client,
    reference: &'a Reference,
    staging: &'a Staging<'a>,
    progress: &'a Progress,
}

impl Pull<'_> {
    /// Returns the digest that the reference stands for.
    async fn image(&self) -> Result<String> {
        let (top, mut described) = self.manifest(self.reference).await?;
        if manifest::is_index(&described) {
            let chosen = self.reference.clone_with_digest(manifest::choose(&described)?.to_owned());
            described = self.manifest(&chosen).await?.1;
        }
        // The configuration comes first, so that an image for another platform is refused before its layers are fetched.
        let total = manifest::parts(&described).fold(0, |sum: i64, part| sum.saturating_add(size(part)));
        if total > LARGEST_IMAGE {
            return Err(Error::input(format!(
                "it is larger than {} GiB, which is podlab's limit",
                LARGEST_IMAGE >> 30
            )));
        }
        let mut done = 0;
        for part in manifest::parts(&described) {
            if self.staging.path(part["digest"].text()).is_err() {
                self.blob(part, |received| self.progress.detail(progress_bar(done + received, total))).await?;
            }
            if std::ptr::eq(part, &described["config"]) {
                manifest::require_platform(&self.staging.document(part["digest"].text())?)?;
            }
            done += size(part);
        }
        Ok(top.digest)
    }

    async fn manifest(&self, reference: &Reference) -> Result<(Blob, Value)> {
        let fetched = self.client.pull_manifest_raw(reference, &RegistryAuth::Anonymous, &ACCEPTED).await;
        let blob = self.staging.put(&fetched.map_err(in_users_words)?.0[..]).doing(SAVING)?;
        let described = self.staging.document(&blob.digest)?;
        Ok((blob, described))
    }

    async fn blob(&self, part: &Value, tell: impl Fn(i64)) -> Result<()> {
        let digest = part["digest"].text();
        let mut body = self.client.pull_blob_stream(self.reference, digest).await.map_err(in_users_words)?.stream;
        let mut writer = self.staging.writer().doing(SAVING)?;
        let mut received = 0;
        while let Some(chunk) = body.next().await {
            let chunk = chunk.map_err(|error| {
                let what = if received < size(part) { "was cut short" } else { "is damaged" };
                Error::environment(format!("the download {what}: {}", root_cause(&error))).hint("try again")
            })?;
            received += i64::try_from(chunk.len()).unwrap_or_default();
            if received > size(part) {
                return Err(Error::environment("the registry sent more than the manifest announces"));
            }
            writer.write_all(&chunk).doing(SAVING)?;
            tell(received);
        }
        self.staging.keep(writer).doing(SAVING)?.require_digest(digest)
    }
}

fn size(part: &Value) -> i64 {
    part["size"].number().max(0)
}

fn progress_bar(done: i64, total: i64) -> String {
    let filled = done * BAR_WIDTH / total.max(1);
    let cells: String = (0..BAR_WIDTH).map(|cell| if cell < filled { '█' } else { '░' }).collect();
    format!("{cells} {} of {} MiB", done >> 20, total >> 20)
}

fn in_users_words(error: OciDistributionError) -> Error {
    use OciDistributionError::{AuthenticationFailure, RegistryError, ServerError, UnauthorizedError};
    use OciErrorCode::{Denied, ManifestUnknown, NameUnknown, Toomanyrequests};
    let status = match &error {
        ServerError { code, .. } => *code,
        UnauthorizedError { .. } | AuthenticationFailure(_) => 401,
        RegistryError { envelope, .. } => match envelope.errors.first().map(|error| &error.code) {
            Some(ManifestUnknown | NameUnknown) => 404,
            Some(Denied) => 403,
            Some(Toomanyrequests) => 429,
            _ => 0,
        },
        _ => 0,
    };
    match status {
        404 => Error::input("the registry has no such image").hint("check its name and its tag"),
        // Docker Hub answers so for a name that does not exist.
        401 | 403 => Error::input("the registry has no such image, or shows it only to those who sign in")
            .hint(format!("check its name. For a private image, {USE_AN_ARCHIVE}")),
        429 => Error::environment("the registry's rate limit for this address is used up")
            .hint(format!("try again later, or {USE_AN_ARCHIVE}")),
        _ => Error::environment(printable(&shorten(&root_cause(&error), 300)))
            .hint(format!("check that this machine reaches the registry, or {USE_AN_ARCHIVE}")),
    }
}
