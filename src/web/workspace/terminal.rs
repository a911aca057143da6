//! Shells that outlive their connections. Each keeps its latest output, and waits for a page that cannot keep up.

use std::collections::{BTreeMap, VecDeque};
use std::process::Command as Program;
use std::time::Duration;

use pty_process::{Pty, Size};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;
use tokio::sync::watch;

use crate::error::{Error, Result};
use crate::pty;

pub const MOST_TERMINALS: u32 = 128;
const MOST_VIEWERS: usize = 8;
/// This much of the latest output is kept, for a page that comes back. These four are in bytes.
const KEPT: usize = 256 << 10;
/// The program waits once it is this far ahead of what the fastest page has shown.
const MOST_AHEAD: u64 = 128 << 10;
const MOST_UNREAD: usize = 1 << 20;
const CHUNK: usize = 8 << 10;

#[derive(Default)]
struct Streams {
    output: VecDeque<u8>,
    /// How much has ever been written. The other positions count from the same start.
    written: u64,
    shown: u64,
    input: VecDeque<u8>,
    /// Rows and columns, until the terminal has been given them.
    new_size: Option<[u16; 2]>,
    viewers: usize,
    has_ended: bool,
}

impl Streams {
    fn oldest(&self) -> u64 {
        self.written - self.output.len() as u64
    }

    fn write(&mut self, bytes: &[u8]) {
        self.output.drain(..(self.output.len() + bytes.len()).saturating_sub(KEPT));
        self.output.extend(bytes);
        self.written += bytes.len() as u64;
        if self.viewers == 0 {
            self.shown = self.written;
        }
    }
}

type Table = BTreeMap<u32, watch::Sender<Streams>>;

#[derive(Default)]
pub struct Terminals(watch::Sender<Table>);

impl Terminals {
    pub fn numbers(&self) -> Vec<u32> {
        self.0.borrow().keys().copied().collect()
    }

    pub fn watch(&self) -> watch::Receiver<impl Sized + use<>> {
        self.0.subscribe()
    }

    /// Starts the `program` unless the terminal of that number runs.
    pub async fn view(
        &self,
        number: u32,
        size: [u16; 2],
        program: impl Future<Output = Result<Program>>,
    ) -> Result<Viewer> {
        if !(1..=MOST_TERMINALS).contains(&number) {
            return Err(Error::input(format!("there may be {MOST_TERMINALS} terminals at most")).hint("close one"));
        }
        let known = || self.0.borrow().get(&number).cloned();
        if let Some(streams) = known() {
            return Viewer::of(streams);
        }
        let (pty, child) = pty::start(program.await?, size[0], size[1])?;
        let (fresh, table) = (watch::Sender::default(), self.0.clone());
        // Another tab may have started it meanwhile, and then this shell is hung up.
        let mut streams = fresh.clone();
        table.send_modify(|table| streams = table.entry(number).or_insert_with(|| fresh.clone()).clone());
        if streams.same_channel(&fresh) {
            tokio::spawn(async move {
                carry(pty, child, &fresh).await;
                table.send_modify(|table| drop(table.remove(&number)));
                fresh.send_modify(|streams| streams.has_ended = true);
            });
        }
        Viewer::of(streams)
    }
}

/// Moves bytes both ways, until the shell exits or is closed.
async fn carry(mut pty: Pty, mut child: Child, streams: &watch::Sender<Streams>) {
    let (mut changes, mut output) = (streams.subscribe(), vec![0; CHUNK]);
    loop {
        let (input, has_room, is_watched, new_size) = match &*changes.borrow_and_update() {
            Streams { has_ended: true, .. } => return,
            now => {
                let input: Vec<u8> = now.input.iter().take(CHUNK).copied().collect();
                (input, now.viewers == 0 || now.written - now.shown < MOST_AHEAD, now.viewers > 0, now.new_size)
            }
        };
        if let Some([rows, columns]) = new_size {
            // It fails only when the shell has gone.
            let _ = pty.resize(Size::new(rows, columns));
            streams.send_modify(|streams| _ = streams.new_size.take_if(|size| Some(*size) == new_size));
        }
        let (mut reader, mut writer) = pty.split();
        tokio::select! {
            biased;
            Ok(count) = writer.write(&input), if !input.is_empty() => {
                streams.send_modify(|streams| drop(streams.input.drain(..count)));
            }
            Ok(count @ 1..) = reader.read(&mut output), if has_room => {
                streams.send_modify(|streams| streams.write(&output[..count]));
                if !is_watched {
                    // A flood that nobody sees is held to a megabyte a second, so that it does not take a core.
                    tokio::time::sleep(Duration::from_micros(count as u64)).await;
                }
            }
            _ = child.wait() => return,
            _ = changes.changed() => {}
        }
    }
}

pub enum Output {
    /// All that is kept, for a screen that starts afresh.
    Replay(Vec<u8>),
    More(Vec<u8>),
    Ended,
}

