//! `holds`: a check must pass for an unbroken stretch.

use std::time::Duration;

use super::finding::{Finding, State};

const FEWEST_SAMPLES: u64 = 3;

#[derive(Debug)]
struct Stretch {
    streak: String,
    began: Duration,
    first_sample: u64,
    last_sample: u64,
    last_sampled_at: Duration,
}

#[derive(Debug, Default)]
pub struct Hold {
    stretch: Option<Stretch>,
}

impl Hold {
    /// Takes the finding at time `now`. A pass comes back as `Waiting` until it has lasted `length`.
    pub fn update(&mut self, finding: Finding, samples: Option<u64>, length: Duration, now: Duration) -> Finding {
        if finding.state != State::Pass {
            self.stretch = None;
            return finding;
        }
        let sample = samples.unwrap_or(0);
        self.stretch.take_if(|stretch| stretch.streak != finding.streak || sample < stretch.last_sample);
        let stretch = self.stretch.get_or_insert_with(|| Stretch {
            streak: finding.streak.clone(),
            began: now,
            first_sample: sample,
            last_sample: sample,
            last_sampled_at: now,
        });
        if sample > stretch.last_sample {
            stretch.last_sample = sample;
            stretch.last_sampled_at = now;
        }
        // An old sample says nothing about the time since it was taken.
        let held = if samples.is_some() { stretch.last_sampled_at } else { now }.saturating_sub(stretch.began);
        let sampled_enough = samples.is_none() || sample - stretch.first_sample + 1 >= FEWEST_SAMPLES;
        if held >= length && sampled_enough {
            return finding;
        }
        let observed = format!("{} ({} of {} s)", finding.observed, held.min(length).as_secs(), length.as_secs());
        Finding { state: State::Waiting, observed, ..finding }
    }

    /// Whether a stretch was under way that `finding` shows to have been cut by a restart.
    pub fn is_broken_by(&self, finding: &Finding) -> bool {
        finding.state == State::Pass && self.stretch.as_ref().is_some_and(|stretch| stretch.streak != finding.streak)
    }
}
