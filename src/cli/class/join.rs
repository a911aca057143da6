//! `podlab class join`

use super::{App, Exit};
use crate::class::JoinCode;
use crate::class::learner::Enrolment;
use crate::error::Result;
use crate::text::counted;
use crate::ui::{self, Line, Tone};

const SHARED_FROM_A_LAPTOP: &str = "The instructor sees your name and, for the class's labs only: your step and your \
    time on it, what each failing check saw, your answers and points, the hints and solutions that you open, and your \
    requests for help. Nothing else leaves this machine: not your commands, files, other labs or kubeconfig.";
const SHARED_ON_A_CLUSTER: &str = "Your labs run on the instructor's cluster, and are graded there. The instructor \
    sees your name, your step and your time on it, what each failing check saw, your answers and points, the hints and \
    solutions that you open, your requests for help, and everything that you do on that cluster. Nothing else leaves \
    this machine.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// From the instructor. It begins with v1/
    code: String,
    /// What the instructor sees you as, in any script
    #[arg(long, allow_hyphen_values = true)]
    name: String,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let code: JoinCode = args.code.parse()?;
    app.progress.awaiting("Joining the class");
    let enrolment = Enrolment::change_class(&app.home, code, &args.name).await?;
    // The learner has joined by now, and the next command asks for the labs again.
    let class = match enrolment.hear("").await {
        Ok(heard) => format!("a class of {}", counted(heard.value.labs.len(), "lab")),
        Err(error) => {
            app.progress.note(format!("The class's labs are not known yet: {error}"));
            "the class".to_owned()
        }
    };
    let welcome = &enrolment.member.welcome;
    let lines = [
        Line::new(Tone::Good, "✓ ")
            .and(Tone::Plain, format!("You have joined {class}, as "))
            .and(Tone::Strong, &welcome.name),
        Line::default(),
        Line::plain(if welcome.is_shared { SHARED_ON_A_CLUSTER } else { SHARED_FROM_A_LAPTOP }),
        Line::default(),
        Line::plain("Run `podlab` to begin. `podlab class leave` stops the sharing."),
    ];
    ui::print(lines.iter().flat_map(|line| line.wrap(ui::width(), 0)));
    Ok(Exit::Pass)
}
