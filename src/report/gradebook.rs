//! A class's results: a row for each learner.

use serde::Serialize;

use crate::class::room::{Learner, Received, State};
use crate::class::{ClassLab, StepResult};
use crate::error::{Doing, Result};

/// Without it, Excel reads UTF-8 as a Western code page.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gradebook {
    format: u32,
    labs: Vec<Column>,
    learners: Vec<Row>,
}

#[derive(Debug, Serialize)]
struct Column {
    id: String,
    title: String,
    possible: u32,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    number: u32,
    name: String,
    seed: u32,
    /// `self-reported` or `server-graded`.
    source: &'static str,
    results_received: &'static str,
    #[serde(flatten)]
    total: Sum,
    labs: Vec<Cell>,
}

#[derive(Debug, Serialize)]
struct Cell {
    id: String,
    finished: bool,
    #[serde(flatten)]
    total: Sum,
    /// Empty for a lab that was never begun.
    steps: Vec<StepResult>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Sum {
    earned: u64,
    possible: u32,
    seconds: u64,
    hints: u64,
    solutions: u64,
    wrong_answers: u64,
}

impl Sum {
    fn of<'a>(steps: impl Iterator<Item = &'a StepResult> + Clone, possible: u32) -> Self {
        let sum = |figure: fn(&StepResult) -> u32| steps.clone().map(|step| u64::from(figure(step))).sum();
        Self {
            earned: sum(|step| step.earned.unwrap_or(0)),
            possible,
            seconds: sum(|step| step.seconds),
            hints: sum(|step| step.hints),
            solutions: sum(|step| step.saw_solution.into()),
            wrong_answers: sum(|step| step.wrong_answers),
        }
    }
}

/// A spreadsheet runs a cell that begins like a formula, however it is quoted.
fn as_text(cell: &str) -> String {
    let is_formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠']);
    // Where the list separator is a semicolon, what follows one is a cell of its own.
    let parts = cell.split_once(';').map(|(first, rest)| format!("{first};{}", as_text(rest)));
    format!("{}{}", if is_formula { "'" } else { "" }, parts.as_deref().unwrap_or(cell))
}

impl Gradebook {
    /// Learners who were removed are left out.
    pub fn of(state: &State) -> Self {
        let labs = state.graded_labs();
        let row = |learner: &Learner| {
            let cell = |class_lab: &ClassLab| {
                let steps = learner.steps_of(class_lab);
                Cell {
                    id: class_lab.id.clone(),
                    finished: learner.has_finished(state.class.lab(&class_lab.id).unwrap_or(class_lab)),
                    total: Sum::of(steps.iter(), class_lab.possible()),
                    steps,
                }
            };
            let cells: Vec<Cell> = labs.iter().map(cell).collect();
            Row {
                number: learner.number,
                name: learner.name.clone(),
                seed: learner.seed,
                source: if state.class.shared.is_some() { "server-graded" } else { "self-reported" },
                results_received: match state.received_from(learner) {
                    Received::All => "all",
                    Received::Unconfirmed => "unconfirmed",
                    Received::Late => "late",
                },
                total: Sum::of(cells.iter().flat_map(|cell| &cell.steps), labs.iter().map(ClassLab::possible).sum()),
                labs: cells,
            }
        };
        let column = |class_lab: &ClassLab| Column {
            id: class_lab.id.clone(),
            title: class_lab.title.clone(),
            possible: class_lab.possible(),
        };
        Self { format: 1, labs: labs.iter().map(column).collect(), learners: state.present().map(row).collect() }
    }

    /// After the totals comes a column of points for each lab, empty where the lab was never begun.
    pub fn csv(&self) -> Result<String> {
        const ACTIVITY: &str = "write the grade book";
        let mut sheet = csv::Writer::from_writer(Vec::new());
        let totals =
            "number,name,source,seed,earned,possible,labs_finished,seconds,hints,solutions,wrong_answers".split(',');
        let labs = self.labs.iter().map(|lab| lab.id.as_str());
        sheet.write_record(totals.chain(labs).chain(["results_received"])).doing(ACTIVITY)?;
        for Row { number, name, seed, source, results_received, total, labs } in &self.learners {
            let Sum { earned, possible, seconds, hints, solutions, wrong_answers } = total;
            let finished = labs.iter().filter(|lab| lab.finished).count();
            let totals: [&dyn ToString; 11] = [
                number,
                &as_text(name),
                source,
                seed,
                earned,
                possible,
                &finished,
                seconds,
                hints,
                solutions,
                wrong_answers,
            ];
            let points =
                labs.iter().map(|lab| if lab.steps.is_empty() { String::new() } else { lab.total.earned.to_string() });
            let cells = totals.iter().map(|cell| cell.to_string()).chain(points);
            sheet.write_record(cells.chain([results_received.to_string()])).doing(ACTIVITY)?;
        }
        String::from_utf8(sheet.into_inner().doing(ACTIVITY)?).doing(ACTIVITY)
    }
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn a_cell_that_could_be_a_formula_is_marked_as_text() {
        let cells = ["=1+1", "+1", "-1", "@SUM(A1)", "a;=1+1", "Anne-Marie", "李雷"];
        assert_eq!(cells.map(as_text), ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "a;'=1+1", "Anne-Marie", "李雷"]);
    }
}
