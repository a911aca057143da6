//! Which keys of a check may stand together.

use super::definition::{Check, Quorum};
use super::kinds::{Needs, refuse_if};
use crate::paths::stays_below;

const ONCE_RULE: &str = "`once` belongs on an item of `all`, beside one that always counts";

impl Check {
    /// Finds what the types cannot: keys that make no sense together.
    pub fn validate(&self) -> Result<(), String> {
        refuse_if(!self.once.is_empty(), ONCE_RULE)?;
        self.validate_within(Needs::Nothing)
    }

    fn validate_within(&self, inherited: Needs) -> Result<(), String> {
        let tests = self.tests();
        let selected = match (&self.pods, &self.object) {
            (Some(_), Some(_)) => return Err("a check takes `pods` or `object`, not both".to_owned()),
            (Some(_), None) => Needs::Pods,
            (None, Some(_)) => Needs::Objects,
            (None, None) if self.manifest.is_some() => Needs::Nothing,
            (None, None) => inherited,
        };
        self.validate_question(!tests.is_empty() || self.selector().is_some() || self.holds.is_some())?;
        let tests_nothing = tests.is_empty() && !self.is_question();
        refuse_if(tests_nothing, "this check tests nothing; add a key such as `ready`, `fields` or `ask`")?;
        let cause = "`match: any` judges objects one by one, so it cannot count them or follow their routes";
        refuse_if(self.quorum == Quorum::Any && self.is_about_the_whole_set(), cause)?;
        let watches_a_trial = self.holds.is_some() && self.starts_something();
        refuse_if(watches_a_trial, "a `trial` is run once, so it cannot be watched with `holds`")?;
        let key = if self.needs() == Needs::Pods { "`pods`" } else { "`pods` or `object`" };
        refuse_if(self.needs() > selected, &format!("this check needs {key} to say what it is about"))?;
        for test in tests {
            test.validate()?;
            test.comparisons().iter().try_for_each(|comparison| comparison.validate())?;
        }
        refuse_if(self.negates_a_lag(), "`lag` belongs beside `not`, and not inside it")?;
        let cause = "within a check, `onlyWith` belongs on an item of `all`, beside one that has none";
        refuse_if(!self.stands_without_addons(), cause)?;
        refuse_if(!self.stands_without_once(), ONCE_RULE)?;
        let cause = "a `manifest` is in the lab's folder, so it has a relative path, with no `.` or `..`";
        refuse_if(self.manifest.as_ref().is_some_and(|path| !stays_below(path)), cause)?;
        refuse_if(self.negates_a_manifest(), "`manifest` belongs beside `not`, and not inside it")?;
        for nested in self.nested() {
            if nested.is_question() || nested.holds.is_some() || nested.points.is_some() || nested.conceal {
                return Err("`ask`, `holds`, `points` and `conceal` belong on the outermost check".to_owned());
            }
            nested.validate_within(selected)?;
        }
        Ok(())
    }
}
