//! `podlab clean`

use futures::future::join_all;

use super::{App, Exit};
use crate::engine::{Patience, clean_up};
use crate::error::Result;
use crate::exam::Exam;
use crate::paths::remove_dir;
use crate::store::Purpose;
use crate::ui::{self, Line};

pub async fn run(app: &App) -> Result<Exit> {
    let (home, mut idle) = (&app.home, Vec::new());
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
    let mut exit = Exit::Pass;
    for (site, result) in idle
        .iter()
        .zip(join_all(idle.iter().map(|site| clean_up(home, site, Patience::UntilGone, &app.progress))).await)
    {
        match result {
            Ok(()) => ui::print([Line::plain(format!("Removed {}.", site.namespace))]),
            Err(error) => {
                exit = Exit::from(&error);
                ui::show_error(&error.within(&site.namespace));
            }
        }
    }
    remove_dir(&home.settings.paths.home.join("failures"))?;
    if sites.is_empty() {
        ui::print([Line::plain("Nothing to clean.")]);
    }
    Ok(exit)
}
