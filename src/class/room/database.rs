//! The class on disk. Nothing is acknowledged until it is there, and writes that arrive together share one commit.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use super::Class;
use super::state::{Learner, ReportedResult, State};
use crate::error::{Doing, Error, Result};
use crate::store::{Database, Json};

const FILE: &str = "class.db";
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
/// Lets writes gather. Without it, a fast disk would be given a commit for every report.
const COMMIT_PAUSE: Duration = Duration::from_millis(10);

/// A key and its JSON.
pub struct Record(String, String);

impl Record {
    fn new(key: String, value: &impl Serialize) -> Result<Self> {
        Ok(Self(key, serde_json::to_string(value).doing("write the class down")?))
    }

    pub fn class(class: &Class) -> Result<Self> {
        Self::new("class".to_owned(), class)
    }

    pub fn learner(learner: &Learner) -> Result<Self> {
        Self::new(format!("learner/{}", learner.number), learner)
    }

    pub fn result(reported: &ReportedResult) -> Result<Self> {
        Self::new(format!("result/{}/{}", reported.learner, reported.result.lab), reported)
    }
}

/// The folders of the classes that have been taught from `home`, oldest first.
pub fn classes(home: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(home.join("classes")).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|folder| Database::exists(folder, FILE)).collect();
    folders.sort();
    folders
}

fn all<T: DeserializeOwned>(database: &rusqlite::Connection, pattern: &str) -> rusqlite::Result<Vec<T>> {
    let mut query = database.prepare("SELECT value FROM records WHERE key GLOB ?")?;
    query.query_map([pattern], |row| row.get(0).map(|Json(value)| value))?.collect()
}

/// `None` for a class that was cut short before its first write.
pub fn read(folder: &Path) -> Result<Option<State>> {
    let database = Database::open(folder, FILE, &MIGRATIONS)?;
    let (class, learners, results, journal_mode) = database.with(|connection| {
        let snapshot = connection.transaction()?;
        let learners = all(&snapshot, "learner/*")?;
        let results = all(&snapshot, "result/*")?;
        let journal_mode: String = snapshot.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
        Ok((all(&snapshot, "class")?.pop(), learners, results, journal_mode))
    })?;
    if class.is_none() && journal_mode == "wal" {
        return Err(database.damaged(format!("the class was in {FILE}-wal, which is missing or empty")));
    }
    Ok(class.map(|class| State::new(class, learners, results)))
}

type Write = (Vec<Record>, oneshot::Sender<Result<()>>);

pub struct ClassDatabase(mpsc::Sender<Write>);

impl ClassDatabase {
    pub fn open(folder: &Path) -> Result<Self> {
        let database = Database::open(folder, FILE, &MIGRATIONS)?;
        // With no write-ahead log, all that was acknowledged is in the one file, whose loss cannot go unnoticed.
        let durable = "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL";
        database.with(|connection| connection.execute_batch(durable))?;
        let (sender, queue) = mpsc::channel::<Write>();
        let scribe = move || {
            while let Ok(first) = queue.recv() {
                let writes: Vec<Write> = std::iter::once(first).chain(queue.try_iter()).collect();
                let result = database.atomically(|connection| {
                    let mut put = connection.prepare("INSERT OR REPLACE INTO records VALUES (?, ?)")?;
                    let mut records = writes.iter().flat_map(|(records, _)| records);
                    records.try_for_each(|Record(key, value)| put.execute((key, value)).map(drop))
                });
                writes.into_iter().for_each(|(_, done)| drop(done.send(result.clone())));
                std::thread::sleep(COMMIT_PAUSE);
            }
        };
        std::thread::Builder::new().spawn(scribe).doing("start writing the class down")?;
        Ok(Self(sender))
    }

    /// Takes its place in the queue at once. The future ends when the records are on the disk.
    pub fn write(&self, records: Vec<Record>) -> impl Future<Output = Result<()>> + use<> {
        let (done, written) = oneshot::channel();
        let _ = self.0.send((records, done));
        async { written.await.unwrap_or_else(|_| Err(Error::environment("the class can no longer be written down"))) }
    }
}
