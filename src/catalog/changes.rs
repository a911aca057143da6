//! Which labs differ from a git revision.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Listed;
use crate::error::{Error, Result};
use crate::{lab, process};

const GIT_LIMIT: Duration = Duration::from_mins(1);

/// The paths that have changed, within a folder of labs.
pub struct Changes(Vec<PathBuf>);

impl Changes {
    /// What is on disk counts, whether or not it is committed. The folder must be trusted, since its
    /// repository's settings can make git run commands.
    pub async fn since(revision: &str, folder: &Path) -> Result<Self> {
        let git = async |arguments: &[&str]| {
            let mut git = tokio::process::Command::new("git");
            process::output(git.arg("-C").arg(folder).args(arguments), GIT_LIMIT).await.map_err(|error| {
                Error::input(format!("could not compare {} with `{revision}`: {}", folder.display(), error.cause))
                    .hint("--changed needs git, and a revision that the labs' repository has fetched")
            })
        };
        let commit = git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]).await?;
        let edited = git(&["diff", "--name-only", "--relative", "--no-renames", "-z", commit.trim(), "--"]).await?;
        let new = git(&["ls-files", "--others", "--exclude-standard", "-z"]).await?;
        Ok(Self((edited + &new).split_terminator('\0').map(PathBuf::from).collect()))
    }

    /// The labs that have changed, and the others.
    pub fn split(&self, labs: Vec<Listed>) -> Result<(Vec<Listed>, Vec<Listed>)> {
        let mut changed = Vec::new();
        let mut others = Vec::new();
        for lab in labs {
            if self.touch(&lab)? { &mut changed } else { &mut others }.push(lab);
        }
        Ok((changed, others))
    }

    /// Whether the changes reach the lab's file, or anything that one of its variants takes from `manifests/`.
    fn touch(&self, lab: &Listed) -> Result<bool> {
        let mut paths = vec![PathBuf::from(&lab.entry.path)];
        for seed in lab::SEEDS {
            paths.extend(lab.example(seed)?.inputs().iter().map(|name| Path::new("manifests").join(name)));
        }
        Ok(self.0.iter().any(|changed| paths.iter().any(|path| changed.starts_with(path))))
    }
}
