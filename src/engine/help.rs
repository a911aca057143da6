//! What a learner asks of a step: to take an answer, to give a hint, to show the solution.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::grading::FAILING_NOTE;
use super::{Attempt, Link};
use crate::check::{Check, State, letter};
use crate::error::{Error, Result};
use crate::lab;
use crate::progress::Progress;
use crate::remedy::Remedy;
use crate::store::{Answer, Help};

/// The note of the answers that the cluster showed, by the position of the question.
const ANSWERS_NOTE: &str = "answers";
const LONGEST_ANSWER: usize = 1000;
const LOOKING_LIMIT: Duration = Duration::from_secs(40);

#[derive(Debug, Clone)]
pub struct Hinted {
    pub text: String,
    /// The hint's number, counting from 1.
    pub number: usize,
    pub of: usize,
}

/// How a step can be done.
#[derive(Debug, Clone)]
pub struct Solution {
    /// One for each question. `None` where the cluster has not shown the answer yet.
    pub answers: Vec<Option<RightAnswer>>,
    pub scripts: Vec<lab::Solution>,
}

#[derive(Debug, Clone)]
pub struct RightAnswer {
    pub text: String,
    /// Its letter, if it is one of the question's choices.
    pub letter: Option<char>,
}

impl Attempt {
    /// The first question of the step that has no right answer yet, with its position.
    pub fn open_question(&self) -> Result<Option<(usize, &Check)>> {
        let answers = self.home.store.answers(self.record.id, &self.record.step)?;
        let is_settled = |position: usize| answers.iter().any(|answer| answer.position == position && answer.is_right);
        Ok(self
            .step()
            .checks
            .iter()
            .enumerate()
            .find(|(position, check)| check.is_question() && !is_settled(*position)))
    }

    /// What the lab file says, and what the cluster showed when the step began.
    fn known_answers(&self, position: usize, question: &Check) -> Result<Vec<String>> {
        let mut recorded: BTreeMap<usize, Vec<String>> = self.note(&self.of_step(ANSWERS_NOTE))?.unwrap_or_default();
        Ok([question.written_answers(), recorded.remove(&position).unwrap_or_default()].concat())
    }

    /// The answers that the cluster shows now, which may be none.
    async fn live_answers(&self, link: &Link, question: &Check) -> Result<Vec<String>> {
        let mut grader = self.grader(link, [])?;
        let began = Instant::now();
        loop {
            match grader.next(|scene| question.live_answers(scene)).await? {
                Err(finding) if finding.state >= State::Unknown && began.elapsed() < LOOKING_LIMIT => {}
                found => return Ok(found.unwrap_or_default()),
            }
        }
    }

    pub(super) async fn record_live_answers(&self, link: &Link, progress: &Progress) -> Result<()> {
        let mut recorded = BTreeMap::new();
        for (position, question) in self.step().checks.iter().enumerate().filter(|(_, check)| check.has_live_answer()) {
            progress.awaiting("Reading the question's answer from the cluster");
            recorded.insert(position, self.live_answers(link, question).await?);
        }
        self.set_note(&self.of_step(ANSWERS_NOTE), &recorded)
    }

    /// Records an answer to the open question. It returns the question, and whether the answer was right.
    /// `link` is awaited only if the cluster has to be asked.
    pub async fn answer(&self, link: impl Future<Output = Result<Link>>, typed: &str) -> Result<(&Check, bool)> {
        let Some((position, question)) = self.open_question()? else { return self.answer_again(typed) };
        if typed.len() > LONGEST_ANSWER {
            return Err(Error::input(format!("an answer may have {LONGEST_ANSWER} bytes at most")));
        }
        let text = question.understand(typed).map_err(Error::input)?;
        let mut right = self.known_answers(position, question)?;
        if question.has_live_answer() && !right.iter().any(|right| question.same(right, &text)) {
            right.extend(self.live_answers(&link.await?, question).await?);
        }
        if right.is_empty() {
            return Err(Error::environment("the cluster does not show the answer, so yours cannot be judged")
                .remedy(Remedy::Reset));
        }
        let is_right = right.iter().any(|right| question.same(right, &text));
        self.home.store.record_answer(self.record.id, &self.record.step, &Answer { position, text, is_right })?;
        Ok((question, is_right))
    }

