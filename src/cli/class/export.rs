//! `podlab class export`

use super::{App, Exit};
use crate::class::room;
use crate::class::taught::no_class;
use crate::error::{Error, Result};
use crate::report::gradebook::{BYTE_ORDER_MARK, Gradebook};
use crate::text::joined;
use crate::ui;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Json,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// CSV has a row for each learner, and JSON adds each step
    #[arg(long, default_value = "csv")]
    format: Format,
    /// Begin the CSV with a byte order mark, which Excel needs for names that are not ASCII
    #[arg(long)]
    excel: bool,
    /// The last class that began on this day (UTC), such as 2026-03-14, in place of the latest
    #[arg(long, value_name = "DATE")]
    class: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<Exit> {
    let classes = room::classes(&app.home.settings.paths.home);
    let names = || classes.iter().map(|folder| folder.file_name().unwrap_or_default().to_string_lossy());
    let wanted = args.class.as_deref().unwrap_or_default();
    let (folder, _) =
        classes.iter().zip(names()).rfind(|(_, name)| name.starts_with(wanted)).ok_or_else(|| match &classes[..] {
            [] => no_class(),
            _ => Error::input(format!("no class began on `{wanted}`"))
                .hint(format!("there are {}", joined(names(), ", "))),
        })?;
    let book = Gradebook::of(&room::read(folder)?.ok_or_else(no_class)?);
    match args.format {
        Format::Json => ui::json(&book)?,
        Format::Csv => ui::raw(&format!("{}{}", if args.excel { BYTE_ORDER_MARK } else { "" }, book.csv()?.trim_end())),
    }
    Ok(Exit::Pass)
}
