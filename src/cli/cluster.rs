//! `podlab cluster up|status|down`

use super::{App, Exit};
use crate::addon::{self, Addon};
use crate::engine::{Link, take_down};
use crate::error::{Error, Result};
use crate::lab::Need;
use crate::provider::{self, ClusterSpec, Status};
use crate::ui::{self, Line};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Create the cluster, or start it again if it has stopped
    Up {
        /// Give it this many nodes: 1 or 2. That rebuilds a kind or minikube cluster of another size
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=2))]
        nodes: Option<u8>,
        /// Add this now. A lab that needs it adds it by itself
        #[arg(long = "with", value_name = "ADDON", value_delimiter = ',')]
        addons: Vec<Addon>,
    },

    /// Say whether it runs, and which add-ons it has. Exits 1 if it does not
    Status,
    /// Delete it, with every lab on it. Your work, progress and downloads are kept
    Down,
}

pub async fn run(app: &App, command: &Command) -> Result<Exit> {
    let target = app.target().await?;
    let provider = provider::open(&target, &app.home.settings);
    let running =
        || Ok::<_, Error>(if provider.nodes()? == Some(2) { "running, with 2 nodes" } else { "running" }.to_owned());
    let (state, exit) = match command {
        Command::Up { nodes, addons } => {
            if nodes.is_some() && !provider.abilities().disposable {
                return Err(Error::input(format!("podlab did not make the cluster of {target}, so cannot resize it"))
                    .hint("leave out --nodes"));
            }
            let spec = ClusterSpec { nodes: nodes.map(usize::from), addons: addons.clone() };
            let survey = app.survey(&app.bring_up_with(&target, spec, &app.progress).await?).await?;
            if let Some(addon) = addons.iter().find(|addon| survey.lack(&[Need::from(**addon)]).is_some()) {
                let next = if provider.abilities().disposable {
                    "mend the cause above, and try again"
                } else {
                    "install it yourself"
                };
                return Err(
                    Error::environment(format!("the {target} cluster runs without the add-on {addon}")).hint(next)
                );
            }
            (running()?, Exit::Pass)
        }
        Command::Status => match provider.status().await? {
            Status::Running => (running()?, Exit::Pass),
            Status::Absent => ("absent; `podlab cluster up` creates it".to_owned(), Exit::Fail),
            Status::Down(why) => (format!("down ({why})"), Exit::Fail),
        },
        Command::Down => {
            app.prepare_to_lose(&target).await?;
            take_down(&app.home, &target, &app.progress).await?;
            ("gone".to_owned(), Exit::Pass)
        }
    };
    ui::print([Line::plain(format!("The {target} cluster is {state}."))]);
    if matches!((command, exit), (Command::Status, Exit::Pass)) {
        let present = addon::present(&Addon::ALL, &Link::existing(&app.home, &target).await?.cluster).await?;
        let describe =
            |addon: Addon| format!("  {:15} {}", addon.name(), if present.contains(&addon) { "on" } else { "off" });
        ui::print(["Add-ons:".to_owned()].into_iter().chain(Addon::ALL.map(describe)).map(Line::plain));
    }
    Ok(exit)
}
