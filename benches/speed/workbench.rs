//! The workbench's shell, as the terminal that podlab runs in sees it.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::{Child, Command};
use std::time::Duration;

use pty_process::blocking::Pty;

use crate::memory::{cpu_time, megabytes};
use crate::support::User;
use crate::{Bench, percentile, timed};

const SIZE: [u16; 2] = [50, 200];
const IDLE: Duration = Duration::from_secs(30);

struct Terminal {
    pty: Pty,
    program: Child,
    parser: vt100::Parser,
}

impl Terminal {
    fn running(mut command: Command) -> Self {
        let (pty, end) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(SIZE[0], SIZE[1])).unwrap();
        command.envs([("TERM", "xterm-256color"), ("SHELL", "/bin/bash")]);
        let program = pty_process::blocking::Command::from(command).spawn(end).unwrap();
        let [rows, columns] = SIZE.map(|count| NonZeroU16::new(count).unwrap());
        Self { pty, program, parser: vt100::Parser::new(rows, columns, 0) }
    }

    /// The time from typing `keys` until the screen has `text`.
    fn answers(&mut self, keys: &str, text: &str) -> Duration {
        timed(|| {
            self.pty.write_all(keys.as_bytes()).unwrap();
            let mut output = [0; 65536];
            while !self.parser.screen().contents().contains(text) {
                let count = self.pty.read(&mut output).unwrap();
                self.parser.process(&output[..count]);
            }
        })
    }

    fn cat(&mut self, turn: usize) -> Duration {
        self.answers(&format!("cat big; echo turn-$(({turn}))-done\r"), &format!("turn-{turn}-done"))
    }
}

fn key_to_echo(workbench: &mut Terminal) -> Duration {
    let mut times = Vec::new();
    for round in 0..5 {
        let mut typed = format!("{round}:");
        workbench.answers(&format!("\x15{typed}"), &format!("> {typed}"));
        for letter in ('a'..='t').chain('a'..='t') {
            // As quickly as a fast typist.
            std::thread::sleep(Duration::from_millis(50));
            typed.push(letter);
            times.push(workbench.answers(&letter.to_string(), &typed));
        }
    }
    workbench.answers("\x15", "> ");
    percentile(95, times)
}

fn tmux(user: &User) -> Terminal {
    let mut tmux = user.program("tmux");
    tmux.args(["-S", "tmux.sock", "-f", "/dev/null", "new-session", "bash"]);
    let mut terminal = Terminal::running(tmux);
    terminal.answers("", ">");
    terminal
}

pub fn shell(bench: &mut Bench) {
    let learner = bench.cluster().guest();
    learner.write(".bashrc", "PS1='> '\n");
    learner.write("big", &(0..125_000).map(|number| format!("{number:07} {}\n", "x".repeat(71))).collect::<String>());
    let mut workbench = Terminal::running(learner.command("run memory-hog --step fix"));
    workbench.answers("", "✓ It is the same program");
    workbench.answers("", "(memory-hog) >");
    let echo = key_to_echo(&mut workbench);

    let mut tmux = tmux(&learner);
    let turns: Vec<[Duration; 2]> = (0..5).map(|turn| [workbench.cat(turn), tmux.cat(turn)]).collect();
    let [own, baseline] = [0, 1].map(|side| percentile(50, turns.iter().map(|turn| turn[side])));
    tmux.pty.write_all(b"exit\r").and_then(|()| tmux.program.wait()).unwrap();

    let before = cpu_time(workbench.program.id());
    std::thread::sleep(IDLE);
    let idle = (cpu_time(workbench.program.id()) - before).div_duration_f64(IDLE) * 100.0;
    let peak = megabytes(workbench.program.id(), "VmHWM:");
    workbench.program.kill().and_then(|()| workbench.program.wait()).unwrap();
    learner.run("clean").exits(0);

    bench.report("workbench, key to echo, p95", &format!("{echo:.1?}"), "15 ms", echo < Duration::from_millis(15));
    bench.report_ratio("workbench, cat of 10 MB, to tmux", own, baseline, 2.0);
    bench.report("workbench, idle", &format!("{idle:.2}% of a core"), "1%", idle < 1.0);
    bench.report("workbench, peak memory", &format!("{peak:.1} MB"), "60 MB", peak < 60.0);
}
