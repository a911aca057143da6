//! `podlab lint`

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Exit;
use super::app::Global;
use crate::catalog::{Entry, Library};
use crate::error::{Error, Result};
use crate::provider;
use crate::text::counted;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Lab files, or folders of them. By default: --labs, or this folder if it has labs/, or the built-in labs
    paths: Vec<PathBuf>,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let here = Path::new("labs").is_dir().then(|| PathBuf::from("."));
    let entries = match global.labs.clone().or(here) {
        _ if !args.paths.is_empty() => args.paths.iter().map(|path| under(path)).collect::<Result<Vec<_>>>()?.concat(),
        Some(folder) => Library::folder(&folder)?.entries()?,
        None => Library::BuiltIn.entries()?,
    };
    if entries.is_empty() {
        return Err(Error::input("there are no labs to lint").hint("labs are the files `labs/TRACK/ID.yaml`"));
    }
    let built_in = Library::BuiltIn.entries()?;
    let mut first_with_id = HashMap::new();
    let mut problems = Vec::new();
    let mut warnings = Vec::new();
    for entry in &entries {
        let first: &Entry = first_with_id.entry((entry.library.root(), &entry.id)).or_insert(entry);
        let clash = built_in.iter().find(|other| other.id == entry.id && other.track != entry.track);
        problems.extend(
            Some(first).filter(|first| first.path != entry.path).or(clash).map(|other| entry.duplicate_of(other)),
        );
        let lab = entry.read();
        match lab.as_ref().map(|lab| lab.lint(&provider::lacks_image)) {
            Ok(linted) => {
                problems.extend(linted.problems);
                warnings.extend(linted.warnings);
            }
            Err(error) => problems.push(error.clone()),
        }
        if lab.is_ok_and(|lab| crate::exam::is_stray(&lab)) {
            let domains = "troubleshooting, architecture, networking, workloads or storage";
            let place = entry.library.display(&entry.path);
            ui::progress()
                .note(format!("note: {place}: drills and exams leave it out, since its domain is not {domains}"));
        }
    }
    warnings.iter().for_each(ui::show_warning);
    problems.iter().for_each(ui::show_error);
    let warned = if warnings.is_empty() { String::new() } else { format!(", {}", counted(warnings.len(), "warning")) };
    let labs = counted(entries.len(), "lab");
    let found = counted(problems.len(), "problem");
    ui::print([Line::plain(format!("{labs}, {found}{warned}"))]);
    Ok(if problems.is_empty() { Exit::Pass } else { Exit::BadInput })
}

/// The labs at or below `path`, which is a folder with `labs/` in it, or something within such a `labs/`.
fn under(path: &Path) -> Result<Vec<Entry>> {
    let real = path.canonicalize().map_err(|error| Error::input(format!("{}: {error}", path.display())))?;
    let root = real
        .ancestors()
        .find(|folder| folder.join("labs").is_dir() && (*folder == real || real.starts_with(folder.join("labs"))));
    let root = root.ok_or_else(|| {
        Error::input(format!("{} is not in a folder of labs", path.display()))
            .hint("labs are the files `labs/TRACK/ID.yaml`, beside `manifests/`")
    })?;
    let given = path.ancestors().map(|folder| if folder == Path::new("") { Path::new(".") } else { folder });
    let given =
        given.into_iter().find(|folder| folder.canonicalize().is_ok_and(|folder| folder == root)).unwrap_or(root);
    let mut entries = Library::folder(given)?.entries()?;
    entries.retain(|entry| root.join(&entry.path).starts_with(&real));
    Ok(entries)
}
