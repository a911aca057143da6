//! What a cluster has beyond Kubernetes itself. Each add-on has a folder, which says how to detect and provide it.

mod controller;
pub mod ingress;
pub mod metrics;
pub mod network_policy;
mod objects;
pub mod storage;

use std::time::Duration;

use futures::future::try_join_all;

pub use self::controller::{Nodes, USER};
pub use self::objects::{LABEL, create};
use crate::cluster::{ApiResult, Cluster};
use crate::error::{Error, Result};
pub use crate::lab::Addon;
use crate::wait::{self, Look};

const SHOWING_LIMIT: Duration = Duration::from_mins(1);

async fn is_present(addon: Addon, cluster: &Cluster) -> ApiResult<bool> {
    let found = match addon {
        Addon::Metrics => metrics::is_present(cluster).await,
        Addon::NetworkPolicy => network_policy::is_present(cluster).await,
        Addon::Storage => storage::is_present(cluster).await,
        Addon::Ingress => ingress::is_present(cluster).await,
    };
    match found {
        // A kind that is not served, or that these credentials may not see, shows no add-on.
        Err(error) if error.is(403) || error.is(404) => Ok(false),
        found => found,
    }
}

/// An add-on that has just been installed shows a moment later.
pub async fn until_present(addon: Addon, cluster: &Cluster) -> Result<()> {
    let look = |_| async { Ok(if is_present(addon, cluster).await? { Look::Done(()) } else { Look::NotYet(()) }) };
    wait::until(SHOWING_LIMIT, look).await?.done_or(|()| Error::environment("it is installed, and does not answer"))
}

/// Those of `addons` that the cluster has, whoever installed them.
pub async fn present(addons: &[Addon], cluster: &Cluster) -> ApiResult<Vec<Addon>> {
    let found = try_join_all(addons.iter().map(|addon| is_present(*addon, cluster))).await?;
    Ok(addons.iter().zip(found).filter_map(|(addon, is_there)| is_there.then_some(*addon)).collect())
}
