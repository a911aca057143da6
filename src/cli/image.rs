//! `podlab image add|list`

use super::{App, Exit};
use crate::diagnose::ImageSupply;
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
            let supply = provider.image_supply();
            let pulled = supply.as_ref().map(|_| store.pulled().chosen()).unwrap_or_default();
            let row = |origin, image: &Image| (image.short_name().to_owned(), format!("{origin}, {}", size(image)));
            let mut stored: Vec<_> = store.chosen().iter().map(|image| row("added", image)).collect();
            stored.extend(pulled.iter().map(|image| row("pulled", image)));
            let ImageSupply { mut at_hand, under_way, .. } = supply.unwrap_or_default();
            at_hand.retain(|name| stored.iter().all(|(known, _)| known != name));
            let built_in = at_hand.into_iter().map(|name| (name, "built in".to_owned()));
            let rows: Vec<_> = built_in.chain(stored).chain(under_way).collect();
            let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
            ui::print(rows.iter().map(|(name, origin)| Line::plain(format!("{name:width$}  {origin}"))));
            ui::print(rows.is_empty().then(|| Line::plain("No image has been added. `podlab image add` adds one.")));
        }
    }
    Ok(Exit::Pass)
}
