//! Waits with a deadline, for what no watch can report.

use std::time::Duration;

use tokio::time::Instant;

use crate::error::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// What one look found.
#[derive(Debug, PartialEq, Eq)]
pub enum Look<T, W> {
    Done(T),
    /// With what is still in the way.
    NotYet(W),
}

impl<T, W> Look<T, W> {
    pub fn done_or(self, give_up: impl FnOnce(W) -> Error) -> Result<T> {
        match self {
            Self::Done(found) => Ok(found),
            Self::NotYet(obstacle) => Err(give_up(obstacle)),
        }
    }
}

/// Looks until it is done or `limit` has passed, and returns the last look. `look` is given the time so far.
///
/// The pauses grow, since most waits end within moments and a long one must not burden the API server.
pub async fn until<T, W, F>(limit: Duration, mut look: impl FnMut(Duration) -> F) -> Result<Look<T, W>>
where
    F: Future<Output = Result<Look<T, W>>>,
{
    let began = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        match look(began.elapsed()).await? {
            Look::NotYet(_) if began.elapsed() < limit => {}
            last => return Ok(last),
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    const LIMIT: Duration = Duration::from_secs(10);

    #[tokio::test(start_paused = true)]
    async fn it_ends_at_the_first_success_or_error() {
        let done =
            until(LIMIT, async |waited| Ok(if waited.is_zero() { Look::NotYet(()) } else { Look::Done(waited) }));
        assert_eq!(done.await.unwrap(), Look::Done(FIRST_PAUSE));
        assert_eq!(until::<(), (), _>(LIMIT, async |_| Err(Error::input("no"))).await.unwrap_err().cause, "no");
    }

    #[tokio::test(start_paused = true)]
    async fn it_looks_once_more_at_the_deadline_and_no_more_than_four_times_a_second() {
        let mut looks = 0;
        let last = until::<(), _, _>(LIMIT, |waited| {
            looks += 1;
            std::future::ready(Ok(Look::NotYet(waited)))
        });
        let Look::NotYet(waited) = last.await.unwrap() else { panic!("it was never done") };
        assert!((LIMIT..LIMIT + LONGEST_PAUSE).contains(&waited), "{waited:?}");
        assert_eq!(looks, 46);
    }
}
