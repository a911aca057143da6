//! The routes that every workspace has. The page's own files hold no data.

use std::path::Path;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use tower_http::services::ServeDir;

use super::access::require_own_origin;
use super::replies::PageReply;
use super::screen::Screen;
use super::state::Workspace;
use super::{files, libraries, socket};
use crate::class::Refusal;
use crate::error::{Doing, Error, Result};
use crate::tutor::Command;
use crate::web::extract::{Answer, Json};
use crate::web::feed::feed;
use crate::web::page;

const PAGE: &str = "workspace";
/// These files of the book's theme explain a command's pieces.
const FROM_THE_BOOK: [&str; 2] = ["commands.js", "commands.css"];

/// The caller adds a layer that checks the request's key, and gives it the workspace that the key is for.
pub fn of_learner() -> Router {
    Router::new()
        .route("/v1/state", get(state))
        .route("/v1/feed", get(states))
        .route("/v1/commands", post(command))
        .route("/v1/terminal", get(socket::connect))
        .merge(files::routes())
        .fallback(async || Refusal(StatusCode::NOT_FOUND, Error::input("the workspace has no such route")))
}

/// `kind` is the class of the page's body, which tells its styles and scripts whose workspace this is.
pub fn with_page(router: Router, libraries: &Path, kind: &str) -> Result<Router> {
    const MAP: &str = r#"<script type="importmap">"#;
    let import_map = libraries::import_map();
    let html = page::index(PAGE).replace(MAP, &format!("{MAP}{import_map}"));
    let html = html.replace("<body>", &format!(r#"<body class="{kind}">"#));
    let mut open = page::routes(PAGE, html).nest_service(libraries::ROUTE, ServeDir::new(libraries));
    for name in FROM_THE_BOOK {
        open = open.route(&format!("/theme/{name}"), page::file(name, crate::book::theme_file(name)));
    }
    // xterm.js and CodeMirror write style sheets of their own. With nothing to load, a style can send nothing away.
    let map_hash = BASE64_STANDARD.encode(Sha256::digest(&import_map));
    let sources = format!("script-src 'self' 'sha256-{map_hash}'; style-src 'self' 'unsafe-inline'");
    page::with_headers(open.merge(router).layer(from_fn(from_own_page)), &sources)
}

async fn from_own_page(request: Request, next: Next) -> Result<Response, Refusal> {
    require_own_origin(request.headers())?;
    Ok(next.run(request).await)
}

async fn state(Extension(workspace): Extension<Arc<Workspace>>) -> Answer<Screen> {
    Ok(Json(workspace.screen()?))
}

/// It ends after the last frame of a workspace that has closed, so that the page asks again and is told why.
async fn states(Extension(workspace): Extension<Arc<Workspace>>) -> impl IntoResponse {
    let mut has_sent_last = false;
    feed(workspace.changed.subscribe(), move || {
        if std::mem::replace(&mut has_sent_last, workspace.tutor.is_closed()) {
            return Err(Error::environment("the workspace has closed"));
        }
        Ok(serde_json::to_string(&workspace.screen()?).doing("describe the lab")? + "\n")
    })
}

async fn command(Extension(workspace): Extension<Arc<Workspace>>, Json(command): Json<Command>) -> Answer<PageReply> {
    Ok(Json(workspace.send(command).await?))
}
