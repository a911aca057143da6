//! Shells that outlive their connections. Each keeps its screen, and waits for a page that cannot keep up.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use futures::future::BoxFuture;
use serde::Serialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{Mutex, watch};

use super::mirror::Mirror;
use crate::error::{Error, Result};
use crate::pty::{BusyProbe, OpenTerminal};

const MOST_VIEWERS: usize = 8;
/// This much of the latest output is kept, for a page that is slower than another. These four are in bytes.
const KEPT: usize = 256 << 10;
/// The program waits once it is this far ahead of what the fastest page has shown.
const MOST_AHEAD: u64 = 128 << 10;
const MOST_UNREAD: usize = 1 << 20;
const CHUNK: usize = 8 << 10;

struct Streams {
    output: VecDeque<u8>,
    /// How much has ever been written. The other positions count from the same start.
    written: u64,
    shown: u64,
    input: VecDeque<u8>,
    mirror: Mirror,
    viewers: usize,
    /// The id of the viewer that came last.
    last_viewer: u64,
    /// The id of the viewer that set the terminal's size, while it is there.
    leader: Option<u64>,
    is_busy: BusyProbe,
    has_ended: bool,
}

/// A terminal has one size, which every page shows it at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TerminalSize {
    rows: u16,
    columns: u16,
    leader: Leader,
}

/// The page that set a terminal's size. It alone answers what a program asks of the terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum Leader {
    You,
    Another,
    Nobody,
}

impl Streams {
    fn new(mirror: Mirror, is_busy: BusyProbe) -> Self {
        Self {
            output: VecDeque::new(),
            written: 0,
            shown: 0,
            input: VecDeque::new(),
            mirror,
            viewers: 0,
            last_viewer: 0,
            leader: None,
            is_busy,
            has_ended: false,
        }
    }

    fn oldest(&self) -> u64 {
        self.written - self.output.len() as u64
    }

    /// What follows the first `sent` bytes, or else the whole state.
    fn after(&self, sent: Option<u64>) -> Output {
        match sent.and_then(|sent| sent.checked_sub(self.oldest())) {
            _ if self.has_ended => Output::Ended,
            Some(skipped) => Output::More(self.output.range(skipped as usize..).copied().collect()),
            None => Output::Replay(self.mirror.replay()),
        }
    }

    fn size_for(&self, viewer: u64) -> TerminalSize {
        let [rows, columns] = self.mirror.size();
        let leader = self.leader.map_or(Leader::Nobody, |id| if id == viewer { Leader::You } else { Leader::Another });
        TerminalSize { rows, columns, leader }
    }

    fn write(&mut self, bytes: &[u8]) {
        self.output.drain(..(self.output.len() + bytes.len()).saturating_sub(KEPT));
        self.output.extend(bytes);
        self.mirror.write(bytes);
        self.written += bytes.len() as u64;
        if self.viewers == 0 {
            self.shown = self.written;
        }
    }
}

type Table = BTreeMap<u32, watch::Sender<Streams>>;

pub struct Terminals {
    table: watch::Sender<Table>,
    most: u32,
    /// The terminal that was last typed in. It is also touched when any has output.
    activity: watch::Sender<u32>,
    /// So that two tabs do not both start one terminal.
    starting: Mutex<()>,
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

