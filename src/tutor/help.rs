//! Hints and solutions as Markdown, as far as an instructor allows them.

use super::command::Receipt;
use super::view::Handout;
use crate::class::{HelpRules, Released, Withheld};
use crate::engine::{Attempt, Hinted, RightAnswer, Solution};
use crate::error::{Error, Result};
use crate::remedy::Remedy;
use crate::store::Help;
use crate::text::{joined, shell_word};

pub fn give(attempt: &Attempt, kind: Help, HelpRules { withheld, released }: HelpRules) -> Result<String> {
    let not_yet = |what: &str| {
        Err(Error::input(format!("the instructor has not released {what} for this step")).remedy(Remedy::AskForHelp))
    };
    match (kind, withheld) {
        (Help::Hint, Withheld::HintsAndSolutions) if released.hints == 0 => not_yet("a hint"),
        (Help::Hint, Withheld::HintsAndSolutions) => {
            note_seen(attempt, Released { solution: false, ..released })?;
            Ok(joined(released_hints(attempt, released).into_iter().rev().map(|(_, text)| text), "\n\n"))
        }
        (Help::Hint, _) => Ok(attempt.hint()?.map_or_else(|| "This step has no hints.".to_owned(), hint)),
        (Help::Solution, _) if withheld != Withheld::Nothing && !released.solution => not_yet("the solution"),
        (Help::Solution, _) => {
            let text = solution(&attempt.solution()?);
            attempt.note_solution_seen().map(|()| text)
        }
    }
}

/// The help that the learner has seen for the attempt's step, by any podlab, and what is released and still unseen.
pub fn so_far(attempt: &Attempt, HelpRules { released, .. }: HelpRules) -> Result<(Vec<String>, Option<Handout>)> {
    if attempt.record.is_finished {
        return Ok((Vec::new(), None));
    }
    let mut unseen = released_hints(attempt, released);
    let mut seen = Vec::new();
    for hinted in attempt.hints_seen()? {
        let as_released = unseen.extract_if(.., |(words, _)| *words == hinted.text).next();
        seen.push(as_released.map_or_else(|| hint(hinted), |(_, text)| text));
    }
    let mut texts: Vec<String> = unseen.into_iter().map(|(_, text)| text).collect();
    let saw_solution = attempt.home.store.step_record(attempt.record.id, &attempt.record.step)?.saw_solution;
    if saw_solution || released.solution {
        let preface = if released.solution { "**Your instructor has released the solution.**\n\n" } else { "" };
        let text = format!("{preface}{}", solution(&attempt.solution()?));
        if saw_solution { seen.push(text) } else { texts.push(text) }
    }
    let receipt = Receipt { attempt: attempt.record.id, step: attempt.record.step.clone(), released };
    Ok((seen, (!texts.is_empty()).then_some(Handout { texts, receipt })))
}

/// A receipt for an earlier step counts for nothing, and none counts for more than has been released.
pub fn take_receipt(attempt: &Attempt, receipt: &Receipt, HelpRules { released, .. }: HelpRules) -> Result<()> {
    if (receipt.attempt, &receipt.step) != (attempt.record.id, &attempt.record.step) {
        return Ok(());
    }
    let hints = released.hints.min(receipt.released.hints);
    note_seen(attempt, Released { hints, solution: released.solution && receipt.released.solution })
}

fn note_seen(attempt: &Attempt, seen: Released) -> Result<()> {
    (0..seen.hints).try_for_each(|index| attempt.note_hint_seen(index))?;
    if seen.solution { attempt.note_solution_seen() } else { Ok(()) }
}

/// Each released hint's own words, and its Markdown.
fn released_hints(attempt: &Attempt, released: Released) -> Vec<(&str, String)> {
    let hints = (1..).zip(&attempt.step().hints).take(released.hints);
    hints
        .map(|(number, hint)| (&*hint.text, format!("**Hint {number}, from your instructor.** {}", hint.text)))
        .collect()
}

fn hint(Hinted { text, number, of }: Hinted) -> String {
    format!("**Hint {number} of {of}.** {text}")
}

fn solution(solution: &Solution) -> String {
    let answers = solution.answers.iter().map(|answer| match answer {
        Some(RightAnswer { text, letter }) => {
            let typed = letter.map_or_else(|| shell_word(text), String::from);
            format!("**The answer**: {text}\n\n```sh\npodlab answer {typed}\n```\n\n")
        }
        None => "The answer comes from the cluster, which has not shown it yet.\n\n".to_owned(),
    });
    let scripts = solution.scripts.iter().enumerate().map(|(index, script)| {
        let name = script.name.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
        let label = if index == 0 { "One way" } else { "Another" };
        format!("**{label}**{name}\n\n~~~~sh\n{}\n~~~~\n\n", script.run.trim_end())
    });
    Some(answers.chain(scripts).collect::<String>())
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "This step has no solution yet. Its hints may hold one.".to_owned())
}
