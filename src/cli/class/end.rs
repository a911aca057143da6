//! `podlab class end`

use std::path::Path;

use super::{App, Exit, latest_class, lock_path, no_class, try_lock};
use crate::class::learner::Client;
use crate::class::room::{self, Class, Order};
use crate::class::shared;
use crate::error::{Error, Result};
use crate::paths::Lock;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let (_, state) = latest_class(app)?.ok_or_else(no_class)?;
    let class = state.class;
    if !class.has_ended
        && !args.yes
        && ui::confirm("End the class? It takes no more results after that.").await == Some(false)
    {
        return Err(Error::interrupted());
    }
    let _lock = match (try_lock(app)?, &class.listening.nearby) {
        (Some(lock), _) => lock,
        (None, nearby) => {
            if let Some(nearby) = nearby.as_ref().filter(|_| !class.has_ended) {
                let () = Client::new(nearby, &class.instructor_key)?.post("orders", &Order::End).await?;
            }
            Lock::take(&lock_path(app), || app.progress.awaiting("Waiting for the server to finish")).await?
        }
    };
    let (folder, state) = latest_class(app)?.ok_or_else(no_class)?;
    finish(app, &folder, state.class).await?;
    say_ended();
    Ok(Exit::Pass)
}

/// Does whatever is left to do of ending the class.
pub async fn finish(app: &App, folder: &Path, mut class: Class) -> Result<()> {
    class.has_ended = true;
    room::save(folder, &class).await?;
    if class.shared.as_ref().is_some_and(|sharing| !sharing.is_cleared) {
        let cleared = shared::clear_away(&app.home, folder, &class, &app.progress).await;
        cleared.map_err(|error| error.within("the class has ended, and is still on its cluster"))?;
        class.shared.iter_mut().for_each(|sharing| sharing.is_cleared = true);
        room::save(folder, &class).await?;
    }
    Ok(())
}

pub fn say_ended() {
    ui::print([Line::plain("The class has ended. `podlab class export` prints its grade book.")]);
}
