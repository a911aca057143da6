//! The real API server over plain HTTP, with a hook that sees each request and answer, and may hold or change it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::thread::spawn;

use super::{Server, User};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Leg {
    /// The start of a request, which the server has not seen yet.
    Asking,
    /// A piece of its answer, which the client has not seen yet.
    Answering,
}

/// It is given the request's method and target. Emptying the bytes closes the connection.
type Hook = dyn Fn(&str, Leg, &mut Vec<u8>) + Send + Sync;

pub struct Wire {
    pub address: String,
    _proxy: Server,
}

impl Wire {
    pub fn to_cluster_of(owner: &User) -> Self {
        let mut command = owner.command("kubectl proxy --port=0");
        // It logs an error for each watch that is closed.
        let (proxy, address) = Server::start(command.stderr(Stdio::null()), "Starting to serve on ");
        Self { address, _proxy: proxy }
    }

    /// A new user, all of whose requests pass the hook.
    pub fn tapped(&self, hook: impl Fn(&str, Leg, &mut Vec<u8>) + Send + Sync + 'static) -> User {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, server, hook) = (listener.local_addr().unwrap(), self.address.clone(), Arc::new(hook));
        spawn(move || {
            for near in listener.incoming().flatten() {
                let (far, request) = (TcpStream::connect(&server).unwrap(), Arc::new(Mutex::default()));
                for (from, to, leg) in [(&near, &far, Leg::Asking), (&far, &near, Leg::Answering)] {
                    let (from, to, request, hook) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), request.clone(), hook.clone());
                    spawn(move || carry(from, to, leg, &request, &*hook));
                }
            }
        });
        User::new().with_server(address)
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, leg: Leg, request: &Mutex<String>, hook: &Hook) {
    let mut buffer = vec![0; 1 << 16];
    let _ = to.set_nodelay(true);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let mut bytes = buffer[..count].to_vec();
        let line = String::from_utf8_lossy(&bytes).split_once(" HTTP/1.1\r\n").map(|(line, _)| line.to_owned());
        if leg == Leg::Answering || line.is_some() {
            let line = line.filter(|_| leg == Leg::Asking).inspect(|line| request.lock().unwrap().clone_from(line));
            let line = line.unwrap_or_else(|| request.lock().unwrap().clone());
            hook(&line, leg, &mut bytes);
        }
        if bytes.is_empty() || to.write_all(&bytes).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
