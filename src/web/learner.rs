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

use super::Site;
use super::door::Peer;
use super::extract::{Answer, Json, Known, Present};
use crate::class::limits::LONGEST_POLL;
use crate::class::shared::{Act, Campus, Desk, Pass, Reply};
use crate::class::{Batch, Join, LabFiles, Refusal, Tagged, Welcome};
use crate::error::{Doing, Error};
use crate::object::Object;
use crate::provider::lend_kubectl;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/join", post(join))
        .route("/bulletin", get(bulletin))
        .route("/labs", get(labs))
        .route("/reports", post(reports))
        .route("/desk", get(desk).post(act))
        .route("/pass", get(pass))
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

async fn join(
    State(site): State<Site>,
    Extension(Peer(from)): Extension<Peer>,
    Json(join): Json<Join>,
) -> Answer<Welcome> {
    site.room.join(from, &join).await.map(Json)
}

async fn bulletin(State(site): State<Site>, Known(number): Known, headers: HeaderMap) -> Json<Tagged> {
    news(&headers, site.room.announcements(), |_| site.room.bulletin(number)).await
}

async fn labs(State(site): State<Site>, Present(number): Present) -> Answer<LabFiles> {
    Ok(Json(site.room.lab_files(number)?))
}

async fn reports(State(site): State<Site>, Present(number): Present, Json(batch): Json<Batch>) -> Answer<()> {
    if site.campus.is_some() && batch.claims_progress() {
        return Err(Refusal(StatusCode::FORBIDDEN, Error::input("in a shared class, only the server grades")));
    }
    Ok(Json(site.room.take(number, batch).await?))
}

fn campus(site: Site) -> Result<Arc<Campus>, Refusal> {
    site.campus.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, Error::input("this class has no shared cluster")))
}

async fn desk(State(site): State<Site>, Present(number): Present, headers: HeaderMap) -> Answer<Tagged<Desk>> {
    Ok(news(&headers, campus(site)?.desk(number), |desk| desk.borrow().clone()).await)
}

async fn act(State(site): State<Site>, Present(number): Present, Json(act): Json<Act>) -> Answer<Reply> {
    Ok(Json(campus(site)?.act(number, act).await?))
}

async fn pass(State(site): State<Site>, Present(number): Present) -> Answer<Pass> {
    Ok(Json(campus(site)?.pass(number).await?))
}

async fn summaries(State(site): State<Site>, Present(number): Present) -> Answer<Vec<Object>> {
    Ok(Json(campus(site)?.summaries(number).await?))
}

async fn kubectl(State(site): State<Site>, _: Present, request: Request) -> Result<impl IntoResponse, Refusal> {
    let program = lend_kubectl(&campus(site)?.paths).await?;
    Ok(ServeFile::new(program).try_call(request).await.doing("read kubectl")?)
}
