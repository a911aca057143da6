//! `podlab new`

use std::path::Path;

use super::Exit;
use super::app::Global;
use crate::catalog::Destination;
use crate::error::{Error, ErrorKind, Result};
use crate::lab::{ID_RULE, is_id, scaffold};
use crate::text::shell_word;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The new lab's id. Its files go into --labs, or else into this folder
    id: String,
    /// The track to put it in
    #[arg(long, default_value = "custom")]
    track: String,
}

pub fn run(global: &Global, Args { id, track }: &Args) -> Result<Exit> {
    if let Some(bad) = [id, track].into_iter().find(|name| !is_id(name)) {
        return Err(Error::input(format!("`{bad}` will not do: {ID_RULE}")));
    }
    let root = global.labs.as_deref().unwrap_or(Path::new("."));
    let (lab, manifest) = scaffold(id);
    let files = [(format!("labs/{track}/{id}.yaml"), lab.as_str()), (format!("manifests/{id}.yaml"), manifest)];
    Destination::open(root)?.add_lab(id, &files).map_err(|error| match error.kind {
        ErrorKind::Input => error.hint("choose another id"),
        _ => error,
    })?;
    ui::print(files.iter().map(|(path, _)| Line::plain(format!("Wrote {}", root.join(path).display()))));
    ui::print([Line::plain(format!("Next: podlab --labs {} verify {id}", shell_word(&root.to_string_lossy())))]);
    Ok(Exit::Pass)
}
