//! The lab commands, for a learner who is in a class.

use super::membership::{require_no_drill, sharing};
use super::news::{BRIEFLY, catch_up, tell_news};
use super::{guide, remote, remote_guide};
use crate::class::learner::Enrolment;
use crate::cli::app::Global;
use crate::cli::start::Choice;
use crate::cli::{App, Command, Exit, answer, check, exam, reset, run, start, stop};
use crate::engine::Attempt;
use crate::error::{Error, Result};
use crate::ui::{self, markdown};

fn choice_of(command: Option<&Command>) -> Option<&Choice> {
    match command {
        Some(Command::Run(choice) | Command::Start(start::Args { choice, .. })) => Some(choice),
        _ => None,
    }
}

fn refuse_own_choices(choice: &Choice) -> Result<()> {
    if choice.seed.is_some() || choice.step.is_some() {
        return Err(Error::input(format!(
            "in a class, {} has the seed that you were given, and is done in order",
            choice.lab
        ))
        .hint("leave out --seed and --step"));
    }
    Ok(())
}

/// `None` when the command has nothing to do with a class, and is to run as it always does.
pub async fn attend(global: &Global, command: Option<&Command>) -> Result<Option<Exit>> {
    use Command::{Answer, Check, Hint, Reset, Run, Solution, Start, Stop};
    if !matches!(command, None | Some(Run(_) | Start(_) | Check(_) | Answer(_) | Hint | Solution | Reset | Stop(_))) {
        return Ok(None);
    }
    let mut app = App::open(global.clone())?;
    let Some(enrolment) = Enrolment::find(&app.home)? else { return Ok(None) };
    if enrolment.is_shared() && matches!(command, None | Some(Run(_) | Start(_))) {
        require_no_drill(&app)?;
    }
    if enrolment.is_shared() && sharing(&app)?.is_none() || exam::running(&app)?.is_some() {
        return Ok(None);
    }
    let _ = catch_up(&enrolment).await;
    let (bulletin, choice) = (enrolment.bulletin()?, choice_of(command));
    if let Some(farewell) = enrolment.part()? {
        if enrolment.is_shared() {
            return Err(Error::input(farewell)
                .hint("from now on, `podlab` takes you through the course on a cluster of your own"));
        }
        app.progress.note(format!("{farewell} podlab goes on by itself."));
        return Ok(None);
    }
    if enrolment.is_shared() {
        choice.map(refuse_own_choices).transpose()?;
        return match command {
            None | Some(Run(_)) => remote_guide::run(&app, &enrolment, choice.map(|choice| choice.lab.as_str())).await,
            Some(command) => app.until_interrupted(remote::run(&app, &enrolment, command)).await,
        }
        .map(Some);
    }
    let running = class_attempt(&enrolment)?;
    let lab = choice.map(|choice| &choice.lab).or(running.as_ref().map(|attempt| &attempt.record.lab));
    if command.is_some() && lab.is_none_or(|lab| bulletin.topic(lab).is_none()) {
        return Ok(None);
    }
    choice.map(refuse_own_choices).transpose()?;
    if let Some(lab) = lab.filter(|_| !matches!(command, None | Some(Stop(_)))) {
        bulletin.require_open(lab)?;
    }
    app.global.labs = enrolment.labs_folder()?;
    let result = match command {
        None | Some(Run(_)) => {
            let named = choice.map(|choice| choice.lab.as_str());
            run::tidying_after(&app, async |touched| guide::run(&app, &enrolment, named, touched).await).await
        }
        Some(command) => app.until_interrupted(in_pieces(&app, &enrolment, command, running)).await,
    };
    report_back(&app, &enrolment).await.and(result).map(Some)
}

/// The lab that is running, if it was begun for the class.
fn class_attempt(enrolment: &Enrolment) -> Result<Option<Attempt>> {
    Ok(Attempt::running(&enrolment.home)?.filter(|attempt| enrolment.member.scope.holds(&attempt.record)))
}

async fn in_pieces(app: &App, enrolment: &Enrolment, command: &Command, running: Option<Attempt>) -> Result<Exit> {
    let show = |text: String| {
        ui::print(markdown::render(&text, ui::width()));
        Ok(Exit::Pass)
    };
    match command {
        Command::Start(start::Args { choice, no_wait }) => {
            guide::find_lab(&app.catalog()?, &enrolment.bulletin()?, &choice.lab)?;
            // With no seed, `start` resumes what is running.
            let is_running = running.is_some_and(|it| it.record.lab == choice.lab && !it.record.is_finished);
            let choice = Choice {
                lab: choice.lab.clone(),
                step: None,
                seed: (!is_running).then_some(enrolment.member.scope.seed),
            };
            start::run(app, &start::Args { choice, no_wait: *no_wait }).await
        }
        Command::Check(args) => check::run(app, args).await,
        Command::Answer(args) => answer::run(app, args).await,
        Command::Stop(args) => stop::run(app, args).await,
        Command::Hint => show(enrolment.bulletin()?.hint(&Attempt::current(&app.home)?)?),
        Command::Solution => show(enrolment.bulletin()?.solution(&Attempt::current(&app.home)?)?),
        _ => reset::run(app).await,
    }
}

async fn report_back(app: &App, enrolment: &Enrolment) -> Result<()> {
    if !enrolment.still_stands()? {
        return Ok(());
    }
    enrolment.gather()?;
    let _ = tokio::time::timeout(BRIEFLY, enrolment.deliver()).await;
    if enrolment.has_undelivered_results()? {
        app.progress.note("The class is out of reach. Your results are kept: your next command, or `podlab class status`, sends them.");
    }
    let bulletin = enrolment.bulletin()?;
    let handout = class_attempt(enrolment)?.map(|attempt| bulletin.handout(&attempt)).transpose()?;
    tell_news(app, enrolment, &handout.unwrap_or_default())
}
