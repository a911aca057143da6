//! The two front ends of the tutor: a full screen on a terminal, and plain lines anywhere else.

mod frontend;
mod keys;
mod layout;
mod plain;
mod screen;

use std::io::IsTerminal;

pub use self::frontend::{Choice, Frontend, Pace, Page, Request, View, explain, trouble, turn_to_text};
use crate::error::Result;

pub fn open() -> Result<Box<dyn Frontend>> {
    let is_capable = std::io::stdin().is_terminal()
        && std::io::stdout().is_terminal()
        && std::env::var("TERM").is_ok_and(|term| term != "dumb");
    Ok(if is_capable { Box::new(screen::Screen::open()?) } else { Box::new(plain::Plain::open()) })
}
