//! The workspace's routes. The page's own files hold no data, and all the others need the key.

use std::path::Path;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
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

pub fn all(shared: Arc<Shared>, libraries: &Path) -> Result<Router> {
    let import_map = libraries::import_map();
    let html =
        page::index(PAGE).replace(r#"<script type="importmap">"#, &format!(r#"<script type="importmap">{import_map}"#));
    let mut open = page::routes(PAGE, html).nest_service(libraries::ROUTE, ServeDir::new(libraries));
    for name in FROM_THE_BOOK {
        open = open.route(&format!("/theme/{name}"), page::file(name, crate::book::theme_file(name)));
    }
    let keyed = Router::new()
        .route("/v1/state", get(state))
        .route("/v1/feed", get(states))
        .route("/v1/commands", post(command))
        .route("/v1/terminal", get(socket::connect))
        .route("/v1/report", get(report))
        .route("/v1/book", get(book))
        .merge(files::routes())
        .fallback(async || Refusal(StatusCode::NOT_FOUND, Error::input("the workspace has no such route")))
        .layer(from_fn_with_state(shared.clone(), with_key));
    let router = open.route("/v1/key", get(key)).merge(keyed).layer(from_fn(from_own_page)).with_state(shared);
    // xterm.js and CodeMirror write style sheets of their own. With nothing to load, a style can send nothing away.
    let map_hash = BASE64_STANDARD.encode(Sha256::digest(&import_map));
    page::with_headers(router, &format!("script-src 'self' 'sha256-{map_hash}'; style-src 'self' 'unsafe-inline'"))
}

async fn from_own_page(request: Request, next: Next) -> Result<Response, Refusal> {
    require_own_origin(request.headers())?;
    Ok(next.run(request).await)
}

async fn with_key(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Result<Response, Refusal> {
    shared.keys.require(request.headers())?;
    Ok(next.run(request).await)
}

async fn key(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Answer<String> {
    Ok(Json(shared.keys.exchange(&headers)?.to_owned()))
}

async fn state(State(shared): State<Arc<Shared>>) -> Json<Screen> {
    Json(shared.screen())
}

async fn states(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    feed(shared.changed.subscribe(), move || {
        Ok(serde_json::to_string(&shared.screen()).doing("describe the lab")? + "\n")
    })
}

async fn command(State(shared): State<Arc<Shared>>, Json(request): Json<tutor::Request>) -> Answer<Value> {
    Ok(Json(screen::reply(shared.tutor.send(request).await?)))
}

async fn report(State(shared): State<Arc<Shared>>) -> Answer<String> {
    Ok(Json(exam_page(&shared.tutor.marks().await?)))
}

async fn book(State(shared): State<Arc<Shared>>) -> Answer<String> {
    Ok(Json(shared.book.url().await?.clone()))
}
