//! The files of each image, at the paths where upstream's image has them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use include_dir::Dir;
use tokio::process::Command;

use super::super::archive::Archive;
use crate::error::{Doing, Result};
use crate::process;

pub const ASSEMBLING: &str = "assemble the cluster's images";
const USERS: &str = "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/home:/bin/false\n";
const GROUPS: &str = "root:x:0:\nnobody:x:65534:\n";
const LIBRARY_FOLDER: &str = "usr/lib/x86_64-linux-gnu";
const LOADER: &str = "usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2";
const APACHE_MODULES: [&str; 11] = [
    "alias",
    "authz_core",
    "autoindex",
    "dir",
    "headers",
    "mime",
    "mpm_event",
    "proxy",
    "proxy_http",
    "rewrite",
    "status",
];

/// The names of shared libraries.
pub type Libraries = BTreeSet<String>;

pub struct Layers {
    /// Folders of unpacked packages. A file comes from the first that has it.
    pub roots: Vec<PathBuf>,
}

impl Layers {
    fn find(&self, path: &str) -> io::Result<PathBuf> {
        let found = self.roots.iter().map(|root| root.join(path)).find(|file| file.exists());
        found.ok_or_else(|| io::Error::other(format!("no package has {path}")))
    }

    pub fn copy(&self, layer: &mut Archive, from: &str, to: &str) -> io::Result<()> {
        layer.file(to, 0o755, fs::read(self.find(from)?)?)
    }

    /// Asks the loader what `program` loads.
    async fn libraries(&self, program: &str) -> Result<Libraries> {
        // The path is relative to the folder that holds the roots, since a library path cannot hold every character.
        let folder = |root: &PathBuf| Path::new(root.file_name().unwrap_or_default()).join(LIBRARY_FOLDER);
        let path = std::env::join_paths(self.roots.iter().map(folder)).doing(ASSEMBLING)?;
        let mut loader = Command::new(self.find(LOADER).doing(ASSEMBLING)?);
        loader.env_clear().current_dir(self.roots[0].join("..")).args(["--inhibit-cache", "--library-path"]).arg(path);
        loader.arg("--list").arg(self.find(program).doing(ASSEMBLING)?);
        let listed = process::output(&mut loader, Duration::from_mins(1)).await?;
        let names = listed.lines().filter_map(|line| Some(line.split_once(" => ")?.0.trim()));
        Ok(names.filter(|name| !name.contains('/')).map(str::to_owned).collect())
    }

    /// A layer with `files`, each program at its new path, and the libraries that they need beyond `shared`.
    pub async fn programs(&self, files: &Dir<'_>, programs: &[(&str, &str)], shared: &Libraries) -> Result<Archive> {
        let mut layer = Archive::new();
        let mut libraries = Libraries::new();
        for (from, to) in programs {
            libraries.extend(self.libraries(from).await?);
            self.copy(&mut layer, from, to).doing(ASSEMBLING)?;
        }
        for path in libraries.difference(shared).map(|name| format!("{LIBRARY_FOLDER}/{name}")) {
            self.copy(&mut layer, &path, &path).doing(ASSEMBLING)?;
        }
        layer.embedded(files).doing(ASSEMBLING).map(|()| layer)
    }

    pub fn busybox(&self, applets: &str) -> io::Result<Archive> {
        let mut layer = Archive::new();
        for folder in ["bin", "dev", "etc", "home", "proc", "sys", "usr", "usr/bin", "var", "var/www"] {
            layer.folder(folder, 0o755)?;
        }
        layer.folder("root", 0o700)?;
        layer.folder("tmp", 0o1777)?;
        layer.file("etc/passwd", 0o644, USERS)?;
        layer.file("etc/group", 0o644, GROUPS)?;
        self.copy(&mut layer, "usr/bin/busybox", "bin/busybox")?;
        layer.symlink("usr/bin/env", "../../bin/busybox")?;
        for applet in applets.lines().filter(|applet| *applet != "busybox") {
            layer.symlink(&format!("bin/{applet}"), "busybox")?;
        }
        Ok(layer)
    }

    pub fn coredns(&self) -> io::Result<Archive> {
        let mut layer = Archive::new();
        self.copy(&mut layer, "coredns", "coredns").map(|()| layer)
    }

    pub fn traefik(&self) -> io::Result<Archive> {
        let mut layer = Archive::new();
        // Traefik loads no library, and is still started through the loader.
        self.copy(&mut layer, LOADER, "lib64/ld-linux-x86-64.so.2")?;
        self.copy(&mut layer, "traefik", "traefik").map(|()| layer)
    }

    /// Returns curl's layer, and the libraries that it holds.
    pub async fn curl(&self, files: &Dir<'_>) -> Result<(Archive, Libraries)> {
        let mut layer = self.programs(files, &[("usr/bin/curl", "usr/bin/curl")], &Libraries::new()).await?;
        self.copy(&mut layer, LOADER, LOADER)
            .and_then(|()| layer.symlink("lib64", LIBRARY_FOLDER))
            .doing(ASSEMBLING)?;
        Ok((layer, self.libraries("usr/bin/curl").await?))
    }

    pub async fn nginx(&self, files: &Dir<'_>, shared: &Libraries) -> Result<Archive> {
        let programs = [("usr/sbin/nginx", "usr/sbin/nginx"), ("usr/bin/bash", "usr/bin/bash")];
        let mut layer = self.programs(files, &programs, shared).await?;
        for folder in ["run", "var/lib/nginx", "var/log/nginx"] {
            layer.folder(folder, 0o755).doing(ASSEMBLING)?;
        }
        layer.symlink("bin/bash", "../usr/bin/bash").doing(ASSEMBLING).map(|()| layer)
    }

    pub async fn httpd(&self, files: &Dir<'_>, shared: &Libraries) -> Result<Archive> {
        let mut layer = self.programs(files, &[("usr/sbin/apache2", "usr/local/apache2/bin/httpd")], shared).await?;
        for file in APACHE_MODULES.map(|module| format!("apache2/modules/mod_{module}.so")) {
            self.copy(&mut layer, &format!("usr/lib/{file}"), &format!("usr/local/{file}")).doing(ASSEMBLING)?;
        }
        // The C library opens this one when a thread ends, so the loader does not list it.
        let unwinder = format!("{LIBRARY_FOLDER}/libgcc_s.so.1");
        self.copy(&mut layer, &unwinder, &unwinder).doing(ASSEMBLING)?;
        layer.folder("usr/local/apache2/logs", 0o755).doing(ASSEMBLING).map(|()| layer)
    }

    pub async fn redis(&self, files: &Dir<'_>, shared: &Libraries) -> Result<Archive> {
        // Debian ships the server under the name of one of its tools.
        let programs = [
            ("usr/bin/redis-check-rdb", "usr/local/bin/redis-server"),
            ("usr/bin/redis-cli", "usr/local/bin/redis-cli"),
        ];
        let mut layer = self.programs(files, &programs, shared).await?;
        layer.folder("data", 0o777).doing(ASSEMBLING).map(|()| layer)
    }
}
