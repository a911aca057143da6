//! The options of `podlab verify`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::check::parse_duration;
use crate::cli::completions;
use crate::verify::{Options, Selection};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The labs to verify. By default: those of --labs, or else the built-in ones
    #[arg(value_name = "LAB", add = completions::labs())]
    pub ids: Vec<String>,
    /// Only the labs of this track
    #[arg(long, add = completions::tracks())]
    pub track: Option<String>,
    /// Only the labs of --labs whose files differ from this git revision
    #[arg(long, value_name = "REV")]
    pub changed: Option<String>,
    /// Play one lab at a time, in an order drawn from --seed, and begin none after this long
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub budget: Option<Duration>,
    /// Spend what the changed labs leave of --budget on the others
    #[arg(long, requires_all = ["changed", "budget"])]
    pub sample: bool,
    /// In place of each lab by itself, prove that the mock exam of --seed scores 0% untouched and 100% solved
    #[arg(long, conflicts_with_all = ["ids", "track", "changed", "budget", "shard", "case", "resume", "keep", "timeout"])]
    pub exam: bool,
    /// In place of the usual cases, prove that a solution and a cheat earn the same after the lab is left and restored
    #[arg(long, conflicts_with = "exam")]
    pub restored: bool,
    /// Leave out the mutants, which are the answers that podlab derives from each step's first solution
    #[arg(long)]
    pub no_mutants: bool,
    /// Only every Nth lab, starting with the Ith, for a CI matrix
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    pub shard: Option<(usize, usize)>,
    /// Only the cases with this in their name. Coverage is then not judged
    #[arg(long, value_name = "TEXT")]
    pub case: Option<String>,
    /// How many cases to play at once: by default one for each CPU of a node, up to 6. Labs that need the node to
    /// themselves still run alone
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    pub jobs: Option<u32>,
    /// Draw the labs' variables from this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// Play everything this many times, each time with the next seed, to expose flakes
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub repeat: u32,
    /// How long an outcome or a solution may take, in place of each lab's own `timeout`
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Skip the cases that last passed with the same lab, binary and seed
    #[arg(long)]
    pub resume: bool,
    /// Fail on a mutant that survives, and on a lab that this cluster cannot run
    #[arg(long)]
    pub strict: bool,
    /// Leave a failed case standing, until `podlab clean`
    #[arg(long)]
    pub keep: bool,
    /// Write a JUnit report to this file
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let parts = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parts
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or_else(|| "write it as 2/4, counting from 1".to_owned())
}

impl Args {
    pub(super) fn selection<'a>(&'a self, folder: Option<&'a Path>) -> Selection<'a> {
        Selection {
            folder,
            ids: &self.ids,
            track: self.track.as_deref(),
            changed_since: self.changed.as_deref(),
            samples_unchanged: self.sample,
            shuffled_by: self.budget.map(|_| self.seed),
            shard: self.shard,
        }
    }

    pub(super) fn options(&self) -> Options {
        let Self { jobs, seed, repeat, resume, keep, strict, restored, budget, timeout, .. } = *self;
        let mutants = !self.no_mutants;
        Options {
            jobs,
            seed,
            repeat,
            resume,
            keep,
            strict,
            restored,
            mutants,
            budget,
            timeout,
            only: self.case.clone(),
        }
    }
}
