//! Hands-on Kubernetes labs, graded on what a real cluster did.
//!
//! The command line is podlab's interface, and [`main`] is all that this library offers.

mod book;
mod catalog;
mod check;
mod class;
mod cli;
mod cluster;
mod diagnose;
mod engine;
mod error;
mod exam;
mod explain;
mod lab;
mod object;
mod paths;
mod pod;
mod process;
mod progress;
mod provider;
mod quantity;
mod report;
mod store;
mod text;
mod ui;
mod verify;
mod web;

pub use cli::main;

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in a fraction of the time of aws-lc")]
fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// rustls needs its cryptography chosen before the first connection. Choosing again is harmless.
fn install_tls() {
    let _ = cryptography().install_default();
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(137);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
