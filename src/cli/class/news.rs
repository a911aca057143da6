//! A command's short exchange with the class, and what it passes on to the learner.

use std::time::Duration;

use crate::class::learner::Enrolment;
use crate::cli::App;
use crate::error::{Error, Result};
use crate::ui::{self, markdown, step};

/// How long a command waits for a server that may be away, when it can do without.
pub const BRIEFLY: Duration = Duration::from_secs(2);

/// Sends what is waiting, and hears what is new.
pub async fn catch_up(enrolment: &Enrolment) -> Result<()> {
    let exchange = async {
        let (delivered, heard) = tokio::join!(enrolment.deliver(), enrolment.hear(""));
        heard.and(delivered)
    };
    tokio::time::timeout(BRIEFLY, exchange)
        .await
        .unwrap_or_else(|_| Err(Error::environment("the class does not answer")))
}

/// On standard error, since the command's own result may be JSON.
pub fn tell_news(app: &App, enrolment: &Enrolment, handout: &str) -> Result<()> {
    let mut lines: Vec<_> = enrolment.unread()?.iter().map(|message| step::message(&message.text)).collect();
    if enrolment.is_new_handout(handout)? {
        lines.extend(markdown::render(handout, ui::width()));
    }
    lines.iter().for_each(|line| app.progress.note(line.paint(false)));
    Ok(())
}
