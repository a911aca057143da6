//! A root shell on a node, over SSH, so that it needs neither the kubelet nor the API server.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::debian::unpacked_command;
use crate::error::{Doing, Error, Result};
use crate::paths::{remove_file, write_private};
use crate::process;
use crate::text::joined;

const CLIENT_KEY: &str = "shell.key";
const KNOWN_HOSTS: &str = ".ssh/known_hosts";
const NODE_KEY: &str = "node.key";

/// What a node needs to let this host in, and no one else.
pub struct NodeKeys {
    pub own: Vec<u8>,
    pub authorized: String,
}

fn program(state: &Path, name: &str) -> Command {
    let mut command = unpacked_command(state, "assets/host", name);
    // The client looks for the hosts that it knows under HOME.
    command.env("HOME", state);
    command
}

/// Writes a new key to `file`, and returns its public half.
async fn make_key(state: &Path, file: &str) -> Result<String> {
    // dropbearkey refuses to replace a key, such as that of a saved guest which did not wake.
    remove_file(&state.join(file))?;
    let mut command = tokio::process::Command::from(program(state, "bin/dropbearkey"));
    let said = process::output(command.args(["-t", "ed25519", "-f", file]), Duration::from_mins(1)).await?;
    // The key's comment is dropped, since the client would take it for part of a host's key.
    let public = said.lines().find(|line| line.starts_with("ssh-")).map(|line| joined(line.split(' ').take(2), " "));
    public.ok_or_else(|| Error::environment("dropbearkey made no key"))
}

pub async fn make_keys(state: &Path) -> Result<NodeKeys> {
    let (client, node) = tokio::try_join!(make_key(state, CLIENT_KEY), make_key(state, NODE_KEY))?;
    write_private(&state.join(KNOWN_HOSTS), format!("127.0.0.1 {node}\n"))?;
    Ok(NodeKeys { own: std::fs::read(state.join(NODE_KEY)).doing("read the node's key")?, authorized: client + "\n" })
}

/// The files with which a node can open a shell on each of `nodes`, by their paths on it.
pub fn client_files(state: &Path, nodes: &[&str]) -> Result<[(String, Vec<u8>); 2]> {
    let read = |file| std::fs::read(state.join(file)).doing("read the shell's key");
    let known = String::from_utf8_lossy(&read(KNOWN_HOSTS)?).into_owned();
    let known = joined(nodes.iter().map(|node| known.replacen("127.0.0.1", node, 1)), "");
    Ok([("root/.ssh/id_dropbear".to_owned(), read(CLIENT_KEY)?), (format!("root/{KNOWN_HOSTS}"), known.into_bytes())])
}

/// Lets a process that runs in `folder` open shells too.
pub fn share_keys(state: &Path, folder: &Path) -> Result<()> {
    let copy = |file| write_private(&folder.join(file), std::fs::read(state.join(file)).doing("read the shell's key")?);
    [CLIENT_KEY, KNOWN_HOSTS].into_iter().try_for_each(copy)
}

/// The output of `script`, which must succeed. It is sent as input, since a command may hold only a few kilobytes.
pub async fn run(state: &Path, port: u16, script: &str, limit: Duration) -> Result<String> {
    let mut client = tokio::process::Command::from(command(state, port, "sh -e", false));
    process::output_of(&mut client, script.as_bytes(), limit).await
}

pub fn command(state: &Path, port: u16, script: &str, on_terminal: bool) -> Command {
    let mut command = program(state, "bin/dbclient");
    command.args([if on_terminal { "-t" } else { "-T" }, "-i", CLIENT_KEY, "-p", &port.to_string(), "root@127.0.0.1"]);
    command.arg(script).env_remove("SSH_AUTH_SOCK");
    command
}
