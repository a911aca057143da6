//! The workspace: a learner's tutor, terminals and files, for a browser.

mod access;
mod book;
mod files;
mod hosted;
pub mod libraries;
mod mirror;
mod own;
mod replies;
pub mod routes;
mod screen;
mod socket;
mod state;
mod terminal;
mod watcher;

pub use self::hosted::HostedWorkspaces;
pub use self::own::OwnWorkspace;
#[cfg(test)]
pub use self::{replies::PageReply, screen::Screen, socket::ToPage, watcher::Watched};
