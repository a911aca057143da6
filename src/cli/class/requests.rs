//! Asks a shared class's server about the learner's lab.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, LocalBoxStream};

use crate::class::Tagged;
use crate::class::learner::Enrolment;
use crate::class::shared::{LabCommand, LabState, Reply};
use crate::error::Result;

/// Keeps a lab that changes often within a learner's allowance of requests.
pub(super) const POLL_PAUSE: Duration = Duration::from_millis(400);

/// An answer that has to be read from the cluster takes the longest.
pub(super) const ACT_LIMIT: Duration = Duration::from_mins(1);

pub async fn act(enrolment: &Enrolment, act: &LabCommand) -> Result<Reply> {
    enrolment.client.post_within(ACT_LIMIT, "desk", act).await
}

/// The lab's state as it is now, and then as it changes. It goes on after an error.
pub fn lab_states(enrolment: &Enrolment) -> LocalBoxStream<'_, Result<LabState>> {
    let next = async |after: Option<String>| {
        if after.is_some() {
            tokio::time::sleep(POLL_PAUSE).await;
        }
        Some(match enrolment.client.poll("desk", &after.unwrap_or_default()).await {
            Ok(Tagged { tag, value }) => (Ok(value), Some(tag)),
            Err(error) => (Err(error), Some(String::new())),
        })
    };
    stream::unfold(None, next).boxed_local()
}
