//! The logs of a cluster's processes, as evidence of a start that failed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Doing, Result};
use crate::paths::{Paths, remove_dir, write_private};
use crate::text;

/// A node's log is its console, to which systemd sends control sequences, control strings and short escapes.
static ESCAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\x1b(\[[0-?]*[ -/]*[@-~]|[\]P][^\x07\x1b\n]*(\x07|\x1b\\)?|[ -/]*[0-~])|[\r\x0e\x0f]").ok()
});

/// The lines of a log that say something.
fn plain(log: &Path) -> String {
    let bytes = fs::read(log).unwrap_or_default();
    let raw = String::from_utf8_lossy(&bytes);
    let stripped = ESCAPES.as_ref().map_or_else(|| raw.clone(), |escapes| escapes.replace_all(&raw, ""));
    text::printable(&text::joined(stripped.lines().filter(|line| !line.trim().is_empty()), "\n"))
}

/// Completes a sentence whose subject is the log.
pub fn ending(log: &Path) -> String {
    match text::tail(&plain(log), 20) {
        tail if tail.is_empty() => "is empty".to_owned(),
        tail => format!("ends:\n{tail}"),
    }
}

/// Copies the logs in the cluster's folder `state` in place of those of the last failed start, and returns where.
pub fn keep(state: &Path, paths: &Paths) -> Result<Option<PathBuf>> {
    let entries = fs::read_dir(state).doing("list the cluster's logs")?.flatten();
    let logs: Vec<_> = entries.filter(|entry| entry.path().extension().is_some_and(|end| end == "log")).collect();
    if logs.is_empty() {
        return Ok(None);
    }
    let folder = paths.home.join("clusters/failed-start");
    remove_dir(&folder)?;
    logs.iter().try_for_each(|log| write_private(&folder.join(log.file_name()), plain(&log.path()) + "\n"))?;
    Ok(Some(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_console_is_shown_without_its_escapes() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let reset = "\x1bc\x1b[!p\x1b]104\x07\x1b[?7h\x1b[6n\x1b[32766;32766H\x1bP+q6E616D65\x1b\\\x1b(B\r\r\n";
        fs::write(&log, reset).unwrap();
        assert_eq!(ending(log.path()), "is empty");

        fs::write(&log, format!("[\x1b[0;1;31mFAILED\x1b[0m] kubelet\r\n{reset}")).unwrap();
        assert_eq!(ending(log.path()), "ends:\n[FAILED] kubelet");
    }
}
