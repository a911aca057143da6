//! What an image's JSON documents say: its name, its platform and its blobs.

use oci_client::Reference;
use oci_client::manifest::{OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::object::Fields;
use crate::text::{joined, shorten};

/// The nodes of every provider run on this machine's own architecture.
const PLATFORM: &str = if cfg!(target_arch = "aarch64") { "linux/arm64" } else { "linux/amd64" };

/// Anyone who can make a pod chooses its image, so podlab pulls unasked from these alone.
pub const PUBLIC_REGISTRIES: [&str; 7] =
    ["docker.io", "registry.k8s.io", "quay.io", "ghcr.io", "gcr.io", "public.ecr.aws", "mcr.microsoft.com"];

pub fn is_public(reference: &Reference) -> bool {
    PUBLIC_REGISTRIES.contains(&reference.registry())
}

pub fn reference(written: &str) -> Result<Reference> {
    written.parse().map_err(|_| {
        Error::input(format!("`{}` is not the name of an image", shorten(written, 100)))
            .hint("write [registry/]name[:tag] in lower case, such as postgres:17")
    })
}

/// OCI lets a document leave its own type out.
pub fn media_type(document: &Value) -> &str {
    let implied = if is_index(document) { OCI_IMAGE_INDEX_MEDIA_TYPE } else { OCI_IMAGE_MEDIA_TYPE };
    document["mediaType"].as_str().unwrap_or(implied)
}

pub fn is_index(document: &Value) -> bool {
    document["manifests"].is_array()
}

/// The descriptors of a manifest's configuration and layers.
pub fn parts(manifest: &Value) -> impl Iterator<Item = &Value> {
    std::iter::once(&manifest["config"]).chain(manifest["layers"].items())
}

fn platform(described: &Value) -> String {
    format!("{}/{}", described["os"].text(), described["architecture"].text())
}

fn wrong_platform(found: impl Iterator<Item = String>) -> Error {
    let found = joined(found.filter(|platform| platform != "unknown/unknown"), ", ");
    Error::input(format!("it is built for {}, and the nodes are {PLATFORM}", shorten(&found, 200)))
        .hint(format!("choose a tag that is built for {PLATFORM}"))
}

/// The digest of the index's manifest for the nodes.
pub fn choose(index: &Value) -> Result<&str> {
    let entries = index["manifests"].items();
    let suits = |entry: &&Value| entry["platform"].is_null() || platform(&entry["platform"]) == PLATFORM;
    let chosen = entries.iter().find(suits).map(|entry| entry["digest"].text());
    chosen.ok_or_else(|| wrong_platform(entries.iter().map(|entry| platform(&entry["platform"]))))
}

pub fn require_platform(config: &Value) -> Result<()> {
    if platform(config) == PLATFORM { Ok(()) } else { Err(wrong_platform(std::iter::once(platform(config)))) }
}
