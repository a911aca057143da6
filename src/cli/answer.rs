//! `podlab answer`

use super::{App, Exit};
use crate::engine::Attempt;
use crate::error::Result;
use crate::ui::{self, Line, Tone};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Your answer, or the letter of a choice
    #[arg(required = true, allow_negative_numbers = true)]
    pub text: Vec<String>,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let attempt = Attempt::current_and_ready(&app.home)?;
    let (question, is_right) = attempt.answer(&args.text.join(" ")).await?;
    ui::print(ui::step::answered(question.explain.as_deref(), is_right, ui::width()));
    if !is_right {
        return Ok(Exit::Fail);
    }
    let next = attempt.open_question()?.map_or("`podlab check`".to_owned(), |(_, question)| question.says());
    ui::print(Line::new(Tone::Faint, format!("Next: {next}")).wrap(ui::width(), 2));
    Ok(Exit::Pass)
}
