//! Shells that outlive their connections. Each keeps its latest output, and waits for a page that cannot keep up.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{Mutex, watch};

use crate::error::{Error, Result};
use crate::pty::OpenTerminal;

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
    /// The terminal's rows and columns.
    size: [u16; 2],
    viewers: usize,
    has_ended: bool,
}

impl Streams {
    fn oldest(&self) -> u64 {
        self.written - self.output.len() as u64
    }

    /// What follows the first `sent` bytes, or else all that is kept.
    fn after(&self, sent: Option<u64>) -> Output {
        let skipped = sent.and_then(|sent| sent.checked_sub(self.oldest()));
        let bytes = || self.output.range(skipped.unwrap_or(0) as usize..).copied().collect();
        match skipped {
            _ if self.has_ended => Output::Ended,
            Some(_) => Output::More(bytes()),
            None => Output::Replay(bytes()),
        }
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

/// The size comes from a page, and a watcher keeps a screen of that size.
fn bounded([rows, columns]: [u16; 2]) -> [u16; 2] {
    [rows.clamp(2, 300), columns.clamp(2, 600)]
}

pub struct Terminals {
    table: watch::Sender<Table>,
    most: u32,
    /// The terminal that was last typed in. It is also touched when any has output.
    activity: watch::Sender<u32>,
    /// So that two tabs do not both start one terminal.
    starting: Mutex<()>,
}

/// How far a terminal has been read.
pub struct Position {
    pub size: [u16; 2],
    streams: watch::Sender<Streams>,
    written: u64,
}

impl Terminals {
    pub fn new(most: u32) -> Self {
        Self { table: watch::Sender::default(), most, activity: watch::Sender::default(), starting: Mutex::default() }
    }

    pub fn numbers(&self) -> Vec<u32> {
        self.table.borrow().keys().copied().collect()
    }

    pub fn watch(&self) -> watch::Receiver<impl Sized + use<>> {
        self.table.subscribe()
    }

    pub fn activity(&self) -> watch::Receiver<u32> {
        self.activity.subscribe()
    }

    pub fn close(&self) {
        self.table.borrow().values().for_each(|streams| streams.send_modify(|streams| streams.has_ended = true));
    }

    /// The news of the terminal that was last typed in. Its program never waits for such a reader.
    pub fn peek(&self, read: Option<Position>) -> Option<(Position, Output)> {
        let latest = *self.activity.borrow();
        let table = self.table.borrow().clone();
        let streams = table.get(&latest).or(table.values().next())?;
        let now = streams.borrow();
        let read = read.filter(|read| read.streams.same_channel(streams) && read.size == now.size);
        let position = Position { size: now.size, streams: streams.clone(), written: now.written };
        Some((position, now.after(read.map(|read| read.written))))
    }

    /// Calls `start` unless the terminal of that number runs.
    pub async fn view<F>(&self, number: u32, size: [u16; 2], start: impl FnOnce([u16; 2]) -> F) -> Result<Viewer>
    where
        F: Future<Output = Result<OpenTerminal>>,
    {
        if !(1..=self.most).contains(&number) {
            return Err(Error::input(format!("there may be {} terminals at most", self.most)).hint("close one"));
        }
        let _turn = self.starting.lock().await;
        if let Some(streams) = self.table.borrow().get(&number) {
            return Viewer::of(streams.clone(), number, self.activity.clone());
        }
        let size = bounded(size);
        let table = self.table.clone();
        let activity = self.activity.clone();
        let terminal = start(size).await?;
        let streams = watch::Sender::new(Streams { size, ..Streams::default() });
        table.send_modify(|table| drop(table.insert(number, streams.clone())));
        let viewer = Viewer::of(streams.clone(), number, activity.clone());
        tokio::spawn(async move {
            carry(terminal, size, &streams, &activity).await;
            table.send_modify(|table| drop(table.remove(&number)));
            streams.send_modify(|streams| streams.has_ended = true);
            activity.send_modify(|_| {});
        });
        viewer
    }
}

/// Moves bytes both ways, until the shell exits or is closed.
async fn carry(
    mut terminal: OpenTerminal,
    mut size: [u16; 2],
    streams: &watch::Sender<Streams>,
    activity: &watch::Sender<u32>,
) {
    let mut changes = streams.subscribe();
    let mut output = vec![0; CHUNK];
    loop {
        let (input, has_room, is_shown, wanted_size) = match &*changes.borrow_and_update() {
            Streams { has_ended: true, .. } => return,
            now => {
                let input: Vec<u8> = now.input.iter().take(CHUNK).copied().collect();
                (input, now.viewers == 0 || now.written - now.shown < MOST_AHEAD, now.viewers > 0, now.size)
            }
        };
        if std::mem::replace(&mut size, wanted_size) != size {
            (terminal.resize)(size);
        }
        tokio::select! {
            biased;
            Ok(count) = terminal.input.write(&input), if !input.is_empty() => {
                streams.send_modify(|streams| drop(streams.input.drain(..count)));
            }
            Ok(count @ 1..) = terminal.output.read(&mut output), if has_room => {
                streams.send_modify(|streams| streams.write(&output[..count]));
                activity.send_modify(|_| {});
                if !is_shown {
                    // A flood that nobody sees is held to a megabyte a second, so that it does not take a core.
                    tokio::time::sleep(Duration::from_micros(count as u64)).await;
                }
            }
            () = &mut terminal.ended => return,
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
    number: u32,
    activity: watch::Sender<u32>,
    /// How far it has been sent the output.
    sent: Option<u64>,
    /// How much of that its page has yet to show.
    unshown: u64,
}

impl Viewer {
    fn of(streams: watch::Sender<Streams>, number: u32, activity: watch::Sender<u32>) -> Result<Self> {
        streams.send_modify(|streams| streams.viewers += 1);
        let viewer = Self { changes: streams.subscribe(), streams, number, activity, sent: None, unshown: 0 };
        if viewer.changes.borrow().viewers > MOST_VIEWERS {
            return Err(
                Error::input(format!("a terminal may be open in {MOST_VIEWERS} tabs at most")).hint("close one")
            );
        }
        Ok(viewer)
    }

    /// It is cancel-safe. A page that has fallen too far behind a faster one starts afresh.
    pub async fn next(&mut self) -> Output {
        let sent = self.sent;
        let has_room = self.unshown < KEPT as u64;
        let has_news = |now: &Streams| now.has_ended || has_room && sent != Some(now.written);
        let Ok(now) = self.changes.wait_for(has_news).await else { return Output::Ended };
        let output = now.after(sent);
        if let Output::More(bytes) | Output::Replay(bytes) = &output {
            self.sent = Some(now.written);
            self.unshown += bytes.len() as u64;
        }
        output
    }

    /// The page has shown this many more bytes.
    pub fn take_shown(&mut self, count: u64) {
        self.unshown = self.unshown.saturating_sub(count);
        let shown = self.sent.unwrap_or(0).saturating_sub(self.unshown);
        self.streams.send_modify(|streams| streams.shown = streams.shown.max(shown));
    }

    pub fn type_in(&self, bytes: &[u8]) -> Result<()> {
        self.activity.send_replace(self.number);
        let has_room = self.streams.send_if_modified(|streams| {
            let has_room = streams.input.len() + bytes.len() <= MOST_UNREAD;
            streams.input.extend(if has_room { bytes } else { &[] });
            has_room
        });
        let error = || Error::input("the program has left 1 MiB of input unread, so this was dropped");
        has_room.then_some(()).ok_or_else(error)
    }

    pub fn resize(&self, size: [u16; 2]) {
        self.streams.send_modify(|streams| streams.size = bounded(size));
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
        let mut program = std::process::Command::new("sh");
        program.args(["-c", script]);
        terminals.view(number, [24, 80], |size| std::future::ready(crate::pty::open(program, size))).await
    }

    #[tokio::test]
    async fn a_flood_waits_for_the_fastest_page_and_a_slower_one_starts_afresh() {
        let terminals = Terminals::new(2);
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
        let terminals = Terminals::new(2);
        for number in [0, 3] {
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
