pub mod browser;
mod cluster;
mod fake;
mod registry;
mod relay;
mod schedule;
mod server;
mod terminal;
mod user;
mod wire;
mod workspace;

use std::process::Child;
use std::time::{Duration, Instant};

pub use cluster::{alone, guest, owner, processes, shared, turn};
pub use fake::{Fake, Fault, on_fake};
pub use registry::{Registry, digest};
pub use relay::Relay;
pub use schedule::{Group, Turn, tell};
pub use server::{Server, reserve_port};
pub use terminal::Terminal;
pub use user::{Ran, User};
pub use wire::{Leg, Wire};
pub use workspace::{Socket, Workspace, first_in_feed};

/// For loopback.
pub fn http() -> reqwest::Client {
    #[expect(deprecated, reason = "podlab builds rustls with ring only")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // While a test blocks its runtime, the client would not notice that a server has closed an idle connection.
    reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap()
}

pub fn signal(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// Waits for something that must come about. `look` returns what it saw instead.
#[track_caller]
pub fn eventually(mut look: impl FnMut() -> Result<(), String>) {
    let began = Instant::now();
    loop {
        let looked = Instant::now();
        let Err(seen) = look() else { return };
        assert!(began.elapsed() < Duration::from_mins(3), "gave up waiting: {seen}");
        // A look that runs kubectl takes CPU from what it waits for, so the costlier looks are taken less often.
        std::thread::sleep((2 * looked.elapsed()).clamp(Duration::from_millis(100), Duration::from_secs(1)));
    }
}
