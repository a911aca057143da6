//! Questions: whether what the learner typed is the right answer.

use super::answer_source::AnswerType;
use super::definition::Check;
use super::finding::Judged;
use super::world::Scene;
use crate::quantity::Quantity;

fn loosely(text: &str) -> String {
    let bare = text.trim().trim_matches(['"', '\'', '`']).trim_end_matches('.');
    bare.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "").to_lowercase()
}

pub fn letter(index: usize) -> char {
    ('a'..='z').nth(index).unwrap_or('?')
}

impl Check {
    pub fn is_question(&self) -> bool {
        self.ask.is_some()
    }

    /// The right answers that the lab file itself gives.
    pub fn written_answers(&self) -> Vec<String> {
        self.answer.iter().chain(&self.also_accept).map(|answer| answer.written.clone()).collect()
    }

    /// The right answers that the cluster shows now. None, for a question that does not ask it.
    pub fn live_answers(&self, scene: &Scene) -> Judged<Vec<String>> {
        self.answer_from.as_ref().map_or(Ok(Vec::new()), |source| source.find(scene))
    }

    pub fn has_live_answer(&self) -> bool {
        self.answer_from.is_some()
    }

    /// The place among the choices of the one that says this.
    pub fn choice_of(&self, text: &str) -> Option<usize> {
        self.choices.iter().position(|choice| self.same(&choice.written, text))
    }

    /// What `typed` stands for. `Err` says why it is not an answer to this question at all.
    pub fn understand(&self, typed: &str) -> Result<String, String> {
        let typed = typed.trim();
        if !self.choices.is_empty() {
            let is_letter = |index: &usize| loosely(typed).trim_end_matches(')') == letter(*index).to_string();
            let by_letter = || (0..self.choices.len()).find(is_letter);
            let chosen = self.choice_of(typed).or_else(by_letter).map(|index| self.choices[index].written.clone());
            return chosen.ok_or_else(|| format!("answer with a letter from a to {}", letter(self.choices.len() - 1)));
        }
        match self.answer_type {
            _ if typed.is_empty() => Err("the answer is empty".to_owned()),
            Some(AnswerType::Number) if !typed.ends_with(|c: char| c.is_ascii_digit()) => {
                Err("answer with a number".to_owned())
            }
            Some(AnswerType::Number | AnswerType::Quantity) => amount(typed).map(|_| typed.to_owned()),
            _ => Ok(typed.to_owned()),
        }
    }

    pub fn same(&self, right: &str, given: &str) -> bool {
        match (amount(right), amount(given)) {
            (Ok(right), Ok(given)) if self.answer_type != Some(AnswerType::Text) => {
                given.is_within(self.within.as_ref().map_or(Quantity::ZERO, |share| share.value), right)
            }
            _ => loosely(right) == loosely(given),
        }
    }

    pub(super) fn validate_question(&self, looks_at_objects: bool) -> Result<(), String> {
        let answered = self.answer.is_some() || self.answer_from.is_some();
        let problem = match &self.answer_from {
            _ if !self.is_question() && (answered || !self.choices.is_empty()) => "a question needs `ask`",
            _ if !self.is_question() => return Ok(()),
            _ if looks_at_objects => "a question cannot test objects too; make that a check of its own",
            _ if !answered => "a question needs `answer` or `answerFrom`",
            _ if self.choices.len() == 1 || self.choices.len() > 26 => "`choices` needs 2 to 26 entries",
            Some(from) if from.pods.is_some() == from.object.is_some() => "`answerFrom` needs `pods` or `object`",
            Some(from) if from.field.is_some() == from.measured.is_some() => "`answerFrom` needs `field` or `measured`",
            _ => {
                return self.written_answers().iter().try_for_each(|answer| match self.understand(answer) {
                    Ok(understood) if self.same(answer, &understood) => Ok(()),
                    _ => Err(format!("the answer `{answer}` does not fit the question's `type` or `choices`")),
                });
            }
        };
        Err(problem.to_owned())
    }
}

/// People put a space before a unit.
fn amount(text: &str) -> Result<Quantity, String> {
    let (number, unit) =
        text.trim().rsplit_once(' ').filter(|(_, unit)| !unit.contains(char::is_numeric)).unwrap_or((text, ""));
    Quantity::parse_amount(&format!("{number}{unit}"))
}
