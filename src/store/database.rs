//! One SQLite file with a format version, which several podlabs may share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Row, ToSql, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::damage::{self, damaged};
use crate::error::{Doing, Error, FREE_SOME_SPACE, Result, root_cause};
use crate::paths::make_private_dir;

#[derive(Debug, Clone)]
pub struct Database {
    connection: Arc<Mutex<Connection>>,
    path: PathBuf,
}

/// A value kept in a column as JSON.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let text =
            serde_json::to_string(&self.0).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        text.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

fn failure(path: &Path, error: &rusqlite::Error) -> Error {
    let hint = match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::DiskFull) => FREE_SOME_SPACE,
        Some(rusqlite::ErrorCode::NotADatabase | rusqlite::ErrorCode::DatabaseCorrupt) => return damaged(path, error),
        _ if matches!(error, rusqlite::Error::FromSqlConversionFailure(..) | rusqlite::Error::Utf8Error(..)) => {
            return damaged(path, format!("a record cannot be read: {}", root_cause(error)));
        }
        _ => "check that the folder is writable, or set PODLAB_HOME to another",
    };
    Error::environment(format!("could not use {}: {error}", path.display())).hint(hint)
}

/// The file appears whole or not at all, so an empty one is never a podlab's work in progress.
fn create(folder: &Path, path: &Path, migrations: &[&str]) -> Result<()> {
    let activity = format!("create {}", path.display());
    let draft = tempfile::NamedTempFile::new_in(folder).doing(&activity)?.into_temp_path();
    let fill = || {
        let mut connection = Connection::open(&draft)?;
        connection.pragma_update(None, "journal_mode", "MEMORY")?;
        let transaction = connection.transaction()?;
        migrate(&transaction, migrations)?;
        transaction.commit()
    };
    fill().map_err(|error| failure(path, &error))?;
    match draft.persist_noclobber(path) {
        // Another podlab was quicker.
        Err(refused) if refused.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(()),
        result => result.doing(activity),
    }
}

impl Database {
    /// Whether there is such a database, or what is left of one.
    pub fn exists(folder: &Path, name: &str) -> bool {
        folder.join(name).is_file() || damage::journal_of(&folder.join(name)).is_some()
    }

    /// Entry `n` of `migrations` takes the file from format `n` to format `n + 1`.
    pub fn open(folder: &Path, name: &str, migrations: &[&str]) -> Result<Self> {
        make_private_dir(folder)?;
        let path = folder.join(name);
        damage::check_files(&path)?;
        if !path.exists() {
            create(folder, &path, migrations)?;
        }
        let connection = Connection::open(&path).map_err(|error| failure(&path, &error))?;
        let database = Self { connection: Arc::new(Mutex::new(connection)), path };
        let (format, flaw) = database.with(|connection| {
            connection.busy_timeout(Duration::from_secs(30))?;
            connection.pragma_update(None, "foreign_keys", true)?;
            let snapshot = connection.transaction()?;
            Ok((format_of(&snapshot)?, damage::flaw(&snapshot, &database.path)?))
        })?;
        if let Some(flaw) = flaw.or((format == 0).then(|| "it holds nothing of podlab's".to_owned())) {
            return Err(database.damaged(flaw));
        }
        if format > migrations.len() {
            let cause = format!("{} has format {format}, from a newer podlab", database.path.display());
            return Err(Error::environment(cause).hint("upgrade podlab"));
        }
        if format < migrations.len() {
            database.atomically(|connection| migrate(connection, migrations))?;
        }
        Ok(database)
    }

    pub fn damaged(&self, how: impl std::fmt::Display) -> Error {
        damaged(&self.path, how)
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&mut self.connection.lock().unwrap_or_else(PoisonError::into_inner))
            .map_err(|error| failure(&self.path, &error))
    }

    pub fn atomically<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }

    pub fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.with(|connection| connection.execute(sql, values).map(drop))
    }

    /// The one row that `sql` is sure to give.
    pub fn row<T>(&self, sql: &str, values: impl Params, read: impl FnOnce(&Row) -> rusqlite::Result<T>) -> Result<T> {
        self.with(|connection| connection.query_row(sql, values, read))
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|connection| connection.prepare(sql)?.query_map(values, read)?.collect())
    }

    pub fn json<T: DeserializeOwned>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        self.with(|connection| connection.query_row(sql, values, |row| row.get(0).map(|Json(value)| value)).optional())
    }
}

fn format_of(connection: &Connection) -> rusqlite::Result<usize> {
    connection.pragma_query_value(None, "user_version", |row| row.get::<_, u16>(0)).map(usize::from)
}

fn migrate(connection: &Connection, migrations: &[&str]) -> rusqlite::Result<()> {
    // The format is read again under the lock, since another podlab may just have migrated the file.
    for (format, migration) in (1_u16..).zip(migrations).skip(format_of(connection)?) {
        connection.execute_batch(migration)?;
        connection.pragma_update(None, "user_version", format)?;
    }
    Ok(())
}
