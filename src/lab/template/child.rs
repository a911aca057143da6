//! Fills templates in within another podlab, which ends itself when one takes too much time or memory.
//!
//! Tera cannot be stopped or rationed, so only a process of its own bounds it. That process measures itself, since macOS
//! enforces no limit on memory. It serves one lab after another, and ends when its parent does.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tera::Context;

use super::fill::{TemplateError, fill};

/// This variable makes a podlab such a child. Its standard input is a socket to its parent.
const IS_CHILD: &str = "PODLAB_TEMPLATE_CHILD";
const MOST_MEMORY: usize = 256 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// Tera's parser recurses once for each `elif`. This is enough for a thousand, in a build with no optimisation.
const STACK: usize = 64 << 20;
/// The exit codes of a child that has met a limit.
const OUT_OF_TIME: i32 = 10;
const OUT_OF_MEMORY: i32 = 11;

/// The children that no lab is using. Starting one takes longer than most labs' templates do.
static IDLE: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// A variable's name and value. A later one hides an earlier one of the same name.
pub type Definition = (String, Value);

#[derive(Serialize, Deserialize)]
struct Request<'a> {
    /// Whether to forget the variables of earlier requests.
    is_new_lab: bool,
    more_variables: Cow<'a, [Definition]>,
    template: Cow<'a, str>,
    time_limit: Duration,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn send(socket: &mut BufReader<UnixStream>, message: &impl Serialize) -> io::Result<()> {
    socket.get_mut().write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

fn receive<T: DeserializeOwned>(socket: &mut BufReader<UnixStream>) -> io::Result<T> {
    let mut line = String::new();
    socket.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

pub struct Child {
    process: process::Child,
    socket: BufReader<UnixStream>,
    /// How many of its lab's variables it has been sent.
    variables_sent: usize,
}

impl Child {
    /// An idle child, or else a new one.
    pub fn take() -> io::Result<Self> {
        while let Some(mut idle) = lock(&IDLE).pop() {
            if idle.process.try_wait()?.is_none() {
                return Ok(Self { variables_sent: 0, ..idle });
            }
        }
        // On Linux, this path works even after an upgrade has replaced the file.
        let podlab = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(podlab);
        #[cfg(test)]
        command.args(["--exact", "lab::template::tests::only_a_child_serves_templates"]);
        command.env(IS_CHILD, "1").stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, it is spared the Ctrl-C that its parent may outlive.
        Ok(Self { process: command.process_group(0).spawn()?, socket: BufReader::new(ours), variables_sent: 0 })
    }

    pub fn give_back(self) {
        lock(&IDLE).push(self);
    }

    /// `variables` must begin with those of the last call.
    pub fn fill(
        &mut self,
        template: &str,
        variables: &[Definition],
        time_limit: Duration,
    ) -> Result<String, TemplateError> {
        let request = Request {
            is_new_lab: self.variables_sent == 0,
            more_variables: variables[self.variables_sent..].into(),
            template: template.into(),
            time_limit,
        };
        self.variables_sent = variables.len();
        send(&mut self.socket, &request).and_then(|()| receive(&mut self.socket)).unwrap_or_else(|_| {
            let _ = self.process.kill();
            Err(TemplateError::of_whole(match self.process.wait().ok().and_then(|status| status.code()) {
                Some(OUT_OF_TIME) => format!("the template ran past the limit of {} s", time_limit.as_secs()),
                Some(OUT_OF_MEMORY) => format!("the template passed the limit of {} MiB of memory", MOST_MEMORY >> 20),
                _ => "the template is too deeply nested or too large to fill in".to_owned(),
            }))
        })
    }
}

/// In a podlab that was started as such a child, this never returns.
pub fn serve_templates_if_child() {
    /// When the template that is being filled in runs out of time.
    static DEADLINE: Mutex<Option<Instant>> = Mutex::new(None);
    if std::env::var_os(IS_CHILD).is_none() {
        return;
    }
    // A template that overflows the stack must leave no core file.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    let watcher = thread::current();
    let Ok(_) = thread::Builder::new().stack_size(STACK).spawn(move || {
        // The parent reports a panic too, once this process has ended.
        let _ = std::panic::catch_unwind(|| serve(&DEADLINE, &watcher));
        process::exit(0)
    }) else {
        process::exit(OUT_OF_MEMORY)
    };
    loop {
        thread::sleep(WATCH_INTERVAL);
        let deadline = *lock(&DEADLINE);
        match deadline {
            None => thread::park(),
            Some(deadline) if Instant::now() > deadline => process::exit(OUT_OF_TIME),
            _ if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MOST_MEMORY) => {
                process::exit(OUT_OF_MEMORY)
            }
            _ => {}
        }
    }
}

fn serve(deadline: &Mutex<Option<Instant>>, watcher: &Thread) -> io::Result<()> {
    let mut socket = BufReader::new(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut variables = Context::new();
    loop {
        let request: Request = receive(&mut socket)?;
        if request.is_new_lab {
            variables = Context::new();
        }
        request.more_variables.iter().for_each(|(name, value)| variables.insert(name.clone(), value));
        *lock(deadline) = Some(Instant::now() + request.time_limit);
        watcher.unpark();
        let filled = fill(&request.template, &variables);
        *lock(deadline) = None;
        send(&mut socket, &filled)?;
    }
}
