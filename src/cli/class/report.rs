//! `podlab class report`

use super::{App, Exit, enrolment};
use crate::error::Result;
use crate::ui::{self, Line, Tone};

pub fn run(app: &App) -> Result<Exit> {
    let file = enrolment(app)?.write_report()?;
    ui::print([Line::plain("Send your instructor this file:  ").and(Tone::Code, file.display().to_string())]);
    Ok(Exit::Pass)
}
