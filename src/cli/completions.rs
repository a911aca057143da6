//! `podlab completions`. Its script calls podlab back at each Tab, so it knows the labs of `PODLAB_LABS` too.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate};

use super::Exit;
use crate::catalog::{Catalog, Entry};
use crate::error::{Doing, Result};
use crate::ui;

const VARIABLE: &str = "PODLAB_COMPLETE";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// In ~/.bashrc or ~/.zshrc: source <(podlab completions SHELL). In config.fish: podlab completions fish | source
    shell: Shell,
}

pub fn run(args: &Args) -> Result<Exit> {
    let shell: &dyn EnvCompleter = match args.shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
    };
    let mut script = Vec::new();
    shell.write_registration(VARIABLE, "podlab", "podlab", "podlab", &mut script).doing("write the script")?;
    ui::raw(String::from_utf8_lossy(&script).trim());
    Ok(Exit::Pass)
}

/// Ends the process if a shell's Tab started it.
pub fn answer_the_shell(grammar: fn() -> clap::Command) {
    CompleteEnv::with_factory(grammar).var(VARIABLE).complete();
}

fn candidates(field: fn(&Entry) -> &String) -> ArgValueCandidates {
    ArgValueCandidates::new(move || {
        let folder = std::env::var_os("PODLAB_LABS").map(PathBuf::from);
        let Ok(catalog) = Catalog::open(folder.as_deref()) else { return Vec::new() };
        // These come from file names, and a shell would run what one with a `$` or a `;` in it says.
        let names: BTreeSet<&String> = catalog.entries().map(field).filter(|name| crate::lab::is_id(name)).collect();
        names.into_iter().map(CompletionCandidate::new).collect()
    })
}

pub fn labs() -> ArgValueCandidates {
    candidates(|entry| &entry.id)
}

pub fn tracks() -> ArgValueCandidates {
    candidates(|entry| &entry.track)
}
