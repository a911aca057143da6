//! A running `podlab web`.

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::{Server, User, http};

pub struct Workspace {
    pub server: Server,
    pub link: String,
    /// Such as `127.0.0.1:8139`.
    pub host: String,
    pub key: String,
}

/// A terminal, as a script would use it.
pub struct Socket(pub WebSocketStream<MaybeTlsStream<TcpStream>>);

pub async fn first_in_feed(url: &str, key: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
    let request = http().get(url).bearer_auth(key);
    let mut feed = request.timeout(std::time::Duration::from_mins(2)).send().await.unwrap();
    let mut unread = Vec::new();
    loop {
        unread.extend(feed.chunk().await.expect("the state to come").unwrap());
        while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
            let state = serde_json::from_slice(unread.drain(..=end).as_slice()).unwrap();
            if is_wanted(&state) {
                return state;
            }
        }
    }
}

impl Workspace {
    pub fn serve(user: &User, arguments: &str) -> Self {
        user.write(".bashrc", "PS1='> '\n");
        let mut command = user.command(&format!("web --port 0 {arguments}"));
        let (server, link) = Server::start(command.env("SHELL", "bash"), "which is private:  ");
        let (host, key) = link.strip_prefix("http://").unwrap().split_once("/#key=").unwrap();
        Self { host: host.to_owned(), key: key.to_owned(), link, server }
    }

    /// A GET when `body` is null.
    pub async fn call(&self, route: &str, body: Value) -> (u16, Value) {
        let url = format!("http://{}/v1/{route}", self.host);
        let request = if body.is_null() { http().get(url) } else { http().post(url).body(body.to_string()) };
        let response = request.bearer_auth(&self.key).send().await.unwrap();
        (response.status().as_u16(), serde_json::from_str(&response.text().await.unwrap()).unwrap_or_default())
    }

    /// Reads the feed until a state `is_wanted`.
    pub async fn state_with(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        first_in_feed(&format!("http://{}/v1/feed", self.host), &self.key, is_wanted).await
    }

    pub async fn terminal(&self, number: u32) -> Socket {
        Socket::open(&self.host, &self.key, number).await
    }
}

impl Socket {
    /// `workspace` is its address without `http://`.
    pub async fn open(workspace: &str, key: &str, number: u32) -> Self {
        let mut request = format!("ws://{workspace}/v1/terminal?number={number}").into_client_request().unwrap();
        request.headers_mut().insert("authorization", format!("Bearer {key}").parse().unwrap());
        Self(tokio_tungstenite::connect_async_with_config(request, None, true).await.unwrap().0)
    }

    pub async fn type_in(&mut self, text: &str) {
        self.0.send(Message::binary(text.to_owned())).await.unwrap();
    }

    pub async fn resize(&mut self, rows: u16, columns: u16) {
        self.0.send(Message::text(json!({"size": [rows, columns]}).to_string())).await.unwrap();
    }

    /// Does what the page's button does, and returns the server's answer.
    pub async fn ask_to_close(&mut self) -> Value {
        self.0.send(Message::text("\"close\"")).await.unwrap();
        loop {
            let next = tokio::time::timeout(std::time::Duration::from_mins(2), self.0.next()).await;
            let Message::Text(text) = next.expect("an answer").unwrap().unwrap() else { continue };
            let news: Value = serde_json::from_str(&text).unwrap();
            // These two come unasked, as when another page leaves the terminal.
            if news != "replay" && news.get("size").is_none() {
                return news;
            }
        }
    }

    pub async fn closes(&mut self) {
        let closed = async { while self.0.next().await.is_some_and(|message| message.is_ok()) {} };
        tokio::time::timeout(std::time::Duration::from_mins(2), closed).await.expect("the terminal to be closed");
    }

    /// Reads until the output has `text`, and tells the server of all that it has read.
    pub async fn shows(&mut self, text: &str) {
        let mut seen = String::new();
        while !seen.contains(text) {
            seen.drain(..seen.floor_char_boundary(seen.len().saturating_sub(1000)));
            let next = tokio::time::timeout(std::time::Duration::from_mins(2), self.0.next()).await;
            let Ok(Some(Ok(message))) = next else { panic!("no `{text}` in {seen}") };
            if let Message::Binary(bytes) = message {
                seen += &String::from_utf8_lossy(&bytes);
                self.0.send(Message::text(json!({"shown": bytes.len()}).to_string())).await.unwrap();
            }
        }
    }
}
