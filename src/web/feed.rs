//! Keeps a page up to date, with a line of JSON for each frame.

use std::time::Duration;

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use tokio::sync::watch;

use crate::error::Result;

/// Changes within this time go in one frame.
const FRAME_PAUSE: Duration = Duration::from_millis(25);
/// A frame is sent this often even when nothing changes, so that a page can tell that from a lost connection.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// A slow reader gets fewer frames, and nothing queues up for it.
pub fn feed<T: Send + Sync + 'static>(
    changes: watch::Receiver<T>,
    line: impl FnMut() -> Result<String> + Send + 'static,
) -> impl IntoResponse {
    let frames = futures::stream::unfold((changes, line, true), |(mut changes, mut line, is_first)| async move {
        if !is_first {
            tokio::time::sleep(FRAME_PAUSE).await;
            let _ = tokio::time::timeout(HEARTBEAT, changes.changed()).await;
        }
        Some((line().map_err(|error| error.cause), (changes, line, false)))
    });
    ([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(frames))
}
