//! Finds the damage that SQLite would pass over in silence, and changes no damaged file.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::error::{Doing, Error, Result};

/// The sizes of the headers in a write-ahead log, from <https://sqlite.org/fileformat.html>.
const LOG_HEADER: u64 = 32;
const FRAME_HEADER: u64 = 24;
/// Where the log's index counts the committed frames, from <https://sqlite.org/walformat.html>.
const FRAME_COUNT_AT: usize = 16;

pub(super) fn damaged(path: &Path, how: impl Display) -> Error {
    Error::environment(format!("{} is damaged: {how}", path.display()))
        .hint("it is kept as it is; put a copy back, or move the file aside to start afresh")
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn length(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.len())
}

/// A file beside the database that holds some of its pages.
pub(super) fn journal_of(path: &Path) -> Option<PathBuf> {
    ["-journal", "-wal"].map(|suffix| beside(path, suffix)).into_iter().find(|file| length(file).is_some_and(|n| n > 0))
}

/// Finds the damage that must be known before SQLite opens the file, since SQLite would delete or apply a journal that does not fit.
pub(super) fn check_files(path: &Path) -> Result<()> {
    // The journal is looked for first, since another podlab may be creating the database and then writing to it.
    match (journal_of(path), length(path)) {
        (Some(journal), None) => Err(damaged(&journal, format!("{} is missing beside it", path.display()))),
        (_, None) => Ok(()),
        // SQLite takes a file of one byte for an empty one.
        (_, Some(0 | 1)) => Err(damaged(path, "it is empty")),
        _ => check_log(path),
    }
}

/// What is wrong with an open database. The connection must be in a transaction, so that no writer is midway.
pub(super) fn flaw(connection: &Connection, path: &Path) -> rusqlite::Result<Option<String>> {
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    // SQLite fills a last page that was cut short with zeros.
    let page_size = page_size(connection)?;
    if length(path).is_some_and(|length| !length.is_multiple_of(page_size)) {
        return Ok(Some("it is cut short".to_owned()));
    }
    Ok((verdict != "ok").then(|| format!("SQLite finds \"{}\"", verdict.lines().last().unwrap_or_default())))
}

fn page_size(connection: &Connection) -> rusqlite::Result<u64> {
    connection.pragma_query_value(None, "page_size", |row| row.get::<_, u32>(0)).map(u64::from)
}

fn committed_frames(path: &Path) -> Option<i64> {
    let index = std::fs::read(beside(path, "-shm")).ok()?;
    Some(u32::from_ne_bytes(*index.get(FRAME_COUNT_AT..)?.first_chunk()?).into())
}

/// podlab 0.1.0 kept a class's latest changes in a write-ahead log. SQLite reads such a log up to its first bad frame,
/// and then deletes it. So a copy is read first, and compared with what the log's index says was committed.
fn check_log(path: &Path) -> Result<()> {
    let log = beside(path, "-wal");
    let committed = committed_frames(path);
    if committed.is_none() && !log.exists() {
        return Ok(());
    }
    let activity = format!("check {}", log.display());
    let scratch = tempfile::tempdir_in(path.parent().unwrap_or(Path::new("."))).doing(&activity)?;
    let copy = scratch.path().join("copy");
    std::fs::copy(path, &copy).doing(&activity)?;
    let log_length = match std::fs::copy(&log, beside(&copy, "-wal")) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
        copied => Some(copied.doing(&activity)?),
    };
    if committed != committed_frames(path) {
        // A living podlab is writing to it, and the copy may be of two moments.
        return Ok(());
    }
    let (readable, page_size) = replay(&copy).map_err(|error| damaged(path, error))?;
    let ends_midway = |length: u64| length > 0 && length % (FRAME_HEADER + page_size) != LOG_HEADER;
    let how = match (committed, log_length) {
        (Some(1..), None) => "it is missing".to_owned(),
        (Some(committed), Some(_)) if readable < committed => {
            format!("only {} of its {committed} pages can be read", readable.max(0))
        }
        (None, Some(length)) if ends_midway(length) => "it is cut short".to_owned(),
        _ => return Ok(()),
    };
    let name = path.file_name().unwrap_or_default().display();
    std::fs::rename(&copy, beside(path, ".rest")).doing(&activity)?;
    Err(Error::environment(format!("{} is damaged: {how}, so the latest changes are lost", log.display()))
        .hint("the files are kept as they are; put a copy of them back if you have one")
        .hint(format!(
            "or go on with what could be read: move {name}, {name}-wal and {name}-shm aside, and rename {name}.rest to {name}"
        )))
}

/// Moves the log into the database. Returns how many frames it had, and the size of a page.
fn replay(path: &Path) -> rusqlite::Result<(i64, u64)> {
    let connection = Connection::open(path)?;
    Ok((connection.query_row("PRAGMA wal_checkpoint", [], |row| row.get(1))?, page_size(&connection)?))
}
