//! Decides which tests run when.
//!
//! `scripts/test` gives each test a thread of its own, so all of them wait here from the start, and each group runs
//! once. With fewer threads the rules still hold, and the cluster merely changes its shape more often.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// No test that runs by default needs half of this.
const LONGEST_TURN: Duration = Duration::from_mins(30);

/// What a test needs of the built-in cluster. The groups run in this order, but for the first, which runs beside them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// Nothing, or a fake API of its own.
    NoCluster,
    /// One node, with nobody else on it. These leave the most CPU idle, so they run beside those that need no cluster.
    Alone,
    /// One node, on which nothing is made outside a lab's namespace, so that `verify` finds no leak of another test's.
    OnlyLabs,
    /// One node, on which others make and remove what they please.
    Shared,
    TwoNodes,
    TwoNodesAlone,
    /// The test resizes or restarts the cluster.
    Disruptive,
    /// The test deletes the saved guests, without which a start takes a minute.
    Destructive,
    /// The built-in cluster is down. Even idle, it takes most of the CPU that an emulated control plane has to spare.
    ControlPlane,
}

impl Group {
    /// Most tests wait for Kubernetes, so two cores serve more than two.
    pub fn tests_at_once(self) -> usize {
        match self {
            Self::Shared => 5,
            Self::NoCluster | Self::OnlyLabs | Self::TwoNodes => 3,
            _ => 1,
        }
    }
}

struct Queue {
    waiting: BTreeSet<(Group, String)>,
    running: usize,
    /// The group of the test that began last.
    group: Option<Group>,
}

struct Lane {
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl Lane {
    const fn new() -> Self {
        Self { queue: Mutex::new(Queue { waiting: BTreeSet::new(), running: 0, group: None }), changed: Condvar::new() }
    }
}

static WITH_CLUSTER: Lane = Lane::new();
static WITHOUT_CLUSTER: Lane = Lane::new();

thread_local! {
    static HAS_QUEUED: Cell<bool> = const { Cell::new(false) };
    /// It is given back when the test's thread ends.
    static TURN_WITHOUT_CLUSTER: RefCell<Option<Turn>> = const { RefCell::new(None) };
}

fn test_name() -> String {
    std::thread::current().name().unwrap_or_default().to_owned()
}

/// Prints even what the harness would keep back.
pub fn tell(text: &str) {
    std::io::stderr().write_all(format!("{text}\n").as_bytes()).unwrap();
}

/// A test that runs a program before it has asked for a cluster is taken to need none.
pub fn wait_to_run_a_program() {
    let is_a_tests_thread = test_name().contains("::");
    if is_a_tests_thread && !HAS_QUEUED.get() {
        TURN_WITHOUT_CLUSTER.set(Some(Turn::wait(Group::NoCluster, || ())));
    }
}

/// A test's leave to run. Others wait for it, so its time is printed, and one that hangs ends the run by name.
pub struct Turn {
    lane: &'static Lane,
    _until_dropped: mpsc::Sender<()>,
}

impl Turn {
    /// `meanwhile` runs once the test has its place in the queue.
    pub(super) fn wait(group: Group, meanwhile: impl FnOnce()) -> Self {
        HAS_QUEUED.set(true);
        drop(TURN_WITHOUT_CLUSTER.take());
        let lane = if group == Group::NoCluster { &WITHOUT_CLUSTER } else { &WITH_CLUSTER };
        let place = (group, test_name());
        lane.queue.lock().unwrap().waiting.insert(place.clone());
        meanwhile();

        let may_begin = |queue: &Queue| {
            let has_room = queue.running == 0 || queue.group == Some(group) && queue.running < group.tests_at_once();
            has_room && queue.waiting.first() == Some(&place)
        };
        let mut queue = lane.changed.wait_while(lane.queue.lock().unwrap(), |queue| !may_begin(queue)).unwrap();
        queue.waiting.remove(&place);
        queue.running += 1;
        queue.group = Some(group);
        lane.changed.notify_all();
        Self { lane, _until_dropped: start_clock(group) }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.lane.queue.lock().unwrap().running -= 1;
        self.lane.changed.notify_all();
    }
}

/// The clock stops when the sender is dropped.
fn start_clock(group: Group) -> mpsc::Sender<()> {
    let (sender, dropped) = mpsc::channel();
    let test = test_name();
    let began = Instant::now();
    std::thread::spawn(move || {
        if dropped.recv_timeout(LONGEST_TURN) == Err(RecvTimeoutError::Timeout) {
            tell(&format!("{test} still runs after {LONGEST_TURN:?}"));
            let _ = Command::new("ps").args(["-eo", "etime,args:200", "--sort", "start_time"]).status();
            std::process::exit(101);
        }
        tell(&format!("{:>4} s in {group:?}: {test}", began.elapsed().as_secs()));
    });
    sender
}
