//! Hands-on Kubernetes labs, graded on what a real cluster did.
//!
//! The command line is podlab's interface, and [`main`] is all that this library offers.

mod addon;
mod book;
mod catalog;
mod changes;
mod check;
mod class;
mod cli;
mod cluster;
mod crypto;
mod diagnose;
mod engine;
mod error;
mod exam;
mod explain;
mod image;
mod import;
mod lab;
mod network;
mod object;
mod paths;
mod pod;
mod process;
mod progress;
mod provider;
mod pty;
mod quantity;
mod remedy;
mod report;
mod store;
mod text;
mod tui;
mod tutor;
mod ui;
mod verify;
mod wait;
mod web;

/// Runs the command line, and returns its exit code.
pub fn main() -> std::process::ExitCode {
    lab::serve_templates_if_child();
    cli::main()
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(137);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
