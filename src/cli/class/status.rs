//! `podlab class status`

use super::{App, Exit, enrolment};
use crate::class::{Bulletin, Topic};
use crate::error::Result;
use crate::ui::{self, Line, Tone, step};

pub fn lab_line(topic: &Topic, bulletin: &Bulletin) -> Line {
    let width = bulletin.labs.iter().map(|topic| topic.id.len()).max().unwrap_or(0);
    let mark = if bulletin.finished.contains(&topic.id) { Line::new(Tone::Good, "✓ ") } else { Line::plain("  ") };
    mark.and(Tone::Code, format!("{:width$}  ", topic.id))
        .and(Tone::Plain, &topic.title)
        .and(Tone::Unsure, if topic.is_open { "" } else { "  (locked)" })
}

pub async fn run(app: &App) -> Result<Exit> {
    let enrolment = enrolment(app)?;
    app.progress.awaiting("Asking the class's server");
    let delivered = enrolment.deliver().await;
    let heard = enrolment.hear("").await;
    let (bulletin, member) = (enrolment.bulletin()?, &enrolment.member);
    if let Some(farewell) = enrolment.part()? {
        ui::print([Line::plain(farewell)]);
        return Ok(Exit::Pass);
    }
    enrolment.unread()?;
    let mut lines = vec![
        Line::plain(format!("You are in the class at {}, as ", member.code.address))
            .and(Tone::Strong, &member.welcome.name),
    ];
    lines.extend(bulletin.labs.iter().map(|topic| lab_line(topic, &bulletin)));
    lines.extend(bulletin.messages.iter().map(|message| step::message(&message.text)));
    lines.extend(bulletin.place.map(|place| Line::plain(format!("You are number {place} in the help queue."))));
    lines.push(match enrolment.has_undelivered_results()? {
        true => Line::new(Tone::Unsure, "Some results are waiting to be sent. They are kept until the server is back."),
        false => Line::plain("The instructor has all your results."),
    });
    ui::print(lines.iter().flat_map(|line| line.wrap(ui::width(), 4)));
    heard.and(delivered).map(|()| Exit::Pass)
}
