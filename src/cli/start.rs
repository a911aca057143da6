//! `podlab start`

use super::{App, Exit};
use crate::engine::{Attempt, Link, Plan, RemovalWait, clean_up, sweep};
use crate::error::Result;
use crate::lab::Need;
use crate::progress::Progress;
use crate::provider::Target;
use crate::store::{Phase, Purpose, Site};
use crate::ui::{self, Line, Tone};

#[derive(Debug, clap::Args)]
pub struct Choice {
    /// The lab's id, from `podlab list`
    #[arg(add = super::completions::labs())]
    pub lab: String,
    /// Begin at this step. The earlier ones are replayed, and earn nothing
    #[arg(long, value_name = "ID")]
    pub step: Option<String>,
    /// Draw the lab's names and numbers from this seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub choice: Choice,
    /// Return as soon as the objects exist, without waiting for the outcome
    #[arg(long)]
    pub no_wait: bool,
}

pub async fn run(app: &App, Args { choice, no_wait }: &Args) -> Result<Exit> {
    let lab = app.catalog()?.find(&choice.lab)?;
    let plan = Plan::chosen(&lab, choice.seed, choice.step.clone())?;
    app.require_trust(&lab).await?;
    let (attempt, link) = set_up(app, &plan, &app.target().await?, true, &app.progress).await?;
    if !no_wait {
        attempt.open_step(&link, &app.progress).await?;
    }
    introduce(&attempt)
}

/// Gives the learner the lab of `plan`, in place of any other. With `reuse`, a site that its attempt still has is kept.
pub async fn set_up(
    app: &App,
    plan: &Plan<'_>,
    target: &Target,
    reuse: bool,
    progress: &Progress,
) -> Result<(Attempt, Link)> {
    let (home, before) = (&app.home, app.home.current_site()?);
    let _turn = home.lock_setup(progress).await?;
    let running = Attempt::running(home)?.filter(|attempt| attempt.record.purpose == Purpose::Learner);
    // Another podlab has set it up while this one waited, so it is as new.
    let is_fresh = running.as_ref().is_some_and(|attempt| Some(&attempt.site) != before.as_ref());
    let resumed = running.as_ref().filter(|it| plan.continuing.is_none() && plan.is_met_by(it, is_fresh));
    let resumed = resumed.and_then(|attempt| {
        // One that must be built again cannot go on at a step that its lab no longer has.
        Some(Plan::continuing(plan.lab, &attempt.record))
            .filter(|plan| attempt.site.phase == Phase::Ready || plan.validate().is_ok())
    });
    let plan = resumed.as_ref().unwrap_or(plan);
    let running = running.filter(|attempt| Some(attempt.record.id) == plan.continuing);

    let needs_two_nodes = plan.lab.file.header.needs.contains(&Need::TwoNodes);
    let may_grow = needs_two_nodes && app.can_resize_freely(target)?;
    let link = app.bring_up_with(target, may_grow.then_some(2), progress).await?;
    if let Some(Attempt { site, .. }) = &running
        && (reuse || is_fresh)
        && (site.phase, &site.cluster) == (Phase::Ready, &link.identity)
        && link
            .cluster
            .find(&format!("/api/v1/namespaces/{}", site.namespace))
            .await?
            .is_some_and(|ns| !ns.is_terminating())
    {
        progress.note(format!("Resuming {}, which is still set up.", plan.lab.id()));
        return Ok((Attempt::load(home, site.clone())?, link));
    }
    let (mut survey, mut placeholder) = (app.survey(&link).await?, None);
    if needs_two_nodes && survey.has_node_out_of_service() {
        // That may be the last lab's doing, which its removal mends.
        placeholder = running.map(|attempt| attempt.placeholder(&link)).transpose()?;
        stop_others(app, &link, plan.continuing, placeholder.as_ref().map(|it| &it.site), progress).await?;
        sweep(home, &link, RemovalWait::UntilVacant, progress).await?;
        survey = app.survey(&link).await?;
    }
    // Before the last lab is stopped, so that a guided screen in another terminal always has a lab to follow.
    let mut attempt = Attempt::prepare(home, &link, &survey, plan)?;
    if let Some(folder) = plan.lab.entry.library.root() {
        home.store.set_setting(&folder_setting(attempt.record.id), &folder.to_string_lossy())?;
    }
    drop(placeholder);
    stop_others(app, &link, plan.continuing, Some(&attempt.site), progress).await?;
    // A lab that has the node to itself, or makes objects outside its namespace, must not meet the last one's remains.
    let wait_limit = if attempt.lab.runs_alone() { RemovalWait::UntilVacant } else { RemovalWait::None };
    sweep(home, &link, wait_limit, progress).await?;
    attempt.build(&link, progress).await?;
    Ok((attempt, link))
}

/// Begins the removal of the learner's labs, but for `spared`. That of the attempt `continuing` goes without a word.
pub async fn stop_others(
    app: &App,
    link: &Link,
    continuing: Option<i64>,
    spared: Option<&Site>,
    progress: &Progress,
) -> Result<()> {
    let (home, mut sites) = (&app.home, app.home.store.sites()?);
    sites
        .retain(|(site, purpose)| site.phase != Phase::Leaving && *purpose == Purpose::Learner && Some(site) != spared);
    for (site, _) in &sites {
        if Some(site.attempt) != continuing {
            progress.note(format!("Stopping {}. Its progress is kept.", home.store.attempt(site.attempt)?.lab));
        }
        home.store.set_phase(&site.id, Phase::Leaving)?;
        if site.target != link.target
            && let Err(error) = clean_up(home, site, RemovalWait::None, progress).await
        {
            progress.note(format!("It is left on {} until `podlab clean`: {error}", site.target));
        }
    }
    Ok(())
}

/// Where an attempt's lab came from, so that later commands need no `--labs`.
pub fn folder_setting(attempt: i64) -> String {
    format!("folder/{attempt}")
}

/// Shows the current step, and what to type next.
pub fn introduce(attempt: &Attempt) -> Result<Exit> {
    let width = ui::width();
    ui::print(ui::step::introduction(attempt, width));
    let seen = ui::step::outcome(&attempt.recorded()?, width);
    ui::print(seen.iter().cloned().chain(seen.first().map(|_| Line::default())));
    let answer = if attempt.open_question()?.is_some() { "`podlab answer TEXT`, then " } else { "" };
    let next =
        format!("Work with `podlab kubectl …` or `podlab shell`. Next: {answer}`podlab check`. Stuck? `podlab hint`.");
    ui::print(Line::new(Tone::Faint, next).wrap(width, 0));
    Ok(Exit::Pass)
}
