//! `podlab doctor`

use super::{App, Exit};
use crate::check::Verdict;
use crate::error::Result;
use crate::provider::{self, Requirement, Status};
use crate::ui::{self, Line, Tone};

pub async fn run(app: &App) -> Result<Exit> {
    let target = app.target().await?;
    let paths = &app.home.settings.paths;
    let provider = provider::open(&target, &app.home.settings);
    let mut requirements = provider.requirements().await;
    requirements.push(provider::kubectl_requirement(&target, &app.home.settings).await);
    let mut lines = vec![Line::new(Tone::Strong, format!("Provider: {target}"))];
    lines.extend(requirements.iter().flat_map(describe));
    let is_ready = !requirements.iter().any(Requirement::is_blocking);
    let status = if is_ready { Some(provider.status().await) } else { None };
    lines.extend(status.iter().flatten().map(|status| {
        Line::plain(match status {
            Status::Running => "Cluster: running".to_owned(),
            Status::Absent => "Cluster: none yet; the first lab starts it".to_owned(),
            Status::Down(why) => format!("Cluster: down ({why})"),
        })
    }));
    lines.push(Line::plain(format!("State: {}", paths.home.display())));
    lines.push(Line::plain(format!("Downloads: {}", paths.cache.display())));
    ui::print(lines);
    status.transpose()?;
    Ok(if is_ready { Exit::Pass } else { Exit::Fail })
}

fn describe(requirement: &Requirement) -> Vec<Line> {
    let (mark, state, hints) = match &requirement.state {
        Ok(found) => (ui::step::mark(Verdict::Pass), found, &[][..]),
        Err(error) if requirement.is_blocking() => (ui::step::mark(Verdict::Fail), &error.cause, &error.hints[..]),
        Err(error) => (Line::new(Tone::Unsure, "! "), &error.cause, &error.hints[..]),
    };
    let hints = hints.iter().map(|hint| Line::new(Tone::Code, "    hint: ").and(Tone::Plain, hint));
    [mark.and(Tone::Plain, format!("{}: {state}", requirement.name))].into_iter().chain(hints).collect()
}
