//! The book, rendered when it is first asked for. It has a port of its own, so that its scripts cannot read the key.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use tokio::sync::OnceCell;

use crate::book::{Pages, Server};
use crate::catalog::Catalog;
use crate::error::{Doing, Result};
use crate::tutor::Session;

pub struct Book {
    labs: Option<PathBuf>,
    cache: PathBuf,
    url: OnceCell<String>,
    pages: Mutex<Option<Pages>>,
}

impl Book {
    pub fn new(session: &Session) -> Self {
        let url = Default::default();
        let pages = Default::default();
        Self { labs: session.labs.clone(), cache: session.home.settings.paths.cache.clone(), url, pages }
    }

    pub async fn url(&self) -> Result<&String> {
        let serve = async || {
            let labs = self.labs.clone();
            let cache = self.cache.clone();
            let render = move || Pages::render(&Catalog::open(labs.as_deref())?.course()?, &cache);
            let pages = tokio::task::spawn_blocking(render).await.doing("render the book")??;
            let server = Server::bind(0).await?;
            let url = server.url()?;
            tokio::spawn(server.serve(&pages));
            *self.pages.lock().unwrap_or_else(PoisonError::into_inner) = Some(pages);
            Ok(url)
        };
        self.url.get_or_try_init(serve).await
    }

    pub fn remove(&self) {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
