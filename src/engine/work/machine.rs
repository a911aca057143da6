//! The kubelet's files and units on a node, which cleanup puts back as they were.

use base64::prelude::*;

use crate::changes::{Changes, Content, Machine};
use crate::crypto::digest;
use crate::engine::{Link, run_on_node};
use crate::error::{Error, Result};
use crate::text::{gist, joined, shell_word};

async fn run(link: &Link, node: &str, script: &str) -> Result<String> {
    match run_on_node(link.provider.as_ref(), node, script).await? {
        (0, said) => Ok(said),
        (_, said) => Err(Error::environment(format!("a command on {node} failed: {}", gist(&said, 200)))),
    }
}

fn parse(said: &str) -> Machine {
    let mut machine = Machine::default();
    for line in said.lines() {
        let mut words = line.split(' ');
        let kind = words.next().unwrap_or_default();
        let mut decoded = words.map(|word| String::from_utf8(BASE64_STANDARD.decode(word).ok()?).ok());
        let Some(name) = decoded.next().flatten() else { continue };
        let content = match (kind, decoded.next().flatten()) {
            ("unit", state) => {
                // One that fails again and again is `activating`, and has been told to run.
                machine.units.insert(name, !matches!(state.as_deref(), Some("inactive" | "failed")));
                continue;
            }
            ("file", Some(text)) => Content::Text(text),
            ("link", Some(target)) => Content::Link(target),
            _ => Content::Other(digest(line)),
        };
        machine.files.insert(name, content);
    }
    machine
}

pub(super) async fn read(link: &Link, node: &str) -> Result<Machine> {
    Ok(parse(&run(link, node, include_str!("../node/read.sh")).await?))
}

/// The commands that make the changes again on `node`. `None` if it has none.
fn script(changes: &Changes, node: &str) -> Option<String> {
    let mut lines = Vec::new();
    let mut kubelet_reads_them = false;
    for file in changes.files.iter().filter(|file| file.node.as_deref() == Some(node)) {
        let path = shell_word(&file.path);
        let folder = format!("mkdir -p \"$(dirname {path})\"");
        lines.push(match &file.after {
            None => format!("rm -f {path}"),
            Some(Content::Link(target)) => format!("{folder}; ln -sfn {} {path}", shell_word(target)),
            Some(Content::Text(text)) => {
                format!(
                    "{folder}; [ ! -L {path} ] || rm {path}; echo {} | base64 -d >{path}",
                    BASE64_STANDARD.encode(text)
                )
            }
            Some(Content::Other(_)) => continue,
        });
        kubelet_reads_them |= !file.path.starts_with("/etc/kubernetes/manifests/");
    }
    // A learner's own unit may fail to start, as it did for them.
    lines.extend(
        kubelet_reads_them.then(|| "systemctl daemon-reload; systemctl try-restart kubelet || true".to_owned()),
    );
    for unit in changes.units.iter().filter(|unit| unit.node == node) {
        let verb = if unit.is_started { "start" } else { "stop" };
        lines.push(format!("systemctl {verb} {} || true", shell_word(&unit.unit)));
    }
    (!lines.is_empty()).then(|| joined(lines, "\n"))
}

pub(super) async fn apply(link: &Link, node: &str, changes: &Changes) -> Result<()> {
    match script(changes, node) {
        Some(script) => run(link, node, &script).await.map(drop),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::FileChange;

    #[test]
    fn a_file_with_any_name_and_text_is_written_back_as_it_was_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a b/$(c)'d").to_string_lossy().into_owned();
        let text = "x: '$HOME'\r\n\n";
        let said = format!("file {} {}\nnoise", BASE64_STANDARD.encode(&path), BASE64_STANDARD.encode(text));
        let after = parse(&said).files.remove(&path);
        let file = FileChange { node: Some("node2".to_owned()), path: path.clone(), before: None, after };
        let changes = Changes { files: vec![file], ..Changes::default() };
        assert_eq!(script(&changes, "node1"), None);

        let commands = format!("systemctl() {{ :; }}\n{}", script(&changes, "node2").unwrap());
        assert!(std::process::Command::new("sh").args(["-ec", &commands]).status().unwrap().success());
        assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    }
}
