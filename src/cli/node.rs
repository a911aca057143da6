//! `podlab node`

use std::io::IsTerminal;
use std::path::Path;
use std::time::SystemTime;

use super::kubectl::become_program;
use super::{App, Exit};
use crate::engine::{ExamSite, Link};
use crate::error::{Doing, Error, Result};
use crate::provider::NodeFile;
use crate::text::{joined, shell_word, shorten};
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The node, as `kubectl get nodes` names it
    name: String,
    /// Open this file of the node in your own editor ($VISUAL or $EDITOR), and write it back
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    edit: Option<String>,
    /// Run this, in place of a shell. Its input and exit code pass through
    #[arg(last = true)]
    command: Vec<String>,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let time_left = app.running_exam()?.and_then(|exam| exam.time_left());
    let link = Link::existing(&app.home, &app.place().await?.0).await?;
    let nodes = link.node_names().await?;
    if !nodes.contains(&args.name) {
        return Err(Error::input(format!("there is no node `{}`", shorten(&args.name, 70)))
            .hint(format!("this cluster has {}", joined(nodes, " and "))));
    }
    if link.abilities.wreckable {
        link.require_living_nodes()?;
    }
    if let Some(path) = &args.edit {
        let file = NodeFile { provider: &*link.provider, node: &args.name, path };
        return edit(app, &file, time_left.map(|left| SystemTime::now() + left)).await;
    }
    let words = joined(args.command.iter().map(|word| shell_word(word)), " ");
    let limit = time_left.map(ExamSite::timer).unwrap_or_default();
    let script = if words.is_empty() {
        let advice =
            format!("This node has no editor. Outside it, `podlab node {} --edit FILE` uses yours.", args.name);
        format!("command -v vi >/dev/null || echo {} >&2; exec {limit}bash -l", shell_word(&advice))
    } else {
        format!("exec {limit}{words}")
    };
    let on_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let mut shell = link.provider.node_shell(&args.name, &script, on_terminal, &app.progress).await?;
    become_program(&mut shell)
}

async fn edit(app: &App, file: &NodeFile<'_>, deadline: Option<SystemTime>) -> Result<Exit> {
    let before = file.read(&app.progress).await?;
    let mut folder = tempfile::TempDir::with_prefix("podlab-edit-").doing("make a folder for the file")?;
    // Editors choose their syntax by the name.
    let copy = folder.path().join(Path::new(file.path).file_name().unwrap_or_default());
    std::fs::write(&copy, &before).doing(format!("write {}", copy.display()))?;
    // From here on the copy may hold the user's work, so it goes only once the node has it.
    folder.disable_cleanup(true);
    let outcome = async {
        run_editor(&copy).await?;
        if std::fs::read(&copy).doing(format!("read {}", copy.display()))? == before {
            return Ok("Changed nothing in");
        }
        if deadline.is_some_and(|deadline| SystemTime::now() >= deadline) {
            return Err(Error::input("the exam's time is up, so the node's file stays as it was"));
        }
        file.write(&copy, &app.progress).await.map(|()| "Wrote")
    };
    let outcome = outcome.await.map_err(|error| error.hint(format!("your copy is kept as {}", copy.display())))?;
    folder.disable_cleanup(false);
    ui::print([ui::Line::plain(format!("{outcome} {} on {}.", file.path, file.node))]);
    Ok(Exit::Pass)
}

async fn run_editor(file: &Path) -> Result<()> {
    let mut named = ["VISUAL", "EDITOR"].into_iter().filter_map(|variable| std::env::var(variable).ok());
    let editor = named.find(|editor| !editor.trim().is_empty()).unwrap_or_else(|| "vi".to_owned());
    ui::stop_spinner();
    // The variable may hold options, as in `code --wait`.
    let mut shell = tokio::process::Command::new("/bin/sh");
    let status = shell.args(["-c", &format!("{editor} \"$0\"")]).arg(file).status().await.doing("run your editor")?;
    if status.success() {
        return Ok(());
    }
    Err(Error::environment(format!(
        "`{editor}` exited {}, so the node's file stays as it was",
        crate::process::exit_code(status)
    ))
    .hint("set EDITOR to an editor that you have"))
}
