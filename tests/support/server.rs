//! A program that runs beside a test.

use std::io::{BufRead, BufReader};
use std::net::Ipv4Addr;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};
use tokio::net::TcpSocket;

/// Until the tests end, the kernel gives the port to no one who asks for a free one. With 0, it is any that is free.
/// A server that is given its number can still listen on it, since the socket that holds it does not.
pub fn reserve_port(number: u16) -> std::io::Result<u16> {
    let socket = Box::leak(Box::new(TcpSocket::new_v4()?));
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::UNSPECIFIED, number).into())?;
    Ok(socket.local_addr()?.port())
}

/// A server that ends, with its children, when this is dropped.
pub struct Server(pub Child);

impl Server {
    /// Waits for a line of output that holds `announcement`, and returns the rest of that line.
    pub fn start(command: &mut Command, announcement: &str) -> (Self, String) {
        let mut server = Self(command.process_group(0).stdout(Stdio::piped()).spawn().unwrap());
        let mut said = Vec::new();
        let rest = BufReader::new(server.0.stdout.as_mut().unwrap())
            .lines()
            .map_while(Result::ok)
            .inspect(|line| said.push(line.clone()))
            .find_map(|line| Some(line.split_once(announcement)?.1.to_owned()));
        (server, rest.unwrap_or_else(|| panic!("{command:?} ended before it said `{announcement}`: {said:#?}")))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}
