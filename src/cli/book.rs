//! `podlab book`

use std::path::PathBuf;

use super::{App, Exit};
use crate::book::{Pages, Server};
use crate::error::Result;
use crate::ui::{self, Line, Tone};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The port to serve on, to this machine only. 0 takes a free one
    #[arg(long, default_value_t = 8137, value_name = "N")]
    port: u16,
    /// Write the pages to this folder and exit. It must be new, empty or an earlier copy of the book
    #[arg(long, value_name = "DIR", conflicts_with = "port")]
    out: Option<PathBuf>,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let labs = app.catalog()?.course()?;
    let render = || Pages::render(&labs, &app.home.settings.paths.cache);
    if let Some(out) = &args.out {
        render()?.export(out)?;
        ui::print([Line::plain("The book starts at ").and(Tone::Code, out.join("index.html").to_string_lossy())]);
        return Ok(Exit::Pass);
    }
    let server = Server::bind(args.port).await?;
    let pages = render()?;
    ui::print([Line::plain("The book is at ").and(Tone::Code, server.url()?)]);
    app.progress.note("Press Ctrl-C to stop serving it.");
    server.serve(&pages).await.map(|()| Exit::Pass)
}
