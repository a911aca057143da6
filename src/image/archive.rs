//! The tar files that `docker save`, Podman and skopeo write, and that kind and minikube load.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use oci_client::manifest::{
    IMAGE_DOCKER_CONFIG_MEDIA_TYPE, IMAGE_DOCKER_LAYER_TAR_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE,
};
use serde_json::{Value, json};

use super::manifest;
use super::store::{Blob, Image, ImageStore, Staging};
use crate::error::{Doing, Error, Result, root_cause};
use crate::object::Fields;
use crate::text::{printable, shorten};

const MOST_FILES: usize = 10_000;
const HOW_TO_MAKE_ONE: &str = "make one with `docker save --output FILE NAME:TAG`, and do not compress it";

/// Each file of the archive, by its path.
type Files = HashMap<PathBuf, Blob>;

pub fn import(mut staging: Staging, path: &Path) -> Result<Vec<Image>> {
    let file = File::open(path).map_err(|error| Error::input(error).hint(HOW_TO_MAKE_ONE))?;
    let files = unpack(&staging, file).map_err(|error| match error.kind() {
        io::ErrorKind::StorageFull => Error::environment(error),
        _ => Error::input(format!("it is not a whole tar file: {}", printable(&shorten(&root_cause(&error), 80))))
            .hint(HOW_TO_MAKE_ONE),
    })?;
    for (path, blob) in &files {
        if let Ok(hex) = path.strip_prefix("blobs/sha256") {
            blob.require_digest(&format!("sha256:{}", hex.display()))?;
        }
    }
    let named = match [files.get(Path::new("manifest.json")), files.get(Path::new("index.json"))] {
        [Some(list), _] => dockers_images(&staging, &staging.document(&list.digest)?, &files)?,
        [None, Some(index)] => oci_images(&staging.document(&index.digest)?),
        [None, None] => return Err(Error::input("it is not an archive of images").hint(HOW_TO_MAKE_ONE)),
    };
    if named.is_empty() {
        return Err(Error::input("no image in it has a name").hint(HOW_TO_MAKE_ONE));
    }
    for (name, digest) in named {
        staging.name(&manifest::reference(&name)?.whole(), &digest)?;
    }
    staging.finish()
}

/// No path in the archive is used as a path on this machine: each file is stored under its digest.
fn unpack(staging: &Staging, archive: File) -> io::Result<Files> {
    let mut files = Files::new();
    let mut links = Vec::new();
    for (count, entry) in tar::Archive::new(BufReader::new(archive)).entries()?.enumerate() {
        if count == MOST_FILES {
            return Err(io::Error::other(format!("it has more than {MOST_FILES} files")));
        }
        let entry = entry?;
        let path = without_dots(&entry.path()?);
        let size = entry.size();
        if let Some(target) = entry.link_name()? {
            links.push((path, without_dots(&target)));
        } else if entry.header().entry_type().is_file() {
            let blob = staging.put(entry)?;
            if blob.size != size {
                return Err(io::Error::other("it is cut short"));
            }
            files.insert(path, blob);
        }
    }
    // Older versions of Docker write a layer once, and link to it as `../FOLDER/layer.tar`.
    for (path, target) in links {
        files.extend(files.get(&target).cloned().map(|blob| (path, blob)));
    }
    Ok(files)
}

fn without_dots(path: &Path) -> PathBuf {
    path.iter().filter(|part| *part != "." && *part != "..").collect()
}

/// Each name with its manifest's digest. Docker's list holds no manifest, so one is made.
fn dockers_images(staging: &Staging, list: &Value, files: &Files) -> Result<Vec<(String, String)>> {
    let file = |path: &Value| {
        let lost = || Error::input(format!("it lacks its file `{}`", shorten(path.text(), 100))).hint(HOW_TO_MAKE_ONE);
        files.get(&without_dots(Path::new(path.text()))).ok_or_else(lost)
    };
    let mut named = Vec::new();
    for entry in list.items() {
        let config = file(&entry["Config"])?;
        let paths = entry["Layers"].items();
        let expected = staging.document(&config.digest)?;
        let mut layers = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            // A layer under `blobs` may be compressed, and has been checked against its name.
            if !path.text().starts_with("blobs/") {
                file(path)?.require_digest(expected["rootfs"]["diff_ids"][index].text())?;
            }
            // With this type, containerd finds out for itself whether a layer is compressed.
            layers.push(file(path)?.descriptor(IMAGE_DOCKER_LAYER_TAR_MEDIA_TYPE));
        }
        let described = json!({
            "schemaVersion": 2,
            "mediaType": IMAGE_MANIFEST_MEDIA_TYPE,
            "config": config.descriptor(IMAGE_DOCKER_CONFIG_MEDIA_TYPE),
            "layers": layers,
        });
        let digest = staging.put(described.to_string().as_bytes()).doing("save the image")?.digest;
        named.extend(entry["RepoTags"].items().iter().map(|name| (name.text().to_owned(), digest.clone())));
    }
    Ok(named)
}

fn oci_images(index: &Value) -> Vec<(String, String)> {
    let named = |entry: &Value| {
        let names = ["io.containerd.image.name", "org.opencontainers.image.ref.name"];
        // The second may be a bare tag, which names nothing.
        let name = names.iter().map(|key| entry["annotations"][key].text()).find(|name| name.contains([':', '/']))?;
        Some((name.to_owned(), entry["digest"].text().to_owned()))
    };
    index["manifests"].items().iter().filter_map(named).collect()
}

/// Writes `image` as `docker save` would.
pub fn export(store: &ImageStore, image: &Image, path: &Path) -> Result<()> {
    let described = store.document(&image.digest)?;
    let digests: Vec<&str> = manifest::parts(&described).map(|part| part["digest"].text()).collect();
    let names: Vec<String> = digests.iter().map(|digest| format!("blobs/{}", digest.replace(':', "/"))).collect();
    let list = json!([{"Config": names[0], "RepoTags": [image.name], "Layers": names[1..]}]).to_string();
    let write = || {
        let mut archive = tar::Builder::new(File::create(path)?);
        for (digest, name) in digests.iter().zip(&names) {
            archive.append_path_with_name(store.blob(digest).ok_or(io::ErrorKind::NotFound)?, name)?;
        }
        let mut header = tar::Header::new_gnu();
        header.set_size(list.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, "manifest.json", list.as_bytes())?;
        archive.finish()
    };
    write().doing(format!("write {}", path.display()))
}
