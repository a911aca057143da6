//! A terminal's WebSocket. Binary messages are the terminal's bytes, and text messages are JSON about them.

use std::sync::Arc;

use axum::Extension;
use axum::extract::Query;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde::{Deserialize, Serialize};

use super::state::Workspace;
use super::terminal::{Output, TerminalSize, Viewer};
use crate::error::{Error, Result};
use crate::pty::{self, Modes};
use crate::web::failure::Failure;

/// A page names this protocol, and then its key as another.
const SOCKET_PROTOCOL: &str = "podlab";
const LARGEST_MESSAGE: usize = 64 << 10;
const READ_BUFFER: usize = 4 << 10;

#[derive(Deserialize)]
#[serde(default)]
pub struct Wanted {
    number: u32,
    rows: u16,
    columns: u16,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum FromPage {
    /// The terminal's new rows and columns.
    Size([u16; 2]),
    /// The page has shown this many more bytes.
    Shown(u64),
    OnPrompt {
        command: String,
        modes: Modes,
    },
    /// Hangs the shell up, unless a program runs in it.
    Close,
    HangUp,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ToPage {
    /// The next bytes are old, and are for a cleared screen.
    Replay,
    Size(TerminalSize),
    /// The terminal was not closed, since a program runs in it.
    Busy,
    Ended,
    Refused(Failure),
}

impl Default for Wanted {
    fn default() -> Self {
        Self { number: 1, rows: 24, columns: 80 }
    }
}

pub async fn connect(
    Extension(workspace): Extension<Arc<Workspace>>,
    Query(wanted): Query<Wanted>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgrade =
        upgrade.max_message_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE).read_buffer_size(READ_BUFFER);
    upgrade.protocols([SOCKET_PROTOCOL]).on_upgrade(move |mut socket| async move {
        // A connection that fails concerns only the page that made it, which makes another.
        let _ = match workspace.terminal(wanted.number, [wanted.rows, wanted.columns]).await {
            Ok(viewer) => relay(&mut socket, viewer).await,
            Err(error) => {
                tell(&mut socket, ToPage::Refused(error.into())).await.and(tell(&mut socket, ToPage::Ended).await)
            }
        };
    })
}

async fn tell(socket: &mut WebSocket, news: ToPage) -> Result<(), axum::Error> {
    socket.send(Message::text(serde_json::to_string(&news).map_err(axum::Error::new)?)).await
}

async fn relay(socket: &mut WebSocket, mut viewer: Viewer) -> Result<(), axum::Error> {
    loop {
        tokio::select! {
            biased;
            message = socket.recv() => {
                let Some(message) = message.transpose()? else { return Ok(()) };
                let answer = take(message, &mut viewer).await;
                if let Some(news) = answer.unwrap_or_else(|error| Some(ToPage::Refused(error.into()))) {
                    tell(socket, news).await?;
                }
            }
            output = viewer.next() => match output {
                Output::Size(size) => tell(socket, ToPage::Size(size)).await?,
                Output::More(bytes) => socket.send(Message::binary(bytes)).await?,
                Output::Replay(bytes) => {
                    tell(socket, ToPage::Replay).await?;
                    socket.send(Message::binary(bytes)).await?;
                }
                Output::Ended => return tell(socket, ToPage::Ended).await,
            }
        }
    }
}

async fn take(message: Message, viewer: &mut Viewer) -> Result<Option<ToPage>> {
    match message {
        Message::Binary(bytes) => viewer.type_in(&bytes)?,
        Message::Text(text) => match serde_json::from_str(&text).map_err(Error::input)? {
            FromPage::Size(size) => viewer.lead(size),
            FromPage::Shown(count) => viewer.take_shown(count),
            FromPage::OnPrompt { command, modes } => viewer.type_in(&pty::on_prompt(&command, modes)?)?,
            FromPage::Close if viewer.is_busy().await => return Ok(Some(ToPage::Busy)),
            FromPage::Close | FromPage::HangUp => viewer.hang_up(),
        },
        _ => {}
    }
    Ok(None)
}
