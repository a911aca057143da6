//! The workspace: a learner's tutor, terminals and files, for a browser on this machine.

mod access;
mod book;
mod calls;
mod files;
mod libraries;
mod routes;
mod screen;
mod shared;
mod socket;
mod terminal;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::serve::ListenerExt;

use self::calls::Calls;
use self::shared::Shared;
use super::threads::Threads;
use crate::error::{Doing, Result};
use crate::tutor::{Activities, Session};

/// It serves until it is dropped.
pub struct Workspace {
    shared: Arc<Shared>,
    calls: Calls,
    origin: String,
    _threads: Threads,
}

impl Workspace {
    /// `session` is told of the download of the page's libraries.
    pub async fn open(port: u16, session: &Session, activities: &Activities) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).doing(format!("listen on port {port}"));
        let listener =
            listener.map_err(|error| error.hint("choose another with --port, or any free one with `--port 0`"))?;
        let origin = format!("http://{}", listener.local_addr().doing("find the workspace's address")?);
        let libraries = libraries::get(&session.home.settings.paths, &session.progress).await?;
        let (caller, calls) = calls::channel();
        let shared = Arc::new(Shared::new(session, activities.watch(), caller)?);
        let routes = routes::all(shared.clone(), &libraries)?;
        let _threads = Threads::serve(listener, |listener| {
            // Without this, an echo can wait 40 ms for the packet before it to be acknowledged.
            axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).into_future()
        })?;
        Ok(Self { shared, calls, origin, _threads })
    }

    pub fn link(&self) -> String {
        format!("{}/#key={}", self.origin, self.shared.keys.lasting())
    }

    /// For a browser's command line, which other users of the machine can read.
    pub fn link_for_one_use(&self) -> String {
        format!("{}/#key={}", self.origin, self.shared.keys.for_one_use().unwrap_or_default())
    }

    /// Returns once `activities` has been told to end, and has cleaned up.
    pub async fn serve(&mut self, activities: &Activities) -> Result<()> {
        tokio::select! {
            ended = activities.run() => ended,
            never = self.calls.answer(activities) => match never {},
            never = self.shared.pass_changes_on() => match never {},
        }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.shared.book.remove();
    }
}
