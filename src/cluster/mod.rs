//! The only user of the Kubernetes client.

mod access;
mod client;
mod error;
mod exec;
#[cfg(test)]
pub mod fake;
mod hub;
mod kinds;
mod kubelet;
mod news;
mod observer;
mod readings;
mod resource;
mod sample;
mod watch;

pub use access::{Access, Endpoint};
pub use client::{Cluster, REQUEST_LIMIT, START_ANNOTATION};
pub use error::{ApiError, ApiResult};
pub use exec::Ran;
pub use observer::{DirectSampler, Observer, Sight};
pub use readings::NodeReadings;
