//! What a learner can do now, for a front end to turn into its keys or buttons.

use serde::Serialize;

use super::command::{Activity, Command};
use super::view::{Ending, State, Status, View};
use crate::remedy::Remedy;

/// A kind of command that a front end may offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Answer,
    Hint,
    Why,
    Diff,
    Top,
    Solution,
    Reset,
    Labs,
    Next,
    Back,
    Flag,
    Finish,
    Hand,
    Dismiss,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Offer {
    pub label: String,
    pub command: Command,
    /// What to ask first, since the command cannot be taken back.
    pub question: Option<&'static str>,
}

impl Offer {
    fn new(label: &str, command: Command) -> Self {
        Self { label: label.to_owned(), command, question: None }
    }

    fn asking(self, question: &'static str) -> Self {
        Self { question: Some(question), ..self }
    }

    fn stop() -> Self {
        Self::new("Stop…", Command::Stop { wait: false })
            .asking("Stop this lab? Your work is saved, but for what you changed inside a container.")
    }

    /// A lab's text names an action by its command line, such as `podlab reset`. This gives that action.
    pub fn named_by(command_line: &str) -> Option<Self> {
        let words = shlex::split(command_line)?;
        let action = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["podlab", "answer", text] => {
                return Some(Self::new(&format!("Answer {text}"), Command::Answer(text.to_owned())));
            }
            ["podlab", "hint"] => Action::Hint,
            ["podlab", "solution"] => Action::Solution,
            ["podlab", "why"] => Action::Why,
            ["podlab", "diff"] => Action::Diff,
            ["podlab", "top"] => Action::Top,
            ["podlab", "reset"] => Action::Reset,
            ["podlab", "class", "hand"] => Action::Hand,
            _ => return None,
        };
        View::default().offer(action)
    }

    /// `None` for a remedy that only a command line can carry out.
    pub fn of_remedy(remedy: &Remedy) -> Option<Self> {
        match remedy {
            Remedy::Reset => View::default().offer(Action::Reset),
            Remedy::AskForHelp => View::default().offer(Action::Hand),
            Remedy::Stop => Some(Self::stop()),
            Remedy::Resume => Some(Self::new("Go on with the labs", Command::Begin(Activity::Labs(None)))),
            Remedy::ChooseLab | Remedy::ChooseClassLab => View::default().offer(Action::Labs),
            _ => None,
        }
    }
}

impl Ending {
    /// What is left to decide.
    pub fn offers(&self) -> Vec<Offer> {
        let marking = |label, accept| Offer::new(label, Command::Begin(Activity::Marking { accept }));
        match self {
            Self::Exam { is_open: true, .. } => {
                vec![marking("Judge the rest", false), marking("Close it as it stands", true)]
            }
            _ => Vec::new(),
        }
    }
}

impl View {
    pub fn allowed(&self) -> Vec<Action> {
        use Action::{Answer, Back, Diff, Dismiss, Finish, Flag, Hand, Hint, Labs, Next, Reset, Solution, Top, Why};
        let is_in_exam = self.exam.is_some();
        let is_in_lab = self.is_working() && !is_in_exam;
        let may_hand_in = is_in_lab && self.drill.is_some() && !matches!(self.status, Status::Busy(_));
        let rules: [(&[Action], bool); 7] = [
            (&[Top, Labs, Flag, Back, Next, Finish], is_in_exam),
            (&[Answer], is_in_lab && self.open_question().is_some()),
            (&[Hint, Why, Diff, Top, Solution, Reset], is_in_lab),
            (&[Labs], self.lab.is_some() && self.drill.is_none() && !is_in_exam),
            (&[Next], self.is_over() && !is_in_exam || may_hand_in),
            (&[Hand], self.class.is_some()),
            (&[Dismiss], self.class.as_ref().is_some_and(|class| !class.messages.is_empty())),
        ];
        rules.into_iter().filter(|(_, holds)| *holds).flat_map(|(actions, _)| actions).copied().collect()
    }

    pub fn allows(&self, action: Action) -> bool {
        self.allowed().contains(&action)
    }

    /// The command for an action. An answer has none, since the learner gives its text.
    pub fn offer(&self, action: Action) -> Option<Offer> {
        let is_flagged = self.exam.as_ref().and_then(|exam| exam.task()).is_some_and(|task| task.is_flagged);
        let is_hand_up = self.class.as_ref().is_some_and(|class| class.is_hand_up);
        Some(match action {
            Action::Answer => return None,
            Action::Hint => Offer::new("Hint", Command::Hint),
            Action::Why => Offer::new("Why", Command::Why),
            Action::Diff => Offer::new("Changes", Command::Diff),
            Action::Top => Offer::new("Usage", Command::Top),
            Action::Solution => {
                Offer::new("Solution", Command::Solution).asking("Show the solution? It is noted in your result.")
            }
            Action::Reset => {
                Offer::new("Reset", Command::Reset).asking("Set this step up afresh, and lose your changes?")
            }
            Action::Labs => Offer::new("All labs", Command::Labs),
            Action::Next if self.exam.is_some() => Offer::new("Next", Command::Next),
            Action::Next if self.is_over() => Offer::new("Go on", Command::Next),
            Action::Next => Offer::new("Hand in", Command::Next).asking("Go on, with the points that you have now?"),
            Action::Back => Offer::new("Back", Command::Back),
            Action::Flag => Offer::new(if is_flagged { "Unflag" } else { "Flag" }, Command::Flag(None)),
            Action::Finish => {
                Offer::new("Hand in…", Command::Finish { accept: false }).asking("Hand the exam in, and grade it?")
            }
            Action::Hand if is_hand_up => Offer::new("Leave the help queue", Command::Hand(String::new())),
            Action::Hand => Offer::new("Ask the instructor for help", Command::Hand(String::new())),
            Action::Dismiss => Offer::new("Dismiss", Command::Dismiss(self.class.as_ref()?.messages.last()?.number)),
        })
    }

    /// What to ask before another lab, a drill or an exam takes this lab's place.
    pub fn question_before_leaving(&self) -> Option<String> {
        super::leaving::question_about(&self.unsaved)
    }

    /// How to end the activity early, for a front end that stays open after it.
    pub fn way_out(&self) -> Option<Offer> {
        Some(match self.state {
            State::Idle | State::Over | State::Closing => return None,
            _ if self.exam.is_some() => {
                Offer::new("Abandon…", Command::Begin(Activity::Abandoning)).asking("End the exam with no score?")
            }
            _ if self.drill.is_some() => {
                Offer::new("End the drill…", Command::Leave).asking("End the drill? This task is not counted.")
            }
            _ if self.lab.is_some() => Offer::stop(),
            // A lab that has been locked is out of sight, and still holds the learner's work.
            _ if matches!(self.status, Status::Waiting(_)) => Offer::new("Stop waiting…", Command::Leave)
                .asking("Stop waiting? Your work is saved, but for what you changed inside a container."),
            _ => Offer::new("Cancel", Command::Leave),
        })
    }
}
