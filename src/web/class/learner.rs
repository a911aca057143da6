//! The routes that a learner's podlab uses.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Extension, Router};
use serde::Serialize;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tower_http::services::ServeFile;

use super::callers::{Known, Present};
use super::listener::Peer;
use super::state::ServerState;
use crate::class::limits::LONGEST_POLL;
use crate::class::shared::Credentials;
use crate::class::{Batch, Join, LabFiles, Refusal, Tagged, Welcome};
use crate::cluster::Summaries;
use crate::error::{Doing, Error};
use crate::provider::lend_kubectl;
use crate::tutor::server::SharedClass;
use crate::tutor::{Command, Outcome, View};
use crate::web::extract::{Answer, Json};

pub fn routes() -> Router<ServerState> {
    Router::new()
        .route("/join", post(join))
        .route("/bulletin", get(bulletin))
        .route("/labs", get(labs))
        .route("/reports", post(reports))
        .route("/view", get(view))
        .route("/commands", post(command))
        .route("/files", get(lab_files))
        .route("/token", get(token))
        .route("/summaries", get(summaries))
        .route("/kubectl", get(kubectl))
}

/// Answers as soon as `read` gives something other than what the request says that it has.
async fn news<W, T: Serialize>(
    headers: &HeaderMap,
    mut changes: watch::Receiver<W>,
    read: impl Fn(&watch::Receiver<W>) -> T,
) -> Json<Tagged<T>> {
    // Uneven, or a room that was woken by one announcement would ask again all at once for ever after.
    let deadline = Instant::now() + LONGEST_POLL - LONGEST_POLL * (getrandom::u32().unwrap_or(0) % 1000) / 2000;
    loop {
        let latest = Tagged::new(read(&changes));
        let is_known = headers.get("podlab-after").is_some_and(|tag| *tag == latest.tag);
        if !is_known || !matches!(timeout_at(deadline, changes.changed()).await, Ok(Ok(()))) {
            return Json(latest);
        }
    }
}

pub async fn join(
    State(server): State<ServerState>,
    Extension(Peer(from)): Extension<Peer>,
    Json(join): Json<Join>,
) -> Answer<Welcome> {
    server.room.join(from, &join).await.map(Json)
}

async fn bulletin(State(server): State<ServerState>, Known(number): Known, headers: HeaderMap) -> Json<Tagged> {
    news(&headers, server.room.announcements(), |_| server.room.bulletin(number)).await
}

async fn labs(State(server): State<ServerState>, Present(number): Present) -> Answer<LabFiles> {
    Ok(Json(server.room.lab_files(number)?))
}

/// A class that has ended takes reports for as long as its server still runs.
async fn reports(State(server): State<ServerState>, Known(number): Known, Json(batch): Json<Batch>) -> Answer<()> {
    server.room.require_not_removed(number)?;
    if server.shared_class.is_some() && batch.claims_progress() {
        return Err(Refusal(StatusCode::FORBIDDEN, Error::input("in a shared class, only the server grades")));
    }
    Ok(Json(server.room.take(number, batch).await?))
}

fn shared_class(server: ServerState) -> Result<Arc<SharedClass>, Refusal> {
    server.shared_class.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, Error::input("this class has no shared cluster")))
}

async fn view(State(server): State<ServerState>, Present(number): Present, headers: HeaderMap) -> Answer<Tagged<View>> {
    Ok(news(&headers, shared_class(server)?.tutor(number)?.watch(), |view| view.borrow().clone()).await)
}

async fn command(
    State(server): State<ServerState>,
    Present(number): Present,
    Json(command): Json<Command>,
) -> Answer<Outcome> {
    let tutor = shared_class(server)?.tutor(number)?;
    let reply = tutor.send(command).await?;
    Ok(Json(Outcome { reply, view: Tagged::new(tutor.view()) }))
}

async fn lab_files(State(server): State<ServerState>, Present(number): Present) -> Answer<LabFiles> {
    Ok(Json(shared_class(server)?.lab_files(number).await?))
}

async fn token(State(server): State<ServerState>, Present(number): Present) -> Answer<Credentials> {
    Ok(Json(shared_class(server)?.credentials(number).await?))
}

async fn summaries(State(server): State<ServerState>, Present(number): Present) -> Answer<Summaries> {
    Ok(Json(shared_class(server)?.summaries(number).await?))
}

async fn kubectl(
    State(server): State<ServerState>,
    _: Present,
    request: Request,
) -> Result<impl IntoResponse, Refusal> {
    let program = lend_kubectl(shared_class(server)?.paths()).await?;
    Ok(ServeFile::new(program).try_call(request).await.doing("read kubectl")?)
}
