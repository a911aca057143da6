//! The front ends that are served over HTTP: a class's server with its dashboard, and a learner's workspace.

pub mod class;
mod extract;
mod failure;
mod feed;
mod page;
mod threads;
#[cfg(test)]
mod typescript;
pub mod workspace;
