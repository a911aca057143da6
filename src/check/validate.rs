//! Which keys of a check may stand together.

use super::definition::{Check, Quorum};
use super::kinds::Needs;

impl Check {
    /// Finds what the types cannot: keys that make no sense together.
    pub fn validate(&self) -> Result<(), String> {
        self.validate_within(Needs::Nothing)
    }

    fn validate_within(&self, inherited: Needs) -> Result<(), String> {
        let tests = self.tests();
        let selected = match (&self.pods, &self.object) {
            (Some(_), Some(_)) => return Err("a check takes `pods` or `object`, not both".to_owned()),
            (Some(_), None) => Needs::Pods,
            (None, Some(_)) => Needs::Objects,
            (None, None) => inherited,
        };
        self.validate_question(!tests.is_empty() || self.selector().is_some() || self.holds.is_some())?;
        if tests.is_empty() && !self.is_question() {
            return Err("this check tests nothing; add a key such as `ready`, `fields` or `ask`".to_owned());
        }
        if self.quorum == Quorum::Any && self.is_about_the_whole_set() {
            return Err(
                "`match: any` judges objects one by one, so it cannot count them or follow their routes".to_owned()
            );
        }
        if self.holds.is_some() && self.starts_something() {
            return Err("a `trial` is run once, so it cannot be watched with `holds`".to_owned());
        }
        for test in tests {
            if test.needs() > selected {
                let key = if test.needs() == Needs::Pods { "`pods`" } else { "`pods` or `object`" };
                return Err(format!("this check needs {key} to say what it is about"));
            }
            test.validate()?;
        }
        if self.negates_a_lag() {
            return Err("`lag` belongs beside `not`, and not inside it".to_owned());
        }
        if !self.stands_without_addons() {
            return Err("within a check, `onlyWith` belongs on an item of `all`, beside one that has none".to_owned());
        }
        for nested in self.nested() {
            if nested.is_question() || nested.holds.is_some() || nested.points.is_some() || nested.conceal {
                return Err("`ask`, `holds`, `points` and `conceal` belong on the outermost check".to_owned());
            }
            nested.validate_within(selected)?;
        }
        Ok(())
    }
}
