//! The cases of a lab. Each gets a fresh setup.

use super::sieve::Suspect;
use crate::lab::{Lab, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case<'a> {
    /// Every step in turn: untouched, then with its answers and its first solution.
    Walkthrough,
    Solution {
        step: usize,
        number: usize,
    },
    Cheat {
        step: usize,
        number: usize,
    },
    /// The first solution, or else a cheat, with the lab left and set up again before it is graded once more.
    Restored {
        step: usize,
        cheat: Option<usize>,
    },
    /// The first solution, and then the mutant's commands.
    Mutant(&'a Suspect),
}

impl Case<'_> {
    pub fn all_of(lab: &Lab) -> Vec<Self> {
        let of_steps = lab.steps.iter().enumerate().flat_map(|(step, definition)| {
            let solutions = (1..definition.solutions.len()).map(move |number| Self::Solution { step, number });
            solutions.chain((0..definition.cheats.len()).map(move |number| Self::Cheat { step, number }))
        });
        [Self::Walkthrough].into_iter().chain(of_steps).collect()
    }

    /// For each hands-on step, its first solution and the one of its cheats that `seed` picks.
    pub fn restored_of(lab: &Lab, seed: u32) -> Vec<Self> {
        let hands_on = lab.steps.iter().enumerate().filter(|(_, step)| step.is_hands_on());
        let of_step = |(step, definition): (usize, &Step)| {
            let cheat = (seed as usize).checked_rem(definition.cheats.len());
            [None].into_iter().chain(cheat.map(Some)).map(move |cheat| Self::Restored { step, cheat })
        };
        hands_on.flat_map(of_step).collect()
    }

    pub fn first_step(self) -> usize {
        match self {
            Self::Walkthrough => 0,
            Self::Solution { step, .. } | Self::Cheat { step, .. } | Self::Restored { step, .. } => step,
            Self::Mutant(suspect) => suspect.step,
        }
    }

    pub fn name(self, lab: &Lab) -> String {
        let step = &lab.steps[self.first_step()];
        match self {
            Self::Walkthrough => "walkthrough: untouched, then solution 1".to_owned(),
            Self::Solution { number, .. } => {
                let name = step.solutions[number].name.as_ref().map(|name| format!(", {name}")).unwrap_or_default();
                format!("{}: solution {}{name}", step.id, number + 1)
            }
            Self::Cheat { number, .. } => format!("{}: cheat {}, {}", step.id, number + 1, step.cheats[number].name),
            Self::Restored { cheat: None, .. } => format!("{}: solution 1, restored", step.id),
            Self::Restored { cheat: Some(number), .. } => format!("{}: cheat {}, restored", step.id, number + 1),
            Self::Mutant(suspect) => format!("{}: mutant, {}", step.id, suspect.name),
        }
    }

    /// Every command that the case runs.
    pub fn commands(self, lab: &Lab) -> String {
        let replayed = if self == Self::Walkthrough { &lab.steps[..] } else { &lab.steps[..self.first_step()] };
        let own = match self {
            Self::Walkthrough => None,
            Self::Solution { step, number } => Some(&lab.steps[step].solutions[number].run),
            Self::Cheat { step, number } | Self::Restored { step, cheat: Some(number) } => {
                Some(&lab.steps[step].cheats[number].run)
            }
            Self::Restored { step, cheat: None } | Self::Mutant(&Suspect { step, .. }) => {
                lab.steps[step].solutions.first().map(|solution| &solution.run)
            }
        };
        let setup = lab.setup.iter().filter_map(|action| action.run.as_ref());
        let setup = setup.chain(lab.steps.iter().filter_map(|step| step.before.as_ref()));
        crate::text::joined(
            setup.chain(replayed.iter().filter_map(|step| Some(&step.solutions.first()?.run))).chain(own),
            "\n",
        )
    }
}
