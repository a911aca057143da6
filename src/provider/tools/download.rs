//! One checksummed download.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::error::{Doing, Error, Result};
use crate::network;
use crate::progress::Progress;

pub const STALL_LIMIT: Duration = Duration::from_mins(1);

/// Downloads into a file with no name in `folder`, so that even a killed process leaves no part of it behind.
/// A slow line may take any time; one that is silent for `stall_limit` fails.
pub async fn verified(
    url: &str,
    sha256: &str,
    folder: &Path,
    stall_limit: Duration,
    progress: &Progress,
) -> Result<File> {
    let fetching = format!("download {url}");
    network::require_online(&fetching)?;
    let saving = format!("write in {}", folder.display());
    let request = client(url, stall_limit).doing(&fetching)?.get(url);
    let mut response = request.send().await.doing(&fetching)?;
    if !response.status().is_success() {
        return Err(Error::environment(format!("could not {fetching}: the server answered {}", response.status())));
    }
    let total = response.content_length().map(|bytes| format!(" of {}", bytes >> 20)).unwrap_or_default();
    let mut file = tempfile::tempfile_in(folder).doing(&saving)?;
    let mut digest = Sha256::new();
    let mut received = 0;
    while let Some(chunk) = response.chunk().await.doing(&fetching)? {
        file.write_all(&chunk).doing(&saving)?;
        digest.update(&chunk);
        let mebibytes_before = received >> 20;
        received += chunk.len();
        if received >> 20 != mebibytes_before {
            progress.detail(format!("{}{total} MiB", received >> 20));
        }
    }
    let found = hex::encode(digest.finalize());
    if found != sha256 {
        return Err(Error::environment(format!("{url} has the SHA-256 checksum {found}, and should have {sha256}")));
    }
    file.rewind().doing(&saving)?;
    Ok(file)
}

fn client(url: &str, stall_limit: Duration) -> reqwest::Result<reqwest::Client> {
    crate::crypto::install_tls();
    let builder = reqwest::Client::builder()
        .user_agent(network::USER_AGENT)
        .connect_timeout(stall_limit)
        .read_timeout(stall_limit);
    let is_loopback = |url: reqwest::Url| url.host_str().is_some_and(network::is_loopback);
    if reqwest::Url::parse(url).is_ok_and(is_loopback) { builder.no_proxy() } else { builder }.build()
}
