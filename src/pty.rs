//! A shell on a pseudo-terminal, and what podlab types into one.

use std::os::fd::AsFd;
use std::sync::Arc;

use futures::future::BoxFuture;
use pty_process::{Pty, Size};
use rustix::termios::{InputModes, OptionalActions, Winsize, tcgetattr, tcgetpgrp, tcsetattr, tcsetwinsize};
use serde::Deserialize;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Child;

use crate::error::{Doing, Error, Result};
use crate::text::printable;

/// What the program has asked of its terminal.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Modes {
    pub is_full_screen: bool,
    pub has_bracketed_paste: bool,
}

/// Dropping the `Pty` hangs the shell up, as closing a window would.
pub fn start(mut program: std::process::Command, rows: u16, columns: u16) -> Result<(Pty, Child)> {
    const ACTIVITY: &str = "start your shell";
    let (pty, terminal) = pty_process::open().doing(ACTIVITY)?;
    pty.resize(Size::new(rows, columns)).doing(ACTIVITY)?;
    // With flow control, a Ctrl-S that was meant to save would freeze the terminal.
    let mut modes = tcgetattr(&terminal).doing(ACTIVITY)?;
    modes.input_modes -= InputModes::IXON;
    tcsetattr(&terminal, OptionalActions::Now, &modes).doing(ACTIVITY)?;
    program.env("TERM", "xterm-256color").env_remove("LINES").env_remove("COLUMNS");
    let child = pty_process::Command::from(tokio::process::Command::from(program)).spawn(terminal);
    Ok((pty, child.doing(ACTIVITY).map_err(|error| error.hint("check that SHELL names one"))?))
}

/// Tells whether a shell has given its terminal to another program.
pub type BusyProbe = Arc<dyn Fn() -> BoxFuture<'static, bool> + Send + Sync>;

/// A program on a terminal, here or in a pod. Dropping it closes the terminal.
pub struct OpenTerminal {
    pub output: Box<dyn AsyncRead + Send + Unpin>,
    pub input: Box<dyn AsyncWrite + Send + Unpin>,
    /// Takes rows and columns.
    pub resize: Box<dyn FnMut([u16; 2]) + Send>,
    pub ended: BoxFuture<'static, ()>,
    pub is_busy: BusyProbe,
}

pub fn open(program: std::process::Command, [rows, columns]: [u16; 2]) -> Result<OpenTerminal> {
    let (pty, mut child) = start(program, rows, columns)?;
    let control = Arc::new(pty.as_fd().try_clone_to_owned().doing("start your shell")?);
    let (output, input) = pty.into_split();
    // The probe outlives the terminal, and must not keep it open.
    let probed = Arc::downgrade(&control);
    let shell = child.id();
    let is_busy: BusyProbe = Arc::new(move || {
        let in_front = probed.upgrade().and_then(|control| tcgetpgrp(&control).ok());
        Box::pin(std::future::ready(in_front.is_some_and(|group| u32::try_from(group.as_raw_pid()).ok() != shell)))
    });
    // It fails only when the shell has gone.
    let resize = move |[ws_row, ws_col]: [u16; 2]| {
        _ = tcsetwinsize(&control, Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 })
    };
    let ended = Box::pin(async move { _ = child.wait().await });
    Ok(OpenTerminal { output: Box::new(output), input: Box::new(input), resize: Box::new(resize), ended, is_busy })
}

/// An escape in the text could end the brackets early, and have the rest run as if it were typed.
pub fn paste(text: &str, is_bracketed: bool) -> Vec<u8> {
    let text = text.replace('\x1b', "").replace("\r\n", "\r").replace('\n', "\r");
    if is_bracketed { format!("\x1b[200~{text}\x1b[201~") } else { text }.into_bytes()
}

/// What types a lab's command, and runs no part of it.
pub fn on_prompt(command: &str, modes: Modes) -> Result<Vec<u8>> {
    if modes.is_full_screen {
        return Err(Error::input("a program has the whole of the shell's screen").hint("leave it, and try again"));
    }
    if command.contains('\n') && !modes.has_bracketed_paste {
        return Err(Error::input("this shell would run a command of several lines as it arrives")
            .hint("type it yourself, or set SHELL to zsh, or to bash 5.1 or later"));
    }
    Ok(paste(&printable(command), modes.has_bracketed_paste))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_text_cannot_end_its_own_brackets() {
        assert_eq!(paste("a\x1b[201~\nrm", true), b"\x1b[200~a[201~\rrm\x1b[201~");
    }
}
