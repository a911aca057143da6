//! The routes that the dashboard uses. Its key travels in a header, so no other site can make a browser send it.

use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::{get, post};

use super::ServerState;
use super::extract::{Answer, Instructor, Json};
use crate::class::Refusal;
use crate::class::room::Order;
use crate::report::gradebook::{BYTE_ORDER_MARK, Gradebook};

/// Changes within this time go in one frame.
const FRAME_PAUSE: Duration = Duration::from_millis(25);
/// A quiet room still sends a frame this often, so that a page can tell it from a lost connection.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub fn routes() -> Router<ServerState> {
    Router::new().route("/feed", get(feed)).route("/orders", post(order)).route("/gradebook.csv", get(gradebook))
}

/// A line of JSON for each frame. A slow reader gets fewer and fuller frames, and nothing queues up for it.
async fn feed(State(server): State<ServerState>, _: Instructor) -> impl IntoResponse {
    let start = (server.room.changes(), server.room, None);
    let frames = futures::stream::unfold(start, |(mut changes, room, mut seen)| async move {
        if seen.is_some() {
            tokio::time::sleep(FRAME_PAUSE).await;
            let _ = tokio::time::timeout(HEARTBEAT, changes.changed()).await;
        }
        Some((room.frame(&mut seen).map_err(|error| error.cause), (changes, room, seen)))
    });
    ([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(frames))
}

async fn order(State(server): State<ServerState>, _: Instructor, Json(order): Json<Order>) -> Answer<()> {
    Ok(Json(server.room.obey(order).await?))
}

async fn gradebook(State(server): State<ServerState>, _: Instructor) -> Result<impl IntoResponse, Refusal> {
    let book = Gradebook::of(&server.room.state());
    Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8")], format!("{BYTE_ORDER_MARK}{}", book.csv()?)))
}
