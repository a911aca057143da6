//! The workspace: a learner's tutor, terminals and files, for a browser.

mod access;
mod book;
mod calls;
mod files;
mod hosted;
pub mod libraries;
mod own;
pub mod routes;
mod screen;
mod shared;
mod socket;
mod terminal;
mod watcher;

pub use self::hosted::HostedWorkspaces;
pub use self::own::Workspace;
