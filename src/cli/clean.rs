//! `podlab clean`

use futures::future::join_all;

use super::{App, Exit, class, cluster};
use crate::engine::{ClusterObject, Kubectl, Link, RemovalWait, Strays, clean_up, remove_unrecorded_clusters};
use crate::error::{Error, Result};
use crate::exam::Exam;
use crate::paths::remove_dir;
use crate::provider::{self, Target};
use crate::store::Purpose;
use crate::text::{counted, joined};
use crate::ui::{self, Line};
use crate::{book, catalog};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Also delete podlab's own clusters and its downloads. Progress, exam reports and grade books are kept
    #[arg(long)]
    all: bool,
    /// Remove the cluster-wide objects that an exam left outside its tasks, without asking
    #[arg(long)]
    strays: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let unrecorded = remove_unrecorded_clusters(&app.home, &app.progress).await?;
    let removed = format!("Removed {} that had not finished starting.", counted(unrecorded, "control-plane cluster"));
    ui::print((unrecorded > 0).then(|| Line::plain(removed)));
    if !args.all {
        let mut found_any = unrecorded > 0 || !app.home.store.sites()?.is_empty();
        let mut exit = remove_labs(app).await?;
        for target in Target::OWN {
            match offer_to_remove_strays(app, &target, args.strays).await {
                Ok(found) => found_any |= found,
                Err(error) => {
                    found_any = true;
                    report(&format!("what an exam left on the {target} cluster"), Err(error), &mut exit);
                }
            }
        }
        ui::print((!found_any).then(|| Line::plain("Nothing to clean.")));
        return Ok(exit);
    }
    require_idle(app)?;
    let clusters = remove_clusters(app).await;
    let exit = remove_labs(app).await?;
    // What is left is needed to try again.
    if clusters? != Exit::Pass || exit != Exit::Pass {
        return Ok(Exit::Unknown);
    }
    remove_files(app).await?;
    ui::print([Line::plain("Removed podlab's downloads. Your progress is kept.")]);
    Ok(Exit::Pass)
}

/// Returns whether there were any.
async fn offer_to_remove_strays(app: &App, target: &Target, is_agreed: bool) -> Result<bool> {
    if !Strays::are_recorded(&app.home, target)? {
        return Ok(false);
    }
    let link = Link::existing(&app.home, target).await?;
    let strays = Strays::remaining(&app.home, &link).await?;
    if strays.objects.is_empty() {
        return Ok(false);
    }
    let all = joined(strays.objects.iter().map(ClusterObject::reference), ", ");
    let found = format!("An exam left these on the {target} cluster: {all}.");
    let outcome = if is_agreed || ui::confirm(&format!("{found} Remove them?")).await == Some(true) {
        strays.remove(&app.home, &link).await?;
        format!("Removed {all}.")
    } else {
        format!("{found} `podlab clean --strays` removes them.")
    };
    ui::print(Line::plain(outcome).wrap(ui::width(), 0));
    Ok(true)
}

fn require_idle(app: &App) -> Result<()> {
    if Exam::open(&app.home)?.is_some() {
        return Err(Error::input("an exam is under way").hint("`podlab exam finish` or `podlab exam abandon` ends it"));
    }
    if class::is_on_a_cluster(app)? {
        return Err(Error::input("a class is using a shared cluster").hint("`podlab class end` ends it"));
    }
    for (site, _) in app.home.store.sites()? {
        if app.home.is_in_use(&site)? {
            return Err(
                Error::input(format!("another podlab is using {}", site.namespace)).hint("let it end, or stop it")
            );
        }
    }
    Ok(())
}

/// One failure does not keep the rest from being removed.
fn report(what: &str, result: Result<()>, exit: &mut Exit) {
    match result {
        Ok(()) => ui::print([Line::plain(format!("Removed {what}."))]),
        Err(error) => {
            *exit = Exit::from(&error);
            ui::show_error(&error.within(what));
        }
    }
}

async fn remove_clusters(app: &App) -> Result<Exit> {
    let mut exit = Exit::Pass;
    for target in Target::OWN {
        // A record that cannot be read may have a cluster behind it.
        if !matches!(provider::open(&target, &app.home.settings).nodes(), Ok(None)) {
            report(&format!("the {target} cluster"), cluster::take_down(app, &target).await, &mut exit);
        }
    }
    Ok(exit)
}

async fn remove_labs(app: &App) -> Result<Exit> {
    let (home, mut idle, mut exit) = (&app.home, Vec::new(), Exit::Pass);
    let (exam, sites) = (Exam::open(home)?, home.store.sites()?);
    if exam.is_some() {
        ui::print([Line::plain("Left the exam alone: `podlab exam finish` or `podlab exam abandon` ends it.")]);
    }
    for (site, _) in sites.iter().filter(|(_, purpose)| exam.is_none() || *purpose != Purpose::Exam) {
        if home.is_in_use(site)? {
            ui::print([Line::plain(format!("Left {} alone: another podlab is using it.", site.namespace))]);
        } else {
            idle.push(site);
        }
    }
    let removals = join_all(idle.iter().map(|site| clean_up(home, site, RemovalWait::UntilGone, &app.progress))).await;
    idle.iter().zip(removals).for_each(|(site, result)| report(&site.namespace, result, &mut exit));
    remove_dir(&home.settings.paths.home.join("failures")).map(|()| exit)
}

/// Only what is certainly podlab's, since PODLAB_HOME and PODLAB_CACHE may hold other things too.
async fn remove_files(app: &App) -> Result<()> {
    let paths = &app.home.settings.paths;
    provider::clear_cache(paths, &app.progress).await?;
    let own = [catalog::index_shelf(&paths.cache), book::shelf(&paths.cache), Kubectl::cache(paths)];
    own.iter().try_for_each(|folder| remove_dir(folder))
}
