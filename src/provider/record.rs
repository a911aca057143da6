//! What podlab remembers about a cluster that it made.

use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Doing, Error, Result};
use crate::paths::write_private;

const FILE: &str = "cluster.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    record: T,
}

/// `None` when `folder` has no record. A damaged one counts as none: it proves nothing to be podlab's.
pub fn read<T: DeserializeOwned>(folder: &Path) -> Result<Option<T>> {
    let path = folder.join(FILE);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        result => result.doing(format!("read {}", path.display()))?,
    };
    match serde_json::from_slice::<Versioned<serde_json::Value>>(&bytes) {
        Ok(Versioned { format: FORMAT, record }) => Ok(serde_json::from_value(record).ok()),
        Ok(Versioned { format, .. }) => {
            Err(Error::environment(format!("{} has the unknown format {format}", path.display()))
                .hint("upgrade podlab, or run `podlab cluster down` with the version that made the cluster"))
        }
        Err(_) => Ok(None),
    }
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

        std::fs::write(folder.path().join(FILE), "{").unwrap();
        assert_eq!(read::<Value>(folder.path()).unwrap(), None);
    }
}