    /// A right answer that is given once more is right again, and changes nothing.
    fn answer_again(&self, typed: &str) -> Result<(&Check, bool)> {
        let answers = self.home.store.answers(self.record.id, &self.record.step)?;
        let repeated = answers.iter().filter(|answer| answer.is_right).find_map(|answer| {
            let question = self.step().checks.get(answer.position)?;
            question.same(&answer.text, &question.understand(typed).ok()?).then_some((question, true))
        });
        repeated.ok_or_else(|| {
            Error::input(format!("the step `{}` has no open question", self.record.step)).remedy(Remedy::Check)
        })
    }

    /// Answers the step's open questions as a learner who knows would, and returns the answers.
    pub async fn answer_rightly(&self, link: &Link, progress: &Progress) -> Result<Vec<String>> {
        let mut given = Vec::new();
        while let Some((position, question)) = self.open_question()? {
            if question.has_live_answer() && self.known_answers(position, question)?.is_empty() {
                self.record_live_answers(link, progress).await?;
            }
            let answer = self.known_answers(position, question)?.into_iter().next().unwrap_or_default();
            if answer.is_empty() || !self.answer(std::future::ready(Ok(link.clone())), &answer).await?.1 {
                return Err(Error::environment(format!("no right answer can be found to \"{}\"", question.says())));
            }
            given.push(answer);
        }
        Ok(given)
    }

    /// The next hint, or the last again when all have been shown.
    pub fn hint(&self) -> Result<Option<Hinted>> {
        let step = self.step();
        let store = &self.home.store;
        let shown = store.hints_shown(self.record.id, &step.id)?;
        let failing: Vec<usize> = self.note(&self.of_step(FAILING_NOTE))?.unwrap_or_default();
        let is_apt = |number: &usize| {
            step.hints[*number]
                .when
                .as_ref()
                .is_none_or(|name| step.position_of(name).is_some_and(|at| failing.contains(&at)))
        };
        let mut unseen = (0..step.hints.len()).filter(|number| !shown.contains(number));
        let Some(number) = unseen.clone().find(is_apt).or_else(|| unseen.next()).or(step.hints.len().checked_sub(1))
        else {
            return Ok(None);
        };
        self.note_hint_seen(number)?;
        let count = shown.len() + usize::from(!shown.contains(&number));
        Ok(Some(Hinted { text: step.hints[number].text.clone(), number: count, of: step.hints.len() }))
    }

    /// The hints that the learner has seen, in the order that they did.
    pub fn hints_seen(&self) -> Result<Vec<Hinted>> {
        let hints = &self.step().hints;
        let shown = self.home.store.hints_shown(self.record.id, &self.record.step)?;
        let hinted =
            |(number, index)| Some(Hinted { text: hints.get::<usize>(index)?.text.clone(), number, of: hints.len() });
        Ok((1..).zip(shown).filter_map(hinted).collect())
    }

    /// The step's solution. Only `note_solution_seen` records that the learner has seen it.
    pub fn solution(&self) -> Result<Solution> {
        let step = self.step();
        let mut answers = Vec::new();
        for (position, question) in step.checks.iter().enumerate().filter(|(_, check)| check.is_question()) {
            let right = self.known_answers(position, question)?.into_iter().next();
            answers.push(right.map(|text| RightAnswer { letter: question.choice_of(&text).map(letter), text }));
        }
        Ok(Solution { answers, scripts: step.solutions.iter().map(|it| it.0.clone()).collect() })
    }

    /// `index` is the hint's place in the step, counting from 0.
    pub fn note_hint_seen(&self, index: usize) -> Result<()> {
        self.home.store.record_help(self.record.id, &self.record.step, Help::Hint, index)
    }

    pub fn note_solution_seen(&self) -> Result<()> {
        self.home.store.record_help(self.record.id, &self.record.step, Help::Solution, 0)
    }
}
