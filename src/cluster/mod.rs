//! The only user of the Kubernetes client, and the only place that knows API paths.

mod access;
mod client;
mod discovery;
mod error;
mod exec;
#[cfg(test)]
pub mod fake;
mod hub;

mod kubelet;
mod news;
mod observer;
mod path;
mod readings;

mod sample;
mod target;
mod watch;

pub use access::{Access, Endpoint};
pub use client::{Cluster, REQUEST_LIMIT, START_ANNOTATION};
pub use error::{ApiError, ApiResult, is_unanswered};
pub use exec::Ran;
pub use observer::{DirectSampler, Observer, Sight};
pub use path::{ApiPath, Served};
pub use readings::{NodeReadings, READING_LIMIT, Summaries};
pub use target::{KubeadmCluster, Layout, Maker, Target, Worker};
