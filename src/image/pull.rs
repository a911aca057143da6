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
use oci_client::{Client, Reference, RegistryOperation};
use serde_json::Value;

use super::manifest::{self, is_public};
use super::store::{Blob, Image, Staging, short_name};
use crate::error::{Doing, Error, Result, root_cause};
use crate::network;
use crate::object::Fields;
use crate::progress::Progress;
use crate::text::{printable, shorten};

const ACCEPTED: [&str; 4] =
    [OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE];
/// A registry, as `host[:port]`, that is asked in place of every public one.
pub const MIRROR_VARIABLE: &str = "PODLAB_REGISTRY_MIRROR";
pub const STALL_LIMIT: Duration = Duration::from_mins(1);
/// A built-in node's disk holds 8 GiB, and keeps an image both packed and unpacked.
const LARGEST_IMAGE: i64 = 4 << 30;
const BAR_WIDTH: i64 = 24;
const SAVING: &str = "save the image";
const USE_AN_ARCHIVE: &str = "`docker save --output FILE` it on a machine that has it, and add that file";

/// A registry that has said that it has an image.
pub struct Source {
    client: Client,
    reference: Reference,
}

impl Source {
    /// An error of the kind `Input` means that the registry shows no such image.
    pub async fn find(mut reference: Reference, limit: Duration) -> Result<Self> {
        network::require_online(&format!("pull {}", short_name(&reference.whole())))?;
        let mirror = network::mirror(MIRROR_VARIABLE, "");
        if !mirror.is_empty() && is_public(&reference) {
            reference.set_mirror_registry(mirror.split_once("://").map_or(&*mirror, |(_, host)| host).to_owned());
        }
        let client = client(&reference)?;
        let asked = async {
            // Left to itself, the client would go on without a token, and report the registry's refusal in its place.
            client.auth(&reference, &RegistryAuth::Anonymous, RegistryOperation::Pull).await.map_err(without_token)?;
            client.fetch_manifest_digest(&reference, &RegistryAuth::Anonymous).await.map_err(in_users_words)
        };
        let silence = |_| unreachable_because(&format!("the registry did not answer within {} s", limit.as_secs()));
        tokio::time::timeout(limit, asked).await.map_err(silence)??;
        Ok(Self { client, reference })
    }
}

pub async fn pull(mut staging: Staging<'_>, source: &Source, progress: &Progress) -> Result<Vec<Image>> {
    let Source { client, reference } = source;
    let digest = Pull { client, reference, staging: &staging, progress }.image().await?;
    staging.name(&reference.whole(), &digest)?;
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
    client: &'a Client,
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

fn unreachable_because(cause: &str) -> Error {
    Error::environment(printable(&shorten(cause, 300)))
        .hint(format!("check that this machine reaches the registry, or {USE_AN_ARCHIVE}"))
}

fn hidden() -> Error {
    Error::input("the registry has no such image, or shows it only to those who sign in")
        .hint(format!("check its name. For a private image, {USE_AN_ARCHIVE}"))
}

/// Some token servers, such as that of ghcr.io, refuse a name that does not exist. Any other failure says nothing of the image.
fn without_token(error: OciDistributionError) -> Error {
    let OciDistributionError::AuthenticationFailure(answer) = &error else {
        return unreachable_because(&root_cause(&error));
    };
    let code = serde_json::from_str::<Value>(answer).unwrap_or_default()["errors"][0]["code"].text().to_owned();
    match code.as_str() {
        "DENIED" | "UNAUTHORIZED" | "NAME_UNKNOWN" | "NAME_INVALID" => hidden(),
        _ => {
            unreachable_because(format!("the registry's token server failed: {}", answer.trim()).trim_end_matches(": "))
        }
    }
}

fn in_users_words(error: OciDistributionError) -> Error {
    use OciDistributionError::{RegistryError, ServerError, UnauthorizedError};
    use OciErrorCode::{Denied, ManifestUnknown, NameUnknown, Toomanyrequests};
    let status = match &error {
        ServerError { code, .. } => *code,
        UnauthorizedError { .. } => 401,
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
        401 | 403 => hidden(),
        429 => Error::environment("the registry's rate limit for this address is used up")
            .hint(format!("try again later, or {USE_AN_ARCHIVE}")),
        _ => unreachable_because(&root_cause(&error)),
    }
}
