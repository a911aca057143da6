//! Decides who is blamed for what is left on the cluster, and says so when that could not be checked.

use std::collections::BTreeSet;

use super::Status;
use super::inventory::{Inventory, Leak};
use crate::error::{Error, Result};
use crate::text::{counted, joined};

pub struct LeakCheck {
    /// What was on the cluster before, and the leaks already reported.
    known: Inventory,
    /// The kinds that some inventory of this run was not allowed to list.
    pub forbidden: BTreeSet<String>,
}

pub fn unchecked(error: &Error) -> String {
    format!("podlab could not check that nothing was left behind: {error}")
}

impl LeakCheck {
    pub fn new(before: Inventory) -> Self {
        Self { forbidden: before.forbidden.clone(), known: before }
    }

    /// Describes the leaks that `is_mine` accepts. Each leak is reported only once.
    pub fn blame(&mut self, now: &Inventory, site: Option<&str>, is_mine: impl Fn(&Leak) -> bool) -> Option<String> {
        self.forbidden.extend(now.forbidden.iter().cloned());
        let leaks: Vec<_> = self.known.leaks(now, site).into_iter().filter(is_mine).collect();
        self.known.accept(now, &leaks);
        let listed = joined(&leaks, ", ");
        (!leaks.is_empty())
            .then(|| format!("cleanup left {listed}; declare it under `learner`, and undo it by hand this once"))
    }

    /// Whether `conclude` would find no leak, if the run ended now.
    pub fn is_clear(&self, now: &Inventory) -> bool {
        !self.known.leaks(now, None).iter().any(Leak::is_a_labs_doing)
    }

    /// Looks for what no case could be blamed for, since several ran at once. `None` is a clean pass.
    pub fn conclude(&mut self, now: Result<Inventory>, strict: bool) -> Option<(Status, String)> {
        match now.map(|now| self.blame(&now, None, Leak::is_a_labs_doing)) {
            Err(error) => Some((Status::Unknown, unchecked(&error))),
            Ok(Some(leak)) => Some((Status::Failed, leak)),
            Ok(None) if self.forbidden.is_empty() => None,
            Ok(None) => {
                let count = counted(self.forbidden.len(), "kind");
                let kinds = joined(&self.forbidden, ", ");
                let reason = format!("leaks of {count} were not looked for, as these credentials may not list {kinds}");
                Some((Status::of_passed_over(strict), reason))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::Served;
    use crate::object::Namespace;
    use crate::object::Object;

    fn inventory(classes: &[&str], forbidden: &[&str]) -> Inventory {
        let class = |name: &&str| {
            (Namespace::all().read_as(), Object(json!({"kind": "PriorityClass", "metadata": {"name": name}})))
        };
        let forbidden = forbidden.iter().map(|kind| (*kind).to_owned()).collect();
        crate::engine::Inventory { objects: classes.iter().map(class).collect(), forbidden }.into()
    }

    #[test]
    fn an_inventory_that_cannot_be_taken_is_no_clean_pass() {
        let mut check = LeakCheck::new(inventory(&["old"], &[]));
        assert_eq!(check.conclude(Ok(inventory(&["old"], &[])), true), None);
        let (status, reason) = check.conclude(Err(Error::environment("etcd timed out")), false).unwrap();
        assert_eq!(status, Status::Unknown);
        assert!(reason.contains("could not check") && reason.ends_with("etcd timed out"));
    }

    #[test]
    fn a_kind_that_may_not_be_listed_is_named_and_is_not_taken_for_a_leak() {
        for (strict, expected) in [(false, Status::Skipped), (true, Status::Failed)] {
            let mut check = LeakCheck::new(inventory(&[], &["PriorityClass"]));
            let (status, reason) = check.conclude(Ok(inventory(&["old"], &["Secret"])), strict).unwrap();
            assert_eq!(status, expected);
            assert!(reason.ends_with("may not list PriorityClass, Secret"), "{reason}");
        }
    }

    #[test]
    fn a_leak_that_no_case_owns_keeps_cases_in_doubt_and_fails_the_run() {
        let mut check = LeakCheck::new(inventory(&[], &[]));
        let now = inventory(&["stray"], &[]);
        assert!(check.is_clear(&inventory(&[], &[])));
        assert_eq!((check.blame(&now, Some("site"), |_| false), check.is_clear(&now)), (None, false));
        assert_eq!(check.conclude(Ok(now), false).unwrap().0, Status::Failed);
    }
}
