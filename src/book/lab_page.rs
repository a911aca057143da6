//! A lab as a page, with whatever would give it away folded.

use super::html::{command, escape, illustrated, untrusted};
use crate::catalog::Listed;
use crate::check::{Check, letter};
use crate::error::Result;
use crate::lab::{Role, Step};
use crate::text::counted;

const SEED: u32 = 0;

pub fn write(listed: &Listed) -> Result<String> {
    let rendered = listed.rendered_example(SEED)?;
    let lab = rendered.lab()?;
    let mut blocks = vec![
        format!("# {}", escape(&lab.title)),
        format!("About {}. To set it up and be graded as you go:", counted(lab.minutes as usize, "minute")),
        command(&format!("podlab run {}", listed.id()), true),
        "> This page shows one example. Names and numbers vary with the seed and with your cluster, so take them from \
         your terminal."
            .to_owned(),
    ];
    for (index, step) in lab.steps.iter().enumerate() {
        blocks.push(match lab.steps.len() {
            1 => "## The task".to_owned(),
            count => format!("## Step {} of {count}", index + 1),
        });
        blocks.push(illustrated(&step.text, &rendered.pictures));
        blocks.extend(graded(step));
        blocks.extend(help(step));
    }
    blocks.push("## Afterwards".to_owned());
    blocks.push(folded("What happened, and why", &illustrated(&lab.debrief, &rendered.pictures)));
    blocks.extend(lab.docs.iter().map(|url| untrusted(&format!("Read more: <{url}>"))));
    Ok(blocks.join("\n\n"))
}

fn folded(summary: &str, html: &str) -> String {
    format!("<details><summary>{}</summary>{html}</details>", escape(summary))
}

/// Outcomes are left out, because they often answer the step's question.
fn graded(step: &Step) -> Vec<String> {
    let goals = step.graded().filter(|(role, _)| matches!(role, Role::Task | Role::Guard));
    let goals: String = goals.map(|(_, check)| format!("<li>{}</li>", untrusted(&check.says()))).collect();
    let goals =
        (!goals.is_empty()).then(|| format!(r#"<div class="graded"><b>It passes when</b><ul>{goals}</ul></div>"#));
    goals.into_iter().chain(step.checks.iter().filter(|check| check.is_question()).map(question)).collect()
}

fn question(check: &Check) -> String {
    let choices = check.choices.iter().enumerate();
    let choices: String = choices.map(|(at, choice)| format!("  \n{}) {}", letter(at), choice.written)).collect();
    let answer = check.written_answers().into_iter().next().unwrap_or_else(|| "It comes from your cluster.".to_owned());
    format!(
        r#"<div class="graded"><b>Question</b>{}{}</div>"#,
        untrusted(&format!("{}\n{choices}", check.ask.as_deref().unwrap_or_default())),
        folded("Answer", &untrusted(&format!("{answer}\n\n{}", check.explain.as_deref().unwrap_or_default()))),
    )
}

fn help(step: &Step) -> Vec<String> {
    let hints = step.hints.iter().enumerate();
    let hints = hints.map(|(index, hint)| folded(&format!("Hint {}", index + 1), &untrusted(&hint.0.text)));
    let solutions = step.solutions.iter().enumerate().map(|(index, solution)| {
        let name = solution.0.name.as_deref().map(untrusted).unwrap_or_default();
        folded(&format!("Solution {}", index + 1), &(name + &command(&solution.0.run, true)))
    });
    hints.chain(solutions).collect()
}
