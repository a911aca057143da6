//! A file on a node, read and written through the node's shell.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use super::Provider;
use crate::error::{Doing, Error, Result};
use crate::progress::Progress;
use crate::text::{printable, shell_word, tail};

const MOST_BYTES: usize = 16 << 20;
const COPY_LIMIT: Duration = Duration::from_mins(2);

pub struct NodeFile<'a> {
    pub provider: &'a dyn Provider,
    pub node: &'a str,
    pub path: &'a str,
}

impl NodeFile<'_> {
    /// A file that is yet to be made reads as empty.
    pub async fn read(&self, progress: &Progress) -> Result<Vec<u8>> {
        let script = format!(
            r#"if [ -f "$file" ]; then head -c {} "$file"
            elif [ -e "$file" ]; then echo 'it is not a regular file' >&2; exit 1
            elif [ ! -d "${{file%/*}}/" ]; then echo 'its folder does not exist' >&2; exit 1; fi"#,
            MOST_BYTES + 1
        );
        let contents = self.run("read", &script, Stdio::null(), progress).await?;
        if contents.len() > MOST_BYTES {
            return Err(Error::input(format!("{} is larger than {} MiB", self.path, MOST_BYTES >> 20))
                .hint(format!("change it on the node, with `podlab node {} -- sed …`", self.node)));
        }
        Ok(contents)
    }

    /// Gives it the contents of `source`, and keeps its owner and mode.
    pub async fn write(&self, source: &Path, progress: &Progress) -> Result<()> {
        let reading = format!("read {}", source.display());
        let source = File::open(source).doing(&reading)?;
        let size = source.metadata().doing(&reading)?.len();
        // A connection that breaks looks like the end of the input, so the size is checked first.
        let script = format!(
            r#"new=$(mktemp) || exit; trap 'rm -f "$new"' EXIT; cat >"$new"
            [ "$(wc -c <"$new")" -eq {size} ] || {{ echo 'only a part of it arrived' >&2; exit 1; }}
            cat "$new" >"$file""#
        );
        self.run("write", &script, source.into(), progress).await.map(drop)
    }

    async fn run(&self, verb: &str, script: &str, input: Stdio, progress: &Progress) -> Result<Vec<u8>> {
        if !self.path.starts_with('/') {
            return Err(Error::input(format!("`{}` is not a full path", self.path))
                .hint("name the file from the node's root, such as /var/lib/kubelet/config.yaml"));
        }
        let activity = format!("{verb} {} on {}", self.path, self.node);
        let script = format!("file={}\n{script}", shell_word(self.path));
        let mut shell =
            tokio::process::Command::from(self.provider.node_shell(self.node, &script, false, progress).await?);
        let running = shell.stdin(input).kill_on_drop(true).output();
        let output = tokio::time::timeout(COPY_LIMIT, running).await.doing(&activity)?.doing(&activity)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = printable(&tail(&String::from_utf8_lossy(&output.stderr), 8));
        Err(Error::environment(format!("could not {activity}: {said}")))
    }
}
