pub mod browser;
mod cluster;
mod registry;
mod relay;
mod server;
mod terminal;
mod user;
mod wire;
mod workspace;

use std::process::Child;
use std::time::{Duration, Instant};

pub use cluster::{Turn, alone, guest, owner, processes, shared};
pub use registry::{Registry, digest};
pub use relay::Relay;
pub use server::{Server, reserve_port};
pub use terminal::Terminal;
pub use user::{Ran, User};
pub use wire::{Leg, Wire};
pub use workspace::{Socket, Workspace};

/// For loopback.
pub fn http() -> reqwest::Client {
    #[expect(deprecated, reason = "podlab builds rustls with ring only")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().build().unwrap()
}

pub fn signal(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// Waits for something that must come about. `look` returns what it saw instead.
#[track_caller]
pub fn eventually(mut look: impl FnMut() -> Result<(), String>) {
    let began = Instant::now();
    while let Err(seen) = look() {
        assert!(began.elapsed() < Duration::from_mins(3), "gave up waiting: {seen}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
