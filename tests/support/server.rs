//! A program that runs beside a test.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};

/// A server that ends, with its children, when this is dropped.
pub struct Server(pub Child);

impl Server {
    /// Waits for a line of output that holds `announcement`, and returns the rest of that line.
    pub fn start(command: &mut Command, announcement: &str) -> (Self, String) {
        let mut server = Self(command.process_group(0).stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(server.0.stdout.as_mut().unwrap()).lines();
        let rest = lines.find_map(|line| Some(line.ok()?.split_once(announcement)?.1.to_owned()));
        (server, rest.unwrap_or_else(|| panic!("{command:?} ended before it said `{announcement}`")))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}
