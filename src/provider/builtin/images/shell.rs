//! The image of a class's shells: bash, kubectl, vim and curl. It is built when a shared class first wants it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::Dir;
use serde_json::json;

use super::super::archive::Archive;
use super::super::debian::Apt;
use super::super::{assets, host};
use super::layers::{ASSEMBLING, Layers, Libraries};
use super::{CURL_FILES, describe};
use crate::error::{Doing, Error, Result};
use crate::image::{ImageStore, SHELL_IMAGE};
use crate::paths::Paths;
use crate::progress::Progress;
use crate::provider::lend_kubectl;

const PACKAGES: &[&str] = &["bash", "busybox-static", "curl", "jq", "less", "libc-bin", "ncurses-base", "vim"];
const PROGRAMS: [(&str, &str); 4] = [
    ("usr/bin/bash", "usr/bin/bash"),
    ("usr/bin/jq", "usr/bin/jq"),
    ("usr/bin/less", "usr/bin/less"),
    ("usr/bin/vim.basic", "usr/bin/vim"),
];
const DATA: [&str; 2] = ["usr/lib/locale/C.utf8/LC_CTYPE", "usr/share/terminfo/x/xterm-256color"];
/// All of vim's two thousand files would take an emulated node long to unpack.
const VIM_FILES: &str = "defaults.vim filetype.vim ftplugin.vim indent.vim scripts.vim autoload/dist/ft.vim \
    autoload/dist/script.vim colors/lists/default.vim ftplugin/yaml.vim indent/yaml.vim syntax/json.vim \
    syntax/nosyntax.vim syntax/sh.vim syntax/syncolor.vim syntax/synload.vim syntax/syntax.vim syntax/yaml.vim";

/// Finds the folder of vim's own scripts, whose name holds vim's version.
fn vim_runtime(root: &Path) -> io::Result<PathBuf> {
    let folder = Path::new("usr/share/vim");
    let found = fs::read_dir(root.join(folder))?.flatten().find(|entry| entry.path().join("defaults.vim").is_file());
    found.map(|entry| folder.join(entry.file_name())).ok_or_else(|| io::Error::other("vim has no runtime files"))
}

async fn tools(from: &Layers, shared: &Libraries, kubectl: &Path) -> Result<Archive> {
    let mut layer = from.programs(&Dir::new("", &[]), &PROGRAMS, shared).await?;
    let mut add_the_rest = || -> io::Result<()> {
        let runtime = vim_runtime(&from.roots[0])?;
        let for_vim = VIM_FILES.split_whitespace().map(|file| format!("{}/{file}", runtime.display()));
        for_vim.chain(DATA.map(str::to_owned)).try_for_each(|file| from.copy(&mut layer, &file, &file))?;
        layer.symlink("usr/bin/vi", "vim")?;
        layer.symlink("bin/bash", "../usr/bin/bash")?;
        layer.file("usr/bin/kubectl", 0o755, fs::read(kubectl)?)
    };
    add_the_rest().doing(ASSEMBLING).map(|()| layer)
}

pub async fn add(paths: &Paths, progress: &Progress) -> Result<()> {
    let added = ImageStore::added(paths);
    let mut staging = added.begin(progress).await?;
    if added.find(SHELL_IMAGE).is_some() {
        return Ok(());
    }
    if let Some(missing) = host::BUILD_PROGRAMS.into_iter().find(|name| host::program(name).is_err()) {
        return Err(Error::environment(format!(
            "podlab builds the shells' image with {missing}, which is not on PATH"
        )));
    }
    progress.awaiting("Building the image of the learners' shells, which is done once");
    let root = staging.scratch().join("host");
    Apt::prepare(staging.scratch().join("apt")).await?.unpack(PACKAGES, &root, progress).await?;
    let from = Layers { roots: vec![root] };
    let applets = assets::applets(staging.scratch()).await?;
    let put = |layer: Archive| layer.finish().and_then(|tar| staging.put(&tar[..])).doing(ASSEMBLING);
    let (curl, shared) = from.curl(&CURL_FILES).await?;
    let busybox = put(from.busybox(&applets).doing(ASSEMBLING)?)?;
    let curl = put(curl)?;
    let tools = put(tools(&from, &shared, &lend_kubectl(paths).await?).await?)?;
    describe(
        &mut staging,
        SHELL_IMAGE,
        &[&busybox, &curl, &tools],
        json!({"Cmd": ["bash"], "Env": ["LC_CTYPE=C.UTF-8"]}),
    )?;
    staging.finish().map(drop)
}