    /// The screen of the terminal that was last typed in.
    pub fn latest_text(&self) -> Option<String> {
        let latest = *self.activity.borrow();
        let table = self.table.borrow().clone();
        let now = table.get(&latest).or(table.values().next())?.borrow();
        (!now.has_ended).then(|| now.mirror.text())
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
        let mirror = Mirror::new(size);
        let size = mirror.size();
        let table = self.table.clone();
        let activity = self.activity.clone();
        let terminal = start(size).await?;
        let streams = watch::Sender::new(Streams::new(mirror, terminal.is_busy.clone()));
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
                (input, now.viewers == 0 || now.written - now.shown < MOST_AHEAD, now.viewers > 0, now.mirror.size())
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
    Size(TerminalSize),
    /// The whole state, for a screen that starts afresh.
    Replay(Vec<u8>),
    More(Vec<u8>),
    Ended,
}

/// One connection's place in a terminal.
pub struct Viewer {
    streams: watch::Sender<Streams>,
    changes: watch::Receiver<Streams>,
    id: u64,
    number: u32,
    activity: watch::Sender<u32>,
    /// The size that it was last told of.
    size: Option<TerminalSize>,
    /// How far it has been sent the output.
    sent: Option<u64>,
    /// How much of that its page has yet to show.
    unshown: u64,
}

impl Viewer {
    fn of(streams: watch::Sender<Streams>, number: u32, activity: watch::Sender<u32>) -> Result<Self> {
        let mut id = 0;
        streams.send_modify(|streams| {
            streams.viewers += 1;
            streams.last_viewer += 1;
            id = streams.last_viewer;
        });
        let changes = streams.subscribe();
        let viewer = Self { changes, streams, id, number, activity, size: None, sent: None, unshown: 0 };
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
        let is_resized = |now: &Streams| self.size != Some(now.size_for(self.id));
        let has_news = |now: &Streams| now.has_ended || is_resized(now) || has_room && sent != Some(now.written);
        let Ok(now) = self.changes.wait_for(has_news).await else { return Output::Ended };
        if is_resized(&now) {
            return Output::Size(*self.size.insert(now.size_for(self.id)));
        }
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

    /// Gives the terminal this page's size.
    pub fn lead(&self, size: [u16; 2]) {
        self.streams.send_modify(|streams| {
            streams.mirror.resize(size);
            streams.leader = Some(self.id);
        });
    }

    pub fn is_busy(&self) -> BoxFuture<'static, bool> {
        (self.streams.borrow().is_busy)()
    }

    pub fn hang_up(&self) {
        self.streams.send_modify(|streams| streams.has_ended = true);
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.streams.send_modify(|streams| {
            streams.viewers -= 1;
            streams.leader.take_if(|leader| *leader == self.id);
        });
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
        for viewer in [&mut fast, &mut slow] {
            assert!(matches!(viewer.next().await, Output::Size(_)));
            assert!(matches!(viewer.next().await, Output::Replay(_)));
        }
        fast.take_shown(fast.unshown);
        let mut shown = fast.sent.unwrap();
        while shown < 2 * KEPT as u64 {
            let mut streams = fast.streams.subscribe();
            let written = streams.wait_for(|now| now.written >= shown + MOST_AHEAD).await.unwrap().written;
            assert!(written < shown + MOST_AHEAD + CHUNK as u64 && streams.borrow().output.len() <= KEPT);
            let Output::More(bytes) = fast.next().await else { panic!() };
            shown += bytes.len() as u64;
            assert_eq!(shown, written, "the program did not wait, or output was lost");
            fast.take_shown(bytes.len() as u64);
        }
        assert!(matches!(slow.next().await, Output::Replay(bytes) if bytes.starts_with(b"y\r\ny\r\n")));
        slow.hang_up();
        assert!(matches!(fast.next().await, Output::Ended));
    }

    async fn next_size(viewer: &mut Viewer) -> (u16, u16, Leader) {
        loop {
            if let Output::Size(TerminalSize { rows, columns, leader }) = viewer.next().await {
                return (rows, columns, leader);
            }
        }
    }

    #[tokio::test]
    async fn every_page_is_told_the_one_size_and_who_set_it() {
        let terminals = Terminals::new(1);
        let mut first = view(&terminals, 1, "cat").await.unwrap();
        let mut second = view(&terminals, 1, "").await.unwrap();
        second.lead([10, u16::MAX]);
        assert_eq!(next_size(&mut first).await, (10, 600, Leader::Another));
        assert_eq!(next_size(&mut second).await, (10, 600, Leader::You));
        drop(second);
        assert_eq!(next_size(&mut first).await, (10, 600, Leader::Nobody));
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
