//! Which of a scenario's assets go where.

use regex::Regex;

use super::index::Asset;
use crate::text::shell_word;

/// `*` and `?` stay within a name, and `**` crosses folders. A folder's name takes all that it holds.
pub fn matching<'a>(asset: &Asset, names: &'a [String]) -> Vec<&'a String> {
    let pattern = regex::escape(asset.file.trim_start_matches("./").trim_end_matches('/'))
        .replace(r"\*\*/", "(.*/)?")
        .replace(r"\*\*", ".*")
        .replace(r"\*", "[^/]*")
        .replace(r"\?", "[^/]");
    let pattern = Regex::new(&format!("^{pattern}(/.*)?$")).ok();
    names.iter().filter(|name| pattern.as_ref().is_some_and(|pattern| pattern.is_match(name))).collect()
}

/// The node runs these commands in the scenario's folder.
pub fn install_commands(asset: &Asset, name: &str) -> String {
    let folder = asset.target.trim_end_matches('/');
    let path = match asset.target.starts_with('/') {
        true => format!("{folder}/{name}"),
        false => format!("/root/{}/{name}", folder.trim_start_matches('~')).replace("//", "/"),
    };
    let from = shell_word(&format!("assets/{name}"));
    let to = shell_word(&path);
    let chmod = asset.chmod.as_ref().map(|mode| format!("chmod -- {} {to}\n", shell_word(mode)));
    format!("install -D -m 644 {from} {to}\n{}", chmod.unwrap_or_default())
}
