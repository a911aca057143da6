//! The images in the node's own registry, assembled from Debian's programs, because the node can reach no other.

use std::path::Path;
use std::{fs, io};

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::archive::Archive;

const USERS: &str = "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/home:/bin/false\n";
const GROUPS: &str = "root:x:0:\nnobody:x:65534:\n";

static NGINX_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/nginx");
const LIBRARY_FOLDER: &str = "usr/lib/x86_64-linux-gnu";
/// What nginx and bash load.
const LIBRARIES: [&str; 9] = [
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libcrypt.so.1",
    "libcrypto.so.3",
    "libpcre2-8.so.0",
    "libssl.so.3",
    "libtinfo.so.6",
    "libz.so.1",
    "libzstd.so.1",
];

/// Fills `registry` in the node's files, as `serve-image` reads it: each blob under its digest, and each image's
/// digest under its name.
pub fn fill_registry(guest: &Path, applets: &str) -> io::Result<()> {
    let registry = Registry(&guest.join("registry"));
    fs::create_dir(registry.0)?;
    let busybox = registry.layer(&busybox_layer(guest, applets)?)?;
    let nginx = registry.layer(&nginx_layer(guest)?)?;
    let mut coredns = Archive::new();
    coredns.file("coredns", 0o755, fs::read(guest.join("coredns"))?)?;
    let coredns = registry.layer(&coredns.finish()?)?;

    registry.image("busybox", &[&busybox], json!({"Cmd": ["sh"]}))?;
    registry.image("pause", &[&busybox], json!({"Cmd": ["sleep", "infinity"]}))?;
    registry.image("nginx", &[&busybox, &nginx], json!({"Cmd": ["nginx", "-g", "daemon off;"]}))?;
    registry.image("coredns", &[&coredns], json!({"Entrypoint": ["/coredns"]}))
}

struct Registry<'a>(&'a Path);

impl Registry<'_> {
    /// Stores `bytes`, and returns the descriptor that refers to them.
    fn blob(&self, kind: &str, bytes: &[u8]) -> io::Result<Value> {
        let digest = format!("sha256:{}", crate::crypto::digest(bytes));
        fs::write(self.0.join(&digest), bytes)?;
        Ok(json!({"mediaType": format!("application/vnd.oci.image.{kind}"), "digest": digest, "size": bytes.len()}))
    }

    /// Not compressed, since an emulated CPU would be slow to undo that.
    fn layer(&self, tar: &[u8]) -> io::Result<Value> {
        self.blob("layer.v1.tar", tar)
    }

    fn image(&self, name: &str, layers: &[&Value], mut process: Value) -> io::Result<()> {
        process["Env"] = json!(["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"]);
        let digests: Vec<&Value> = layers.iter().map(|layer| &layer["digest"]).collect();
        let config = json!({
            "architecture": "amd64",
            "os": "linux",
            "config": process,
            "rootfs": {"type": "layers", "diff_ids": digests},
        });
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": "application/vnd.oci.image.manifest.v1+json",
            "config": self.blob("config.v1+json", config.to_string().as_bytes())?,
            "layers": layers,
        });
        let stored = self.blob("manifest.v1+json", manifest.to_string().as_bytes())?;
        fs::write(self.0.join(name), format!("{}\n", stored["digest"].as_str().unwrap_or_default()))
    }
}

fn busybox_layer(guest: &Path, applets: &str) -> io::Result<Vec<u8>> {
    let mut layer = Archive::new();
    for folder in ["bin", "dev", "etc", "home", "proc", "sys", "usr", "usr/bin", "var", "var/www"] {
        layer.folder(folder, 0o755)?;
    }
    layer.folder("root", 0o700)?;
    layer.folder("tmp", 0o1777)?;
    layer.file("etc/passwd", 0o644, USERS)?;
    layer.file("etc/group", 0o644, GROUPS)?;
    layer.file("bin/busybox", 0o755, fs::read(guest.join("usr/bin/busybox"))?)?;
    layer.symlink("usr/bin/env", "../../bin/busybox")?;
    for applet in applets.lines().filter(|applet| *applet != "busybox") {
        layer.symlink(&format!("bin/{applet}"), "busybox")?;
    }
    layer.finish()
}

fn nginx_layer(guest: &Path) -> io::Result<Vec<u8>> {
    let mut layer = Archive::new();
    for folder in ["run", "var/lib/nginx", "var/log/nginx"] {
        layer.folder(folder, 0o755)?;
    }
    let libraries = LIBRARIES.map(|library| format!("{LIBRARY_FOLDER}/{library}"));
    for path in libraries.iter().map(String::as_str).chain(["usr/sbin/nginx", "usr/bin/bash"]) {
        layer.file(path, 0o755, fs::read(guest.join(path))?)?;
    }
    layer.symlink("lib64", LIBRARY_FOLDER)?;
    layer.symlink("bin/bash", "../usr/bin/bash")?;
    layer.embedded(&NGINX_FILES)?;
    layer.finish()
}
