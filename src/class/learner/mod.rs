//! A learner's side of a class. It works from what it has written down, so a server that is away stops nothing.

mod client;
mod enrolment;
mod outbox;
#[cfg(test)]
mod tests;

pub use client::{BRIEFLY, Client};
pub use enrolment::Enrolment;
