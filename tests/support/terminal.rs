//! A real terminal, by way of tmux.

use super::{User, eventually};

pub struct Terminal<'a>(&'a User);

impl<'a> Terminal<'a> {
    /// 80 by 24, with a shell that has `podlab` on its PATH.
    pub fn open(user: &'a User) -> Self {
        Self::of_size(user, 80, 24)
    }

    pub fn of_size(user: &'a User, columns: u16, rows: u16) -> Self {
        let terminal = Self(user);
        let folder = std::path::Path::new(env!("CARGO_BIN_EXE_podlab")).parent().unwrap().display();
        let shell = format!("env PATH='{folder}':\"$PATH\" SHELL=/bin/sh PS1='$ ' sh");
        terminal.tmux(&[
            "-u",
            "-f",
            "/dev/null",
            "new-session",
            "-d",
            "-x",
            &columns.to_string(),
            "-y",
            &rows.to_string(),
            &shell,
        ]);
        terminal
    }

    pub fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.0.program("tmux");
        let output = tmux
            .env("SHELL", "/bin/sh")
            .args(["-S", "tmux.sock"])
            .args(arguments)
            .output()
            .expect("these tests need tmux; scripts/test installs it");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn press(&self, key: &str) -> &Self {
        self.tmux(&["send-keys", key]);
        self
    }

    pub fn type_in(&self, text: &str) -> &Self {
        self.tmux(&["send-keys", "-l", "--", text]);
        self
    }

    pub fn enter(&self, text: &str) -> &Self {
        self.type_in(text).press("Enter")
    }

    /// Clicks the first character of `text`.
    #[track_caller]
    pub fn click(&self, text: &str) -> &Self {
        let screen = self.shows(text).screen();
        let place = |(row, line): (usize, &str)| Some((line[..line.find(text)?].chars().count() + 1, row + 1));
        let (column, row) = screen.lines().enumerate().find_map(place).unwrap();
        self.type_in(&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"))
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        eventually(|| {
            Some(self.screen())
                .filter(|screen| screen.contains(text))
                .map_or(Ok(()), |screen| Err(format!("still `{text}` on:\n{screen}")))
        });
        self
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        eventually(|| {
            Some(self.screen())
                .filter(|screen| !screen.contains(text))
                .map_or(Ok(()), |screen| Err(format!("no `{text}` on:\n{screen}")))
        });
        self
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.0.program("tmux").args(["-S", "tmux.sock", "kill-server"]).output();
    }
}
