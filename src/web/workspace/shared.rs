//! What every route can reach.

use std::convert::Infallible;

use tokio::sync::watch;

use super::access::Keys;
use super::book::Book;
use super::calls::Caller;
use super::screen::Screen;
use super::terminal::Terminals;
use crate::error::Result;
use crate::tutor::{Session, View};

pub struct Shared {
    pub keys: Keys,
    pub view: watch::Receiver<View>,
    pub tutor: Caller,
    pub terminals: Terminals,
    pub book: Book,
    /// Anything that is in a `Screen`.
    pub changed: watch::Sender<()>,
}

impl Shared {
    pub fn new(session: &Session, view: watch::Receiver<View>, tutor: Caller) -> Result<Self> {
        let (terminals, changed) = Default::default();
        Ok(Self { keys: Keys::new()?, view, tutor, terminals, book: Book::new(session), changed })
    }

    pub fn screen(&self) -> Screen {
        let view = self.view.borrow().clone();
        Screen::of(view, self.terminals.numbers())
    }

    pub async fn pass_changes_on(&self) -> Infallible {
        let (mut views, mut terminals) = (self.view.clone(), self.terminals.watch());
        loop {
            tokio::select! {
                Ok(()) = views.changed() => {}
                _ = terminals.changed() => {}
            }
            self.changed.send_replace(());
        }
    }
}
