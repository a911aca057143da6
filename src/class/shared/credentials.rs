//! What a learner's kubeconfig is made from.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Well within a token's life, so that a shell that stays open never meets the end of one.
pub const TOKEN_RENEWAL: Duration = Duration::from_mins(30);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credentials {
    pub server_name: String,
    pub authority: String,
    pub token: String,
    pub namespace: Option<String>,
}
