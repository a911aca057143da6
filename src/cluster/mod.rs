//! The only user of the Kubernetes client.

mod access;
mod client;
#[cfg(test)]
pub mod fake;
mod hub;
mod kinds;
mod kubelet;
mod observer;
mod sample;
mod watch;

pub use access::{Access, Endpoint};
pub use client::{ApiError, ApiResult, Cluster, REQUEST_LIMIT};
pub use observer::{Observer, Sight};
