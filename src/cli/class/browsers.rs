//! What a shared class needs before learners can join it with only a browser.

use std::path::PathBuf;

use super::App;
use crate::class::room::Sharing;
use crate::error::{Error, Result};
use crate::provider;
use crate::web::workspace::libraries;

pub const OWN_CERTIFICATE: &str = "A browser warns that the connection is not private, since podlab has signed its own \
    certificate. Learners choose Advanced and go on, which a managed laptop or an iPad may not allow. For no warning, \
    give --cert and --key with a certificate for the name in --advertise.";

pub struct ForBrowsers {
    pub shell_image: String,
    pub libraries: PathBuf,
}

async fn fetch(app: &App, sharing: &Sharing) -> Result<ForBrowsers> {
    let (settings, progress) = (&app.home.settings, &app.progress);
    let shell_image = match &sharing.shell_image {
        Some(named) => named.clone(),
        None => provider::shell_image_for(&sharing.target, settings, progress)
            .await
            .map_err(|error| error.hint("name an image with bash and kubectl, with --shell-image"))?,
    };
    Ok(ForBrowsers { shell_image, libraries: libraries::get(&settings.paths, progress).await? })
}

/// Without it the class still goes on, for learners who have podlab.
pub async fn prepare(app: &App, sharing: &Sharing) -> Option<ForBrowsers> {
    let tell =
        |error: Error| app.progress.note(format!("Learners cannot join with only a browser: {}", error.in_one_line()));
    fetch(app, sharing).await.map_err(tell).ok()
}
