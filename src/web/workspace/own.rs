//! The workspace of this machine's user, which `podlab web` serves.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Extension, Router};

use super::access::{Keys, require_loopback};
use super::book::Book;
use super::state::Workspace;
use super::{libraries, routes};
use crate::class::Refusal;
use crate::error::{Doing, Result};
use crate::report::exam_page;
use crate::tutor::exam_gate::latest_marks;
use crate::tutor::{Session, Tutor, no_exam};
use crate::web::extract::{Answer, Json};
use crate::web::threads::Threads;

/// What a class's workspaces lack.
struct Extras {
    keys: Keys,
    book: Book,
    session: Session,
}

/// It serves until it is dropped.
pub struct OwnWorkspace {
    workspace: Arc<Workspace>,
    extras: Arc<Extras>,
    origin: String,
    _threads: Threads,
}

impl OwnWorkspace {
    /// `session` is told of the download of the page's libraries.
    pub async fn open(port: u16, session: &Session, tutor: &Tutor) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).doing(format!("listen on port {port}"));
        let listener =
            listener.map_err(|error| error.hint("choose another with --port, or any free one with `--port 0`"))?;
        let origin = format!("http://{}", listener.local_addr().doing("find the workspace's address")?);
        let libraries = libraries::get(&session.home.settings.paths, &session.progress).await?;
        let workspace = Workspace::open(tutor.clone(), None);
        let extras = Arc::new(Extras { keys: Keys::new()?, book: Book::new(session), session: session.clone() });
        let routes = all_routes(workspace.clone(), &extras, &libraries)?;
        let _threads = Threads::serve(listener, |listener| {
            // Without this, an echo can wait 40 ms for the packet before it to be acknowledged.
            axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).into_future()
        })?;
        Ok(Self { workspace, extras, origin, _threads })
    }

    pub fn link(&self) -> String {
        format!("{}/#key={}", self.origin, self.extras.keys.lasting())
    }

    /// For a browser's command line, which other users of the machine can read.
    pub fn link_for_one_use(&self) -> String {
        format!("{}/#key={}", self.origin, self.extras.keys.for_one_use().unwrap_or_default())
    }
}

impl Drop for OwnWorkspace {
    fn drop(&mut self) {
        self.workspace.terminals.close();
        self.extras.book.remove();
    }
}

fn all_routes(workspace: Arc<Workspace>, extras: &Arc<Extras>, libraries: &Path) -> Result<Router> {
    let keyed = routes::of_learner().route("/v1/book", get(book).with_state(extras.clone()));
    let keyed = keyed.route("/v1/report", get(report).with_state(extras.clone()));
    let keyed = keyed.layer(Extension(workspace)).layer(from_fn_with_state(extras.clone(), with_key));
    let router = keyed.route("/v1/key", get(key).with_state(extras.clone()));
    Ok(routes::with_page(router, libraries, "own")?.layer(from_fn(on_loopback)))
}

async fn on_loopback(request: Request, next: Next) -> Result<Response, Refusal> {
    require_loopback(request.headers())?;
    Ok(next.run(request).await)
}

async fn with_key(State(extras): State<Arc<Extras>>, request: Request, next: Next) -> Result<Response, Refusal> {
    extras.keys.require(request.headers())?;
    Ok(next.run(request).await)
}

async fn key(State(extras): State<Arc<Extras>>, headers: HeaderMap) -> Answer<String> {
    Ok(Json(extras.keys.exchange(&headers)?.to_owned()))
}

async fn book(State(extras): State<Arc<Extras>>) -> Answer<String> {
    Ok(Json(extras.book.url().await?.clone()))
}

async fn report(State(extras): State<Arc<Extras>>) -> Answer<String> {
    Ok(Json(exam_page(&latest_marks(&extras.session)?.ok_or_else(no_exam)?)))
}
