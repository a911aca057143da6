//! The only user of the Kubernetes client.

mod access;
mod client;
mod error;
#[cfg(test)]
pub mod fake;
mod hub;
mod kinds;
mod kubelet;
mod news;
mod observer;
mod resource;
mod sample;
mod watch;

pub use access::{Access, Endpoint};
pub use client::{Cluster, REQUEST_LIMIT};
pub use error::{ApiError, ApiResult};
pub use observer::{Observer, Sight};
