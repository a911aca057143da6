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
use serde_json::Value;
use sha2::{Digest, Sha256};
use tower_http::services::ServeDir;

use super::access::require_own_origin;
use super::screen::{self, Screen};
use super::shared::Shared;
use super::{files, libraries, socket};
use crate::class::Refusal;
use crate::error::{Doing, Error, Result};
use crate::report::exam_page;
use crate::tutor;
use crate::web::extract::{Answer, Json};
use crate::web::feed::feed;
use crate::web::page;

const PAGE: &str = "workspace";
/// They explain a command's pieces.
const FROM_THE_BOOK: [&str; 2] = ["commands.js", "commands.css"];

/// The caller adds a layer that checks the request's key, and gives it the workspace that the key is for.
pub fn of_learner() -> Router {
    Router::new()
        .route("/v1/state", get(state))
        .route("/v1/feed", get(states))
        .route("/v1/commands", post(command))
        .route("/v1/terminal", get(socket::connect))
        .route("/v1/report", get(report))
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

async fn state(Extension(shared): Extension<Arc<Shared>>) -> Json<Screen> {
    Json(shared.screen())
}

/// It ends after the last frame of a workspace that has closed, so that the page asks again and is told why.
async fn states(Extension(shared): Extension<Arc<Shared>>) -> impl IntoResponse {
    let mut has_sent_last = false;
    feed(shared.changed.subscribe(), move || {
        if std::mem::replace(&mut has_sent_last, shared.is_closed()) {
            return Err(Error::environment("the workspace has closed"));
        }
        Ok(serde_json::to_string(&shared.screen()).doing("describe the lab")? + "\n")
    })
}

async fn command(Extension(shared): Extension<Arc<Shared>>, Json(request): Json<tutor::Request>) -> Answer<Value> {
    Ok(Json(screen::reply(shared.tutor.send(request).await?)))
}

async fn report(Extension(shared): Extension<Arc<Shared>>) -> Answer<String> {
    Ok(Json(exam_page(&shared.tutor.marks().await?)))
}
