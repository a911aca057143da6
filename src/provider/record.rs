//! What podlab remembers about a cluster that it made.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Doing, Error, Result};
use crate::paths::write_private;
use crate::progress::Progress;
use crate::text;

const FILE: &str = "cluster.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    record: T,
}

enum Stored<T> {
    Absent,
    Whole(T),
    Damaged { bytes: Vec<u8>, how: String },
}

/// `None` when `folder` has no record. A damaged one is an error, since its cluster may still be running.
pub fn read<T: DeserializeOwned>(folder: &Path) -> Result<Option<T>> {
    match load(folder)? {
        Stored::Absent => Ok(None),
        Stored::Whole(record) => Ok(Some(record)),
        Stored::Damaged { how, .. } => {
            let provider = folder.file_name().unwrap_or_default().display();
            Err(Error::environment(format!("{} is damaged: {how}", folder.join(FILE).display())).hint(format!(
                "`podlab --provider {provider} cluster down` keeps a copy of the file, and lets you start afresh"
            )))
        }
    }
}

/// Copies a damaged record to beside `folder`, so that it outlasts the cluster, and returns where.
pub fn keep_if_damaged<T: DeserializeOwned>(folder: &Path) -> Result<Option<PathBuf>> {
    let Stored::Damaged { bytes, .. } = load::<T>(folder)? else { return Ok(None) };
    // The copy is named by its contents, so that no copy replaces a different one.
    let copy = folder.with_extension(format!("damaged-{}.json", &crate::crypto::digest(&bytes)[..8]));
    write_private(&copy, bytes).map(|()| Some(copy))
}

pub fn tell_of_copy(copy: &Path, progress: &Progress) {
    progress.note(format!("The damaged record is kept as {}", copy.display()));
}

fn load<T: DeserializeOwned>(folder: &Path) -> Result<Stored<T>> {
    let path = folder.join(FILE);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Stored::Absent),
        result => result.doing(format!("read {}", path.display()))?,
    };
    let parsed = match serde_json::from_slice::<Versioned<serde_json::Value>>(&bytes) {
        Ok(Versioned { format: FORMAT, record }) => serde_json::from_value(record),
        Ok(Versioned { format, .. }) => {
            return Err(Error::environment(format!("{} has the unknown format {format}", path.display()))
                .hint("upgrade podlab, or run `podlab cluster down` with the version that made the cluster"));
        }
        Err(error) => Err(error),
    };
    let how = match parsed {
        Ok(record) => return Ok(Stored::Whole(record)),
        Err(_) if bytes.is_empty() => "it is empty".to_owned(),
        Err(error) if error.is_eof() => "it is cut short".to_owned(),
        Err(error) => format!("it is not a cluster's record ({})", text::shorten(&error.to_string(), 100)),
    };
    Ok(Stored::Damaged { bytes, how })
}

pub fn write(folder: &Path, record: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(&Versioned { format: FORMAT, record }).doing("record the cluster")?;
    write_private(&folder.join(FILE), bytes)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_record_reads_back_and_a_later_format_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), &json!({"marker": "a"})).unwrap();
        assert_eq!(read::<Value>(folder.path()).unwrap(), Some(json!({"marker": "a"})));

        std::fs::write(folder.path().join(FILE), r#"{"format": 2}"#).unwrap();
        assert!(read::<Value>(folder.path()).unwrap_err().cause.contains("unknown format 2"));
    }

    #[test]
    fn a_damaged_record_says_how_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        for (contents, how) in [
            ("", "it is empty"),
            (r#"{"format": 1, "nod"#, "it is cut short"),
            ("\0\0\0", "it is not a cluster's record"),
            (r#"{"nodes": 2}"#, "missing field `format`"),
            (r#"{"format": 1, "nodes": "two"}"#, "invalid type"),
        ] {
            std::fs::write(folder.path().join(FILE), contents).unwrap();
            let error = read::<std::collections::BTreeMap<String, u32>>(folder.path()).unwrap_err();
            assert!(error.cause.contains("cluster.json is damaged") && error.cause.contains(how), "{error}");
        }
    }
}
