//! What verifying needs of its caller, who knows the user's choices and can ask them a question.

use crate::catalog::Listed;
use crate::engine::{Home, Link, Survey};
use crate::error::Result;
use crate::lab::{Addon, Need};
use crate::progress::Progress;
use crate::provider::Target;

pub trait Host {
    fn home(&self) -> &Home;

    fn progress(&self) -> &Progress;

    async fn require_trust(&self, labs: &[Listed]) -> Result<()>;

    /// Starts the cluster, and lets it grow to meet `needs` if nothing is lost by that.
    async fn bring_up(&self, target: &Target, needs: &[Need], addons: Vec<Addon>) -> Result<Link>;

    async fn survey(&self, link: &Link) -> Result<Survey>;
}
