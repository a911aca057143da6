//! The cases of a lab. Each gets a fresh setup.

use crate::lab::Lab;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case {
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
}

impl Case {
    pub fn all_of(lab: &Lab) -> Vec<Self> {
        let of_steps = lab.steps.iter().enumerate().flat_map(|(step, definition)| {
            let solutions = (1..definition.solutions.len()).map(move |number| Self::Solution { step, number });
            solutions.chain((0..definition.cheats.len()).map(move |number| Self::Cheat { step, number }))
        });
        [Self::Walkthrough].into_iter().chain(of_steps).collect()
    }

    pub fn first_step(self) -> usize {
        match self {
            Self::Walkthrough => 0,
            Self::Solution { step, .. } | Self::Cheat { step, .. } => step,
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
        }
    }

    /// Every command that the case runs.
    pub fn commands(self, lab: &Lab) -> String {
        let replayed = if self == Self::Walkthrough { &lab.steps[..] } else { &lab.steps[..self.first_step()] };
        let own = match self {
            Self::Walkthrough => None,
            Self::Solution { step, number } => Some(&lab.steps[step].solutions[number].run),
            Self::Cheat { step, number } => Some(&lab.steps[step].cheats[number].run),
        };
        let setup = lab.setup.iter().filter_map(|action| action.run.as_ref());
        let setup = setup.chain(lab.steps.iter().filter_map(|step| step.before.as_ref()));
        crate::text::joined(
            setup.chain(replayed.iter().filter_map(|step| Some(&step.solutions.first()?.run))).chain(own),
            "\n",
        )
    }
}
