//! `podlab why`

use super::{App, Exit};
use crate::error::Result;
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A pod, or an object such as deploy/web, svc/web, pvc/data or node/node1. By default: the whole namespace
    pod: Option<String>,
    /// By default: the lab's namespace
    #[arg(short, long)]
    namespace: Option<String>,
    /// Print the explanations as one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let (link, namespace) = app.connect(args.namespace.as_deref()).await?;
    app.progress.awaiting("Gathering evidence");
    let diagnosis = link.diagnose(&namespace, args.pod.as_deref()).await?;
    if args.json {
        ui::json(&diagnosis)?;
    } else {
        ui::print(ui::why::diagnosis(&diagnosis, ui::width()));
    }
    Ok(Exit::Pass)
}