/// One connection's place in a terminal.
pub struct Viewer {
    streams: watch::Sender<Streams>,
    changes: watch::Receiver<Streams>,
    /// How far it has been sent the output.
    sent: Option<u64>,
    /// How much of that its page has yet to show.
    unshown: u64,
}

impl Viewer {
    fn of(streams: watch::Sender<Streams>) -> Result<Self> {
        streams.send_modify(|streams| streams.viewers += 1);
        let viewer = Self { changes: streams.subscribe(), streams, sent: None, unshown: 0 };
        if viewer.changes.borrow().viewers > MOST_VIEWERS {
            return Err(
                Error::input(format!("a terminal may be open in {MOST_VIEWERS} tabs at most")).hint("close one")
            );
        }
        Ok(viewer)
    }

    /// It is cancel-safe. A page that has fallen too far behind a faster one starts afresh.
    pub async fn next(&mut self) -> Output {
        let (sent, has_room) = (self.sent, self.unshown < KEPT as u64);
        let has_news = |now: &Streams| now.has_ended || has_room && sent != Some(now.written);
        let Ok(now) = self.changes.wait_for(has_news).await else { return Output::Ended };
        if now.has_ended {
            return Output::Ended;
        }
        let skipped = sent.and_then(|sent| sent.checked_sub(now.oldest()));
        let bytes: Vec<u8> = now.output.range(skipped.unwrap_or(0) as usize..).copied().collect();
        (self.sent, self.unshown) = (Some(now.written), self.unshown + bytes.len() as u64);
        if skipped.is_some() { Output::More(bytes) } else { Output::Replay(bytes) }
    }

    /// The page has shown this many more bytes.
    pub fn take_shown(&mut self, count: u64) {
        self.unshown = self.unshown.saturating_sub(count);
        let shown = self.sent.unwrap_or(0).saturating_sub(self.unshown);
        self.streams.send_modify(|streams| streams.shown = streams.shown.max(shown));
    }

    pub fn type_in(&self, bytes: &[u8]) -> Result<()> {
        let has_room = self.streams.send_if_modified(|streams| {
            let has_room = streams.input.len() + bytes.len() <= MOST_UNREAD;
            streams.input.extend(if has_room { bytes } else { &[] });
            has_room
        });
        let error = || Error::input("the program has left 1 MiB of input unread, so this was dropped");
        has_room.then_some(()).ok_or_else(error)
    }

    pub fn resize(&self, size: [u16; 2]) {
        self.streams.send_modify(|streams| streams.new_size = Some(size));
    }

    pub fn hang_up(&self) {
        self.streams.send_modify(|streams| streams.has_ended = true);
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.streams.send_modify(|streams| streams.viewers -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn view(terminals: &Terminals, number: u32, script: &str) -> Result<Viewer> {
        let mut program = Program::new("sh");
        program.args(["-c", script]);
        terminals.view(number, [24, 80], std::future::ready(Ok(program))).await
    }

    #[tokio::test]
    async fn a_flood_waits_for_the_fastest_page_and_a_slower_one_starts_afresh() {
        let terminals = Terminals::default();
        let (mut fast, mut slow) = (view(&terminals, 1, "yes").await.unwrap(), view(&terminals, 1, "").await.unwrap());
        assert!(matches!(slow.next().await, Output::Replay(_)));
        let mut shown = 0;
        while shown < 4 * KEPT as u64 {
            let mut streams = fast.streams.subscribe();
            let written = streams.wait_for(|now| now.written >= shown + MOST_AHEAD).await.unwrap().written;
            assert!(written < shown + MOST_AHEAD + CHUNK as u64 && streams.borrow().output.len() <= KEPT);
            let (Output::Replay(bytes) | Output::More(bytes)) = fast.next().await else { panic!() };
            shown += bytes.len() as u64;
            assert_eq!(shown, written, "the program did not wait, or output was lost");
            fast.take_shown(bytes.len() as u64);
        }
        assert!(matches!(slow.next().await, Output::Replay(bytes) if bytes.len() == KEPT));
        slow.hang_up();
        assert!(matches!(fast.next().await, Output::Ended));
    }

    #[tokio::test]
    async fn terminals_tabs_and_unread_input_are_limited() {
        let terminals = Terminals::default();
        for number in [0, MOST_TERMINALS + 1] {
            assert!(view(&terminals, number, "cat").await.is_err());
        }
        let mut tabs = Vec::new();
        while let Ok(viewer) = view(&terminals, 1, "cat").await {
            tabs.push(viewer);
        }
        assert_eq!((tabs.len(), terminals.numbers()), (MOST_VIEWERS, vec![1]));
        assert!(tabs[0].type_in(&vec![b'a'; MOST_UNREAD]).is_ok() && tabs[0].type_in(b"a").is_err());
    }
}
