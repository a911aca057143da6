//! `podlab import`

use std::path::PathBuf;

use super::Exit;
use crate::error::Result;
use crate::{import, provider, ui};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Turn every Killercoda scenario below a folder into a lab. It runs nothing
    Killercoda {
        #[arg(value_name = "DIR")]
        from: PathBuf,
        /// The folder of labs to add them to. It is made if need be
        #[arg(long, value_name = "DIR")]
        into: PathBuf,
    },
}

pub fn run(Command::Killercoda { from, into }: &Command) -> Result<Exit> {
    let imports = import::killercoda(from, into, &provider::lacks_image)?;
    ui::print(ui::import::report(&imports, into, ui::width()));
    Ok(if imports.iter().all(|import| import.lab.is_ok()) { Exit::Pass } else { Exit::Fail })
}
