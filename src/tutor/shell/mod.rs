//! The learner's own shell, set up like the exam's. It reads their start-up files, and writes to none of them.

mod pod;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

pub use self::pod::ShellPod;
use crate::engine::{Kubectl, provide_programs};
use crate::error::{Doing, Result};
use crate::paths::{Paths, write_private};
use crate::text::{joined, shell_word};

/// Vim runs this in place of its own start-up. A variable carries the path, so that no character in it needs quoting.
const VIMINIT: &str = "source $PODLAB_SHELL_FILES/vimrc";

pub fn exports<'a>(variables: impl IntoIterator<Item = &'a (&'static str, OsString)>) -> String {
    let export = |(name, value): &(&str, OsString)| format!("export {name}={}", shell_word(&value.to_string_lossy()));
    joined(variables.into_iter().map(export), "\n")
}

pub fn command(paths: &Paths, kubectl: Kubectl) -> Result<Command> {
    let program = std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or_else(|| "/bin/sh".into());
    let mut shell = Command::new(&program);
    shell.envs(paths.variables());
    let folder = paths.home.join("shell");
    let mut variables = kubectl.variables;
    variables.extend([("PODLAB_SHELL_FILES", folder.clone().into()), ("VIMINIT", VIMINIT.into())]);
    // Their start-up files may set KUBECONFIG to a cluster that matters, so it is set again after them.
    let again = exports(variables.iter().filter(|(name, _)| *name != "PATH"));
    // They may set PATH afresh too. These come last in it, so that they hide nothing.
    let programs = [Some(kubectl.program), std::env::current_exe().ok()];
    let folders =
        joined(programs.iter().flatten().filter_map(|it| it.parent()).map(|it| shell_word(&it.to_string_lossy())), ":");
    // This comes first, for its `ssh`. That passes every host but the lab's machines on to the real one.
    let first = folder.join("bin");
    provide_programs(&first)?;
    let path = variables.iter().find(|(name, _)| *name == "PATH").map(|(_, path)| path.clone());
    let path = path.or_else(|| std::env::var_os("PATH")).unwrap_or_default();
    let path = std::env::join_paths([first.clone()].into_iter().chain(std::env::split_paths(&path)));
    variables.push(("PATH", path.doing("put ssh on PATH")?));
    let first = shell_word(&first.to_string_lossy());
    let ours = format!("{again}\nPATH={first}:$PATH:{folders}\n{}", include_str!("common.sh"));
    write_private(&folder.join("vimrc"), include_str!("vimrc"))?;
    match Path::new(&program).file_name().and_then(|name| name.to_str()) {
        Some("bash") => {
            let script = format!("[ -f ~/.bashrc ] && . ~/.bashrc\n{ours}{}", include_str!("bashrc"));
            write_private(&folder.join("bashrc"), script)?;
            shell.arg("--rcfile").arg(folder.join("bashrc"));
        }
        Some("zsh") => {
            let own = std::env::var("ZDOTDIR").map_or("$HOME".to_owned(), |own| shell_word(&own));
            let read_own = "for f in .zshenv .zshrc; do [ -f \"$ZDOTDIR/$f\" ] && . \"$ZDOTDIR/$f\"; done";
            write_private(
                &folder.join(".zshrc"),
                format!("ZDOTDIR={own}\n{read_own}\n{ours}{}", include_str!("zshrc")),
            )?;
            shell.env("ZDOTDIR", folder);
        }
        Some("fish") => drop(shell.args(["--init-command", &format!("{again}\nalias k=kubectl")])),
        _ => {}
    }
    if let Some(own) = std::env::var_os("VIMINIT").filter(|own| own != VIMINIT) {
        shell.env("PODLAB_OWN_VIMINIT", own);
    }
    if let Some(lab_folder) = Kubectl::shells_folder(paths).filter(|folder| folder.is_dir()) {
        shell.current_dir(lab_folder);
    }
    shell.envs(variables);
    Ok(shell)
}
