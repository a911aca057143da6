//! The images that podlab pulls unasked, because a pod names them.

use std::fs;
use std::sync::Mutex;
use std::time::Duration;

use super::manifest::is_public;
use super::pull::{self, Source};
use super::store::{ImageStore, short_name};
use crate::error::{ErrorKind, Result};
use crate::paths::Lock;
use crate::progress::{Progress, Update};

/// Past this, the images that were pulled longest ago are dropped.
const CACHE_LIMIT: u64 = 10 << 30;
/// Labs wait for a mistyped name to fail, also where the network swallows every request.
const ANSWER_LIMIT: Duration = Duration::from_secs(10);
/// In the staging folder: the name of the image that is being pulled, and on a second line how far that is.
const NEWS: &str = "staging/news";

/// Brings the image into `store`. It returns `false` if no public registry shows one of that name.
pub async fn pull_on_demand(store: &ImageStore, written: &str) -> Result<bool> {
    let Some(reference) = written.parse().ok().filter(is_public) else { return Ok(false) };
    let name = reference.whole();
    // A mistyped name must not wait for its answer behind another image's download.
    let source = match Source::find(reference, ANSWER_LIMIT).await {
        Err(error) if error.kind == ErrorKind::Input => return Ok(false),
        source => source?,
    };
    let staging = store.begin(&Progress::silent()).await?;
    if store.find(&name).is_some() {
        return Ok(true);
    }
    pull::pull(staging.keeping_within(CACHE_LIMIT), &source, &news_writer(store, &name)).await.map(|_| true)
}

fn news_writer(store: &ImageStore, name: &str) -> Progress {
    let (file, name, last) = (store.folder.join(NEWS), short_name(name).to_owned(), Mutex::new(String::new()));
    Progress::new(move |update| {
        if let (Update::Detail(news), Ok(mut last)) = (update, last.lock())
            && news != *last
        {
            // The pull goes on without its news.
            let _ = crate::paths::write_private(&file, format!("{name}\n{news}"));
            *last = news;
        }
    })
}

/// The image that is being pulled into `store` just now, and how far that is.
pub fn pull_under_way(store: &ImageStore) -> Option<(String, String)> {
    let news = fs::read_to_string(store.folder.join(NEWS)).ok()?;
    let (name, news) = news.split_once('\n')?;
    // A pull that was killed leaves its news behind.
    let is_alive = Lock::is_held(&store.lock_file()).unwrap_or_default();
    is_alive.then(|| (name.to_owned(), news.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn no_other_address_is_asked() {
        let canary = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        canary.set_nonblocking(true).unwrap();
        let address = canary.local_addr().unwrap();
        let store = ImageStore { folder: "/nowhere".into() };
        for name in [format!("{address}/app:1"), format!("{address}/docker.io/app"), format!("docker.io@{address}/app")]
        {
            assert!(!pull_on_demand(&store, &name).await.unwrap(), "{name}");
        }
        assert_eq!(canary.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);

        let names = ["alpine", "index.docker.io/a/b", "quay.io/a/b", "quay.io:81/a/b", "quay.io.test/a", "localhost/a"];
        assert_eq!(names.map(|name| is_public(&name.parse().unwrap())), [true, true, true, false, false, false]);
    }

    #[tokio::test]
    async fn a_pull_is_under_way_only_while_its_podlab_lives() {
        let folder = tempfile::tempdir().unwrap();
        let store = ImageStore { folder: folder.path().into() };
        let staging = store.begin(&Progress::silent()).await.unwrap();
        let news = news_writer(&store, "docker.io/library/alpine:3");
        news.detail("1 of 3 MiB");
        assert_eq!(pull_under_way(&store), Some(("alpine:3".into(), "1 of 3 MiB".into())));

        drop(staging);
        news.detail("2 of 3 MiB");

        assert!(store.folder.join(NEWS).exists());
        // Another test's child may hold the lock's descriptor until it calls `exec`.
        drop(Lock::take(&store.lock_file(), || ()).await.unwrap());
        assert_eq!(pull_under_way(&store), None);
    }
}
