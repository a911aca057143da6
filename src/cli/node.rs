//! `podlab node`

use std::io::IsTerminal;

use super::kubectl::{become_program, place};
use super::{App, Exit, exam};
use crate::engine::Link;
use crate::error::{Error, Result};
use crate::object::Object;
use crate::text::{joined, shell_word, shorten};
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The node, as `kubectl get nodes` names it
    name: String,
    /// Run this, in place of a shell. Its input and exit code pass through
    #[arg(last = true)]
    command: Vec<String>,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let time_left = exam::running(app)?.and_then(|exam| exam.time_left());
    let link = Link::existing(&app.home, &place(app).await?.0).await?;
    let nodes = link.cluster.list("/api/v1/nodes").await?;
    if nodes.iter().all(|node| node.name() != args.name) {
        return Err(Error::input(format!("there is no node `{}`", shorten(&args.name, 70)))
            .hint(format!("this cluster has {}", joined(nodes.iter().map(Object::name), " and "))));
    }
    let words = joined(args.command.iter().map(|word| shell_word(word)), " ");
    // On the node, so that it holds with no podlab alive.
    let limit = time_left.map(|left| format!("timeout --foreground -s KILL {} ", left.as_secs().max(1)));
    let script = format!("exec {}{}", limit.unwrap_or_default(), if words.is_empty() { "bash -l" } else { &words });
    let on_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let mut shell = link.provider.node_shell(&args.name, &script, on_terminal, &app.progress).await?;
    ui::stop_spinner();
    become_program(&mut shell)
}
