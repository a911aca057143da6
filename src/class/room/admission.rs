//! Who may come in: by the join code, by a learner's token, or by the instructor's key.

use std::net::IpAddr;
use std::sync::PoisonError;
use std::time::Instant;

use http::StatusCode;

use super::Room;
use super::database::Record;
use super::state::{Learner, Received, State};
use crate::class::limits::{self, MOST_LEARNERS, REQUESTS, WRONG_CODES};
use crate::class::{Join, Refusal, Welcome, digest};
use crate::engine::random_seed;
use crate::error::Error;
use crate::store::now;

const HEARING_PAUSE_SECONDS: i64 = 15;
const TOKEN_LENGTHS: std::ops::RangeInclusive<usize> = 32..=128;

fn forbidden(cause: impl std::fmt::Display) -> Refusal {
    Refusal(StatusCode::FORBIDDEN, Error::input(cause).hint("ask your instructor"))
}

impl State {
    fn enrol(&mut self, token_digest: String) -> Result<u32, Refusal> {
        if !self.class.is_joinable {
            return Err(forbidden("the class is closed to new learners"));
        }
        if self.present().count() >= MOST_LEARNERS {
            return Err(forbidden(format!("the class is full, at {MOST_LEARNERS} learners")));
        }
        let mut seed = random_seed()?;
        while self.learners.values().any(|learner| learner.seed == seed) {
            seed += 1;
        }
        let number = self.learners.keys().next_back().map_or(1, |last| last + 1);
        self.by_token.insert(token_digest.clone(), number);
        self.learners.insert(number, Learner { number, token_digest, seed, ..Learner::default() });
        Ok(number)
    }

    fn welcome(&self, number: u32) -> Option<Welcome> {
        let Learner { name, seed, .. } = self.learners.get(&number)?;
        Some(Welcome { number, name: name.clone(), seed: *seed, is_shared: self.class.shared.is_some() })
    }

    /// A learner who had no name before is new.
    fn take_back_join(&mut self, number: u32, former_name: String) {
        if former_name.is_empty() {
            self.learners.remove(&number);
            self.by_token.retain(|_, known| *known != number);
        } else if let Some(learner) = self.touch(number) {
            learner.name = former_name;
        }
    }
}

impl Room {
    /// An address that has guessed too often is refused even when it is right, or the refusals would slow nothing.
    fn check_code(&self, from: IpAddr, secret: &str) -> Result<(), Refusal> {
        let is_right = digest(secret) == digest(&self.state().class.secret);
        let mut guessers = self.guessers.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        guessers.retain(|_, allowance| !allowance.is_whole(now));
        if guessers.get(&from).is_some_and(|allowance| allowance.is_spent(WRONG_CODES, now)) {
            let cause = format!("more than {} wrong join codes have come from this address", WRONG_CODES.burst);
            return Err(Refusal(
                StatusCode::TOO_MANY_REQUESTS,
                Error::environment(cause).hint("try again in a moment"),
            ));
        }
        if !is_right {
            guessers.entry(from).or_default().spend(WRONG_CODES, now);
            let error =
                Error::input("that is not this class's join code").hint("copy it again from the instructor's screen");
            return Err(Refusal(StatusCode::FORBIDDEN, error));
        }
        Ok(())
    }

    /// A token that has joined before is the same learner, who may change their name.
    pub async fn join(&self, from: IpAddr, join: &Join) -> Result<Welcome, Refusal> {
        self.check_code(from, &join.secret)?;
        let name = limits::name(&join.name)?;
        if !TOKEN_LENGTHS.contains(&join.token.len()) {
            return Err(Error::input("a token has from 32 to 128 characters").into());
        }
        let (welcome, former_name, written) = {
            let mut state = self.state();
            let token_digest = digest(&join.token);
            if state.class.has_ended {
                return Err(forbidden("the class has ended"));
            }
            let number = state.by_token.get(&token_digest).copied().map_or_else(|| state.enrol(token_digest), Ok)?;
            let removed = || forbidden("the instructor has removed you from this class");
            let learner = state.touch(number).filter(|learner| !learner.is_removed).ok_or_else(removed)?;
            spend(learner)?;
            learner.received = Received::Unconfirmed;
            let former_name = std::mem::replace(&mut learner.name, name);
            let written = self.database.write(vec![Record::learner(learner)?]);
            (state.welcome(number).ok_or_else(removed)?, former_name, written)
        };
        let result = written.await;
        if result.is_err() {
            self.state().take_back_join(welcome.number, former_name);
        }
        self.changed.send_replace(());
        Ok(result.map(|()| welcome)?)
    }

    /// The number of the learner whose token this is. They may have been removed, and the class may have ended.
    pub fn recognise(&self, token: &str) -> Result<u32, Refusal> {
        let token_digest = digest(token);
        let mut state = self.state();
        let learner = state.by_token.get(&token_digest).copied().and_then(|number| state.touch(number));
        let stranger = || {
            let error = Error::input("the class at this address does not know you")
                .hint("join it with the instructor's code, or run `podlab class leave`");
            Refusal(StatusCode::UNAUTHORIZED, error)
        };
        let learner = learner.ok_or_else(stranger)?;
        spend(learner)?;
        self.changed.send_replace(());
        Ok(learner.number)
    }

    /// Notes that the learner's page is still open, since its feed is one long request.
    pub fn hear_from(&self, number: u32) {
        let mut state = self.state();
        let is_due = state.learners.get(&number).is_some_and(|it| now() - it.heard_at >= HEARING_PAUSE_SECONDS);
        if is_due && let Some(learner) = state.touch(number) {
            learner.heard_at = now();
            self.changed.send_replace(());
        }
    }

    pub fn require_present(&self, number: u32) -> Result<(), Refusal> {
        if self.state().class.has_ended {
            return Err(forbidden("the class has ended"));
        }
        self.require_not_removed(number)
    }

    pub fn require_not_removed(&self, number: u32) -> Result<(), Refusal> {
        match self.state().learners.get(&number) {
            Some(learner) if !learner.is_removed => Ok(()),
            _ => Err(forbidden("the instructor has removed you from this class")),
        }
    }

    pub fn require_instructor(&self, key: &str) -> Result<(), Refusal> {
        let error =
            || Error::input("this needs the instructor's key").hint("open the link that `podlab class serve` printed");
        let is_right = digest(key) == digest(&self.state().class.instructor_key);
        is_right.then_some(()).ok_or_else(|| Refusal(StatusCode::UNAUTHORIZED, error()))
    }
}

fn spend(learner: &mut Learner) -> Result<(), Refusal> {
    learner.heard_at = now();
    learner.is_heard = true;
    let cause = || format!("a learner may send {} requests a second", REQUESTS.per_second);
    let too_fast = || Refusal(StatusCode::TOO_MANY_REQUESTS, Error::environment(cause()).hint("try again in a moment"));
    learner.allowance.spend(REQUESTS, Instant::now()).then_some(()).ok_or_else(too_fast)
}
