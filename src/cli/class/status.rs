//! `podlab class status`

use crate::class::learner::Enrolment;
use crate::cli::{App, Exit};
use crate::error::{Error, Result};
use crate::ui::{self, Line, Tone, step};

pub fn enrolment(app: &App) -> Result<Enrolment> {
    let none = || Error::input("you are in no class").hint("`podlab class join CODE --name NAME` joins one");
    Enrolment::find(&app.home)?.ok_or_else(none)
}

pub async fn run(app: &App) -> Result<Exit> {
    let enrolment = enrolment(app)?;
    app.progress.awaiting("Asking the class's server");
    let delivered = enrolment.deliver().await;
    let heard = enrolment.hear("").await;
    let bulletin = enrolment.bulletin()?;
    let member = &enrolment.member;
    if let Some(farewell) = enrolment.part()? {
        ui::print([Line::plain(farewell)]);
        return Ok(Exit::Pass);
    }
    bulletin.messages.last().map_or(Ok(()), |last| enrolment.dismiss(last.number))?;
    let mut lines = vec![
        Line::plain(format!("You are in the class at {}, as ", member.code.address))
            .and(Tone::Strong, &member.welcome.name),
    ];
    lines.extend(bulletin.labs.iter().map(|class_lab| ui::labs::class_line(class_lab, &bulletin)));
    lines.extend(bulletin.messages.iter().map(|message| step::message(&message.text)));
    lines.extend(bulletin.place.map(|place| Line::plain(format!("You are number {place} in the help queue."))));
    lines.push(match enrolment.has_undelivered_results()? {
        true => Line::new(Tone::Unsure, "Some results are waiting to be sent. They are kept until the server is back, and `podlab class report` writes them to a file."),
        false => Line::plain("The instructor has all your results."),
    });
    ui::print(lines.iter().flat_map(|line| line.wrap(ui::width(), 4)));
    heard.and(delivered).map(|()| Exit::Pass)
}
