//! What one learner, or one address, may ask of the server. The manual's page of limits states these.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::text::{printable, shorten};

pub const MOST_LEARNERS: usize = 1000;
pub const MOST_CONNECTIONS: usize = 8000;
pub const LARGEST_BODY: usize = 128 << 10;
/// Stands for the name in the join command that learners copy.
pub const NAME_PLACEHOLDER: &str = "YOUR NAME";
const LONGEST_NAME: usize = 60;
pub const LONGEST_MESSAGE: usize = 500;
/// The most that is kept of a check's words, an answer or a request for help. The rest is cut off.
const LONGEST_EVIDENCE: usize = 300;
/// The most bytes of a learner's changes that the dashboard shows.
pub const LONGEST_CHANGES: usize = 4000;
pub const MOST_CHECKS: usize = 16;
/// A request that waits for news is answered after this long, so that a dead connection shows.
pub const LONGEST_POLL: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy)]
pub struct Rate {
    pub burst: u32,
    pub per_second: u32,
}

/// Requests are counted by token, so that it does not matter how many learners share an address.
pub const REQUESTS: Rate = Rate { burst: 60, per_second: 10 };
/// Wrong codes are counted by address. Right codes are not counted, so a whole room can join at once.
pub const WRONG_CODES: Rate = Rate { burst: 100, per_second: 1 };

/// A token bucket.
#[derive(Debug, Clone, Copy, Default)]
pub struct Allowance {
    /// When all that was spent will have come back.
    whole_at: Option<Instant>,
}

impl Allowance {
    fn debt(self, now: Instant) -> Duration {
        self.whole_at.map_or(Duration::ZERO, |at| at.saturating_duration_since(now))
    }

    pub fn is_whole(self, now: Instant) -> bool {
        self.debt(now).is_zero()
    }

    pub fn is_spent(self, rate: Rate, now: Instant) -> bool {
        self.debt(now) > Duration::from_secs((rate.burst - 1).into()) / rate.per_second
    }

    /// False when there is nothing left to spend.
    pub fn spend(&mut self, rate: Rate, now: Instant) -> bool {
        let is_allowed = !self.is_spent(rate, now);
        if is_allowed {
            self.whole_at = Some(now + self.debt(now) + Duration::from_secs(1) / rate.per_second);
        }
        is_allowed
    }
}

/// Text from a learner's machine, on one line and of a size that a page can show.
pub fn clipped(text: &str) -> String {
    printable(&shorten(text, LONGEST_EVIDENCE))
}

/// A name in any script, with its spacing tidied.
pub fn name(typed: &str) -> Result<String> {
    let name = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_invisible = |c: char| matches!(c, ' ' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{3164}' | '\u{feff}');
    let problem = match name.chars().count() {
        _ if name == NAME_PLACEHOLDER => format!("{NAME_PLACEHOLDER} stands for your own name"),
        _ if name.chars().all(is_invisible) => "the name is empty".to_owned(),
        count if count > LONGEST_NAME => format!("a name may have {LONGEST_NAME} characters at most"),
        _ if printable(&name) != name => "a name cannot hold control characters".to_owned(),
        _ => return Ok(name),
    };
    Err(Error::input(problem).hint("give the name that your instructor knows you by"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_allowance_gives_its_burst_and_then_its_rate() {
        let (mut allowance, now) = (Allowance::default(), Instant::now());
        let mut granted =
            |seconds| (0..500).filter(|_| allowance.spend(REQUESTS, now + Duration::from_secs(seconds))).count();
        assert_eq!([granted(0), granted(0), granted(2), granted(3600)], [60, 0, 20, 60]);
    }

    #[test]
    fn names_in_any_script_are_kept_as_they_are() {
        for typed in ["李雷", "محمد", "Zoë O'Neil", "می\u{200c}نا", "<script>", "=1+1"] {
            assert_eq!(name(typed).unwrap(), typed);
        }
        assert!(["", " \u{200b}", "a\x1b[2J", "a\u{202e}b", &"x".repeat(61)].iter().all(|typed| name(typed).is_err()));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_accepted_name_is_one_short_printable_line(typed in "[a-c 漢\n\t\x1b\u{202e}]{0,8}|\\PC{0,80}") {
            if let Ok(accepted) = name(&typed) {
                prop_assert!(accepted.chars().count() <= LONGEST_NAME && !accepted.contains(char::is_control));
                prop_assert_eq!(name(&accepted).unwrap(), accepted);
            }
        }
    }
}
