//! Which labs a run plays, and in what order.

use std::path::Path;

use super::Host;
use crate::catalog::{Catalog, Changes, Listed};
use crate::error::{Error, Result};
use crate::lab::drawn_below;
use crate::text::counted;

#[derive(Debug, Default)]
pub struct Selection<'a> {
    /// The user's own folder of labs.
    pub folder: Option<&'a Path>,
    /// With no ids, all the folder's labs are chosen, or else all the built-in ones.
    pub ids: &'a [String],
    pub track: Option<&'a str>,
    /// Only the labs that differ from this git revision are chosen.
    pub changed_since: Option<&'a str>,
    /// The unchanged labs follow the changed ones, in place of being left out.
    pub samples_unchanged: bool,
    /// The seed that orders the labs. With `None`, they keep the order of the course.
    pub shuffled_by: Option<u32>,
    /// Which share of how many is chosen, counting from 1.
    pub shard: Option<(usize, usize)>,
}

impl Selection<'_> {
    /// The chosen labs, all linted and trusted. There are none only if none has changed.
    pub async fn choose(&self, host: &impl Host) -> Result<Vec<Listed>> {
        let mut labs = self.candidates()?;
        let may_be_none = self.changed_since.is_some() && !labs.is_empty();
        if let Some(revision) = self.changed_since {
            let folder = self.folder.ok_or_else(|| {
                Error::input("--changed compares a folder of labs").hint("name it with --labs, such as `--labs .`")
            })?;
            // The settings of the folder's repository can make git run commands.
            host.require_trust(&labs).await?;
            let (changed, unchanged) = Changes::since(revision, folder).await?.split(labs)?;
            labs = changed;
            if self.samples_unchanged {
                let count = counted(labs.len(), "lab");
                host.progress().note(format!("{count} changed. The others follow, as time allows."));
                labs.extend(unchanged);
            }
        }
        let (index, count) = self.shard.unwrap_or((1, 1));
        let labs: Vec<Listed> = labs.into_iter().skip(index - 1).step_by(count).collect();
        if labs.is_empty() && !may_be_none {
            let hint = "check --labs, --track and --shard against `podlab list`";
            return Err(Error::input("there are no labs to verify").hint(hint));
        }
        if let Some(problem) = labs.iter().flat_map(|lab| lab.lint(&|_| false).problems).next() {
            return Err(problem);
        }
        host.require_trust(&labs).await.map(|()| labs)
    }

    fn candidates(&self) -> Result<Vec<Listed>> {
        let catalog = Catalog::open(self.folder)?;
        let mut labs = self.ids.iter().map(|id| catalog.find(id)).collect::<Result<Vec<_>>>()?;
        if self.ids.is_empty() {
            labs = catalog.course()?;
            labs.retain(|lab| self.folder.is_none() || lab.entry.library.root().is_some());
        }
        labs.retain(|lab| self.track.is_none_or(|track| track == lab.entry.track));
        if let Some(seed) = self.shuffled_by {
            // A lab keeps its place for one seed, whichever others there are.
            labs.sort_by_cached_key(|lab| drawn_below(u64::MAX, seed, lab.id()));
        }
        Ok(labs)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn some_seed_puts_each_lab_first() {
        let course = Catalog::open(None).unwrap().course().unwrap();
        let ids: Vec<String> = course.iter().take(4).map(|lab| lab.id().to_owned()).collect();
        let first = |seed| {
            let selection = Selection { ids: &ids, shuffled_by: Some(seed), ..Selection::default() };
            selection.candidates().unwrap()[0].id().to_owned()
        };
        assert_eq!((0..40).map(first).collect::<HashSet<_>>().len(), ids.len());
    }
}
