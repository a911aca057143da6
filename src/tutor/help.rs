//! Hints and solutions as Markdown, as far as an instructor allows them.

use crate::class::{Bulletin, Withheld};
use crate::engine::{Attempt, Hinted, RightAnswer, Solution};
use crate::error::{Error, Result};
use crate::store::Help;
use crate::text::{joined, shell_word};

pub fn give(attempt: &Attempt, kind: Help, bulletin: Option<&Bulletin>) -> Result<String> {
    let not_yet = |what: &str| {
        Error::input(format!("the instructor has not released {what} for this step"))
            .hint("`podlab class hand` asks for help")
    };
    let record = &attempt.record;
    match (kind, bulletin) {
        (Help::Hint, Some(bulletin)) if bulletin.withheld == Withheld::HintsAndSolutions => {
            Some(handout(attempt, bulletin)?).filter(|text| !text.is_empty()).ok_or_else(|| not_yet("a hint"))
        }
        (Help::Hint, _) => Ok(attempt.hint()?.map_or_else(|| "This step has no hints.".to_owned(), hint)),
        (Help::Solution, Some(bulletin))
            if bulletin.withheld != Withheld::Nothing && !bulletin.released(&record.lab, &record.step).solution =>
        {
            Err(not_yet("the solution"))
        }
        (Help::Solution, _) => {
            let text = solution(&attempt.solution()?);
            attempt.note_solution_seen().map(|()| text)
        }
    }
}

/// What has been released for the attempt's step, which from now on counts as help taken. Empty if nothing has.
pub fn handout(attempt: &Attempt, bulletin: &Bulletin) -> Result<String> {
    if attempt.record.is_finished {
        return Ok(String::new());
    }
    let released = bulletin.released(&attempt.record.lab, &attempt.record.step);
    let hints = (1..).zip(&attempt.step().hints).take(released.hints);
    let mut parts: Vec<String> =
        hints.map(|(number, hint)| format!("**Hint {number}, from your instructor.** {}", hint.text)).collect();
    (0..parts.len()).try_for_each(|index| attempt.note_hint_seen(index))?;
    if released.solution {
        attempt.note_solution_seen()?;
        parts.push(format!("**Your instructor has released the solution.**\n\n{}", solution(&attempt.solution()?)));
    }
    // The newest first, since a small screen shows only the top.
    Ok(joined(parts.iter().rev(), "\n\n"))
}

/// All that the learner has been given for the attempt's step, by any podlab.
pub fn given(attempt: &Attempt) -> Result<Vec<String>> {
    let saw_solution = attempt.home.store.step_record(attempt.record.id, &attempt.record.step)?.saw_solution;
    let seen = saw_solution.then(|| attempt.solution()).transpose()?;
    Ok(attempt.hints_seen()?.into_iter().map(hint).chain(seen.iter().map(solution)).collect())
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
