//! Archives. Pulling is tested against a real registry, in `tests/images.rs`.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::crypto::digest;

const LAYER: &[u8] = b"a layer";

fn tar(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, path, &contents[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn config(layer: &[u8], architecture: &str) -> Vec<u8> {
    let files = json!({"diff_ids": [format!("sha256:{}", digest(layer))]});
    json!({"os": "linux", "architecture": architecture, "rootfs": files}).to_string().into()
}

fn own_architecture() -> &'static str {
    if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" }
}

fn dockers(names: &Value, layer: &[u8], config: Vec<u8>) -> Vec<u8> {
    let list = json!([{"Config": "c.json", "RepoTags": names, "Layers": ["1/layer.tar"]}]).to_string();
    tar(&[("1/layer.tar".into(), layer.into()), ("./c.json".into(), config), ("manifest.json".into(), list.into())])
}

fn saved(layer: &[u8]) -> Vec<u8> {
    dockers(&json!(["app:1"]), layer, config(layer, own_architecture()))
}

struct Cache {
    store: ImageStore,
    folder: tempfile::TempDir,
}

impl Cache {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: ImageStore { folder: folder.path().join("images") }, folder }
    }

    fn add(&self, archive: &[u8]) -> Result<Vec<Image>> {
        let path = self.folder.path().join("it.tar");
        std::fs::write(&path, archive).unwrap();
        futures::executor::block_on(add(&self.store, path.to_str().unwrap(), &Progress::silent()))
    }

    fn blobs(&self) -> usize {
        assert!(!self.store.folder.join("staging").exists());
        std::fs::read_dir(self.store.folder.join("blobs")).map_or(0, Iterator::count)
    }
}

#[test]
fn an_exported_image_is_the_same_when_it_is_added_again() {
    let first = Cache::new();
    let second = Cache::new();
    let added = first.add(&saved(LAYER)).unwrap();
    assert_eq!(added[0].name, "docker.io/library/app:1");
    let path = first.folder.path().join("exported.tar");

    export(&first.store, &added[0], &path).unwrap();

    assert_eq!(second.add(&std::fs::read(path).unwrap()).unwrap(), added);
}

#[test]
fn an_oci_archive_is_read_by_its_index() {
    let config = config(LAYER, own_architecture());
    let descriptor = |bytes: &[u8]| json!({"digest": format!("sha256:{}", digest(bytes))});
    let manifest: Vec<u8> = json!({"config": descriptor(&config), "layers": [descriptor(LAYER)]}).to_string().into();
    let mut entry = descriptor(&manifest);
    entry["annotations"] = json!({"org.opencontainers.image.ref.name": "quay.io/team/app:2"});
    let mut files = [LAYER.into(), config, manifest].map(|it| (format!("blobs/sha256/{}", digest(&it)), it)).to_vec();
    files.push(("index.json".into(), json!({"manifests": [entry]}).to_string().into()));

    assert_eq!(Cache::new().add(&tar(&files)).unwrap()[0].name, "quay.io/team/app:2");

    files[0].1 = b"another".into();
    assert!(Cache::new().add(&tar(&files)).unwrap_err().cause.contains("it is damaged"));
    assert!(Cache::new().add(&tar(&files[1..])).unwrap_err().cause.contains("it lacks its part"));
}

#[test]
fn a_bad_archive_is_refused_with_its_cause_and_leaves_nothing() {
    let good = config(LAYER, own_architecture());
    for (archive, cause) in [
        (Vec::new(), "not an archive of images"),
        (b"\x1f\x8b compressed".repeat(100), "not a whole tar file"),
        (saved(LAYER)[..515].to_vec(), "not a whole tar file"),
        (dockers(&json!(null), LAYER, good.clone()), "no image in it has a name"),
        (dockers(&json!(["../../app"]), LAYER, good.clone()), "not the name of an image"),
        (dockers(&json!(["app:1"]), b"changed", good), "it is damaged"),
        (dockers(&json!(["app:1"]), LAYER, config(LAYER, "s390x")), "built for linux/s390x"),
    ] {
        let cache = Cache::new();
        let error = cache.add(&archive).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
        assert_eq!((cache.blobs(), cache.store.chosen()), (0, Vec::new()));
    }
}

#[test]
fn a_name_that_is_added_again_leaves_no_unused_blob_and_a_lost_blob_makes_it_absent() {
    let cache = Cache::new();
    cache.add(&saved(LAYER)).unwrap();
    let again = cache.add(&saved(b"newer")).unwrap();
    assert_eq!((cache.blobs(), cache.store.chosen()), (3, again.clone()));

    std::fs::remove_file(cache.store.blob(&again[0].digest).unwrap()).unwrap();

    assert_eq!(cache.store.find(&again[0].name), None);
    assert_eq!(cache.store.blob("sha256:../lock"), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_archive_with_a_changed_byte_gives_whole_images_or_an_error(place in 0..3000_usize, byte: u8) {
        let cache = Cache::new();
let mut archive = saved(LAYER);
        archive[place] = byte;
        prop_assert_eq!(cache.add(&archive).unwrap_or_default(), cache.store.chosen());
    }
}

#[test]
fn past_its_limit_a_store_drops_its_oldest_images_and_never_the_new_one() {
    let cache = Cache::new();
    let path = cache.folder.path().join("it.tar");
    let add = |name: &str, limit| {
        let layer = name.repeat(10_000).into_bytes();
        std::fs::write(&path, dockers(&json!([name]), &layer, config(&layer, own_architecture()))).unwrap();
        let staging = futures::executor::block_on(cache.store.begin(&Progress::silent())).unwrap();
        archive::import(staging.keeping_within(limit), &path).unwrap();
        // A file's time moves in ticks, of which two additions can share one.
        for record in std::fs::read_dir(cache.store.folder.join("names")).unwrap().flatten() {
            let earlier = record.metadata().unwrap().modified().unwrap() - std::time::Duration::from_secs(1);
            std::fs::File::open(record.path()).unwrap().set_modified(earlier).unwrap();
        }
        crate::text::joined(cache.store.chosen().iter().map(Image::short_name), " ")
    };

    assert_eq!(["b:1", "a:1", "c:1"].map(|name| add(name, 70_000)), ["b:1", "a:1 b:1", "a:1 c:1"]);
    assert_eq!(add("d:1", 1), "d:1");
    assert_eq!(cache.blobs(), 3);
}
