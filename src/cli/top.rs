//! `podlab top`

use std::time::Duration;

use super::{App, Exit};
use crate::engine::Meter;
use crate::error::Result;
use crate::ui;

const REFRESH: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Whose pods to show. By default: the lab's namespace
    #[arg(short, long)]
    namespace: Option<String>,
    /// Show the pods of every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Draw it again every 2 s, until Ctrl-C
    #[arg(short, long)]
    watch: bool,
    /// Print the figures as one JSON object, or with --watch as one after another
    #[arg(long)]
    json: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let (link, namespace) = app.connect(args.namespace.as_deref()).await?;
    let namespace = (!args.all_namespaces).then_some(namespace.as_str());
    let mut meter = Meter::default();
    app.progress.awaiting("Measuring");
    loop {
        let usage = app.usage(&link, namespace, &mut meter).await?;
        match (args.json, args.watch) {
            (true, _) => ui::json(&usage)?,
            (false, true) => ui::redraw(ui::top::usage(&usage, ui::width())),
            (false, false) => ui::print(ui::top::usage(&usage, ui::width())),
        }
        if !args.watch || ui::has_no_reader() {
            return Ok(Exit::Pass);
        }
        tokio::time::sleep(REFRESH).await;
    }
}
