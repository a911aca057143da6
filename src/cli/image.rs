//! `podlab image add|list`

use super::{App, Exit};
use crate::error::Result;
use crate::image::{self, Image, ImageStore};
use crate::provider;
use crate::ui::{self, Line};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Pull an image on this machine, or read it from a `docker save` file, and give it to every node
    Add {
        #[arg(value_name = "REFERENCE|ARCHIVE")]
        source: String,
    },
    /// Show the images that podlab's clusters have
    List,
}

fn size(image: &Image) -> String {
    format!("{} MiB", image.bytes.div_ceil(1 << 20))
}

pub async fn run(app: &App, command: &Command) -> Result<Exit> {
    let store = ImageStore::added(&app.home.settings.paths);
    let provider = provider::open(&app.target().await?, &app.home.settings);
    match command {
        Command::Add { source } => {
            let added = image::add(&store, source, &app.progress).await?;
            provider::hand_over_images(&*provider, &added, &app.progress).await?;
            ui::print(
                added.iter().map(|image| Line::plain(format!("Added {} ({}).", image.short_name(), size(image)))),
            );
        }
        Command::List => {
            let added = store.chosen();
            let mut built_in = provider.only_images().unwrap_or_default();
            built_in.retain(|name| added.iter().all(|image| image.short_name() != name));
            let added = added.iter().map(|image| (image.short_name().to_owned(), format!("added, {}", size(image))));
            let rows: Vec<_> = built_in.into_iter().map(|name| (name, "built in".to_owned())).chain(added).collect();
            let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
            ui::print(rows.iter().map(|(name, origin)| Line::plain(format!("{name:width$}  {origin}"))));
            ui::print(rows.is_empty().then(|| Line::plain("No image has been added. `podlab image add` adds one.")));
        }
    }
    Ok(Exit::Pass)
}
