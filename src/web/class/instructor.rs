//! The routes that the dashboard uses. Its key travels in a header, so no other site can make a browser send it.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::{get, post};

use super::browser::workspaces;
use super::callers::Instructor;
use super::state::ServerState;
use crate::class::Refusal;
use crate::class::room::Order;
use crate::report::gradebook::{BYTE_ORDER_MARK, Gradebook};
use crate::store::now;
use crate::web::extract::{Answer, Json};
use crate::web::feed::feed;

pub fn routes() -> Router<ServerState> {
    Router::new()
        .route("/feed", get(room))
        .route("/orders", post(order))
        .route("/unconfirmed", get(unconfirmed))
        .route("/gradebook.csv", get(gradebook))
        .route("/terminals/{learner}", get(watch))
}

async fn room(State(ServerState { room, .. }): State<ServerState>, _: Instructor) -> impl IntoResponse {
    let mut seen = None;
    feed(room.changes(), move || room.frame(&mut seen))
}

async fn order(State(server): State<ServerState>, _: Instructor, Json(order): Json<Order>) -> Answer<()> {
    Ok(Json(server.room.obey(order).await?))
}

async fn unconfirmed(State(server): State<ServerState>, _: Instructor) -> Json<Vec<String>> {
    Json(server.room.state().unconfirmed(Some(now())))
}

async fn gradebook(State(server): State<ServerState>, _: Instructor) -> Result<impl IntoResponse, Refusal> {
    let book = Gradebook::of(&server.room.state());
    Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8")], format!("{BYTE_ORDER_MARK}{}", book.csv()?)))
}

async fn watch(
    State(server): State<ServerState>,
    _: Instructor,
    Path(learner): Path<u32>,
) -> Result<impl IntoResponse, Refusal> {
    Ok(workspaces(server)?.watch(learner).await?)
}
