//! The kinds of test. A new one is a file or a folder here, and a line in `Check`.

pub mod can_start;
pub mod condition;
pub mod connects;
pub mod container;
pub mod event;
pub mod exec;
pub mod fields;
pub mod file;
mod logic;
pub mod logs;
pub mod measured;
pub mod placement;
pub mod policy;
pub mod presence;
pub mod rbac;
pub mod ready;
pub mod resources;
pub mod routes;
pub mod script;
pub mod terminated;
mod test;
pub mod trial;
pub mod unchanged;
pub mod unit;

pub use test::{Needs, Test, refuse_if};
use test::{clause, from_objects, negation, suits, yes};
