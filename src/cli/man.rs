//! `podlab man`

use std::path::PathBuf;

use super::Exit;
use crate::error::{Doing, Result};
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write podlab.1, and a page for each command, into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(grammar: clap::Command, args: &Args) -> Result<Exit> {
    let podlab = grammar.disable_help_subcommand(true);
    if let Some(folder) = &args.out {
        let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(podlab, folder));
        written.doing(format!("write in {}", folder.display()))?;
        ui::print([Line::plain(format!("Wrote the man pages to {}.", folder.display()))]);
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(podlab).render(&mut page).doing("write the man page")?;
        ui::raw(String::from_utf8_lossy(&page).trim_end());
    }
    Ok(Exit::Pass)
}
