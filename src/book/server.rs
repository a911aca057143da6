//! Serves the rendered book to this machine only.

use std::net::Ipv4Addr;

use tokio::net::TcpListener;
use tower_http::services::{ServeDir, ServeFile};

use super::Pages;
use crate::error::{Doing, Result};

pub struct Server(TcpListener);

impl Server {
    pub async fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.doing(format!("listen on port {port}"));
        listener.map(Self).map_err(|error| error.hint("choose another with --port, or any free one with `--port 0`"))
    }

    pub fn url(&self) -> Result<String> {
        Ok(format!("http://{}/", self.0.local_addr().doing("find the book's address")?))
    }

    pub fn serve(self, pages: &Pages) -> impl Future<Output = Result<()>> + use<> {
        let files = ServeDir::new(pages.pages()).not_found_service(ServeFile::new(pages.pages().join("404.html")));
        async { axum::serve(self.0, axum::Router::new().fallback_service(files)).await.doing("serve the book") }
    }
}
