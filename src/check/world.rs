//! Everything observed so far. Checks read it, and say what else they want observed.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::counters::Counters;
use super::finding::{Finding, Judged};
use super::trial::{Trial, is_of_a_trial};
use crate::object::{Known, KubeObject, Object, Observed, Pod, kinds};
use crate::pod::Container;

/// A kind of object to watch.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Source {
    pub kind: String,
    pub namespace: String,
}

impl Source {
    /// The namespace to watch, or `None` for all of them.
    pub fn only_namespace(&self) -> Option<&str> {
        Some(self.namespace.as_str()).filter(|namespace| *namespace != Scene::EVERY_NAMESPACE)
    }

    /// Whether a list of it would hold the object, as far as can be told without a cluster.
    pub fn lists(&self, object: &dyn KubeObject) -> bool {
        let kind = object.kind().to_lowercase();
        let name = self.kind.split('.').next().unwrap_or_default();
        let is_of_the_kind = name == kind
            || name == kinds::plural(&kind)
            || kinds::built_in(name).is_some_and(|it| it.name == object.kind());
        is_of_the_kind && self.only_namespace().is_none_or(|only| [only, ""].contains(&object.namespace()))
    }
}

/// One run of one container. A restart makes another, so samples never mix.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub namespace: String,
    pub pod: String,
    pub container: String,
    pub id: String,
}

impl Instance {
    pub fn of(pod: &Pod, container: &Container) -> Self {
        Self {
            namespace: pod.namespace().to_owned(),
            pod: pod.name().to_owned(),
            container: container.name().to_owned(),
            id: format!("{}#{}", container.id(), container.restarts()),
        }
    }
}

/// Something that has no watch, and is sampled.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Probe {
    Counters(Instance),
    Exec(Instance, Vec<String>),
    Logs {
        of: Instance,
        previous: bool,
        lines: u32,
    },
    /// The spec of a `SubjectAccessReview`, as JSON.
    Access(String),
    Trial(Trial),
    Direct(Direct),
}

impl Probe {
    pub fn file(node: Option<&str>, path: &str) -> Self {
        Self::Direct(Direct::File { node: node.map(str::to_owned), path: path.to_owned() })
    }
}

/// Something that is sampled without the API server.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Direct {
    /// With no node, it is in the lab's folder.
    File {
        node: Option<String>,
        path: String,
    },
    Script {
        node: String,
        script: String,
    },
}

#[derive(Debug, Clone)]
pub enum Reading {
    Counters(Counters),
    Output {
        code: i32,
        text: String,
    },
    /// The start of an output, a log or a file that is longer than `limit` bytes.
    Cut {
        code: i32,
        start: String,
        limit: u64,
    },
    Allowed(bool),
    Trial {
        succeeded: bool,
        how: String,
        log: String,
    },
    /// `None` when there is no such file.
    File(Option<String>),
    Failed(String),
}

impl Reading {
    /// `text` was read up to `limit` bytes, so one of that length may have gone on.
    pub fn output(code: i32, text: String, limit: u64) -> Self {
        if (text.len() as u64) < limit { Self::Output { code, text } } else { Self::Cut { code, start: text, limit } }
    }
}

fn too_long(what: &str, limit: u64) -> Finding {
    Finding::unknown(format!("{what} is longer than the {} KiB that podlab reads", limit >> 10))
}

/// This is enough for the longest window that a check may ask for, at one a second.
const READINGS_KEPT: usize = 128;

#[derive(Debug, Clone, Default)]
pub struct Series {
    taken: u64,
    pub recent: VecDeque<Reading>,
}

impl Series {
    pub fn push(&mut self, reading: Reading) {
        // Only counters are judged over a window, and a window never spans a failed reading.
        if !matches!((self.recent.back(), &reading), (Some(Reading::Counters(_)), Reading::Counters(_))) {
            self.recent.clear();
        } else if self.recent.len() == READINGS_KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back(reading);
        self.taken += 1;
    }
}

/// Objects by their `key`, or why they cannot be seen.
pub type Listing = Result<BTreeMap<String, Observed>, String>;

#[derive(Debug, Clone, Default)]
pub struct World {
    pub namespace: String,
    pub listings: HashMap<Source, Listing>,
    pub samples: HashMap<Probe, Series>,
}

#[derive(Debug, Default)]
pub struct Wants {
    pub sources: HashSet<Source>,
    pub probes: HashSet<Probe>,
}

/// Objects as they were after setup, by the selector that names them.
pub type Baseline = BTreeMap<String, Vec<Object>>;

/// An object of another kind cannot be judged, which is never a pass.
pub fn typed<K: Known>(object: &Observed) -> Judged<&K> {
    object.as_kind().ok_or_else(|| Finding::unknown(format!("{} is not a {}", object.reference(), K::KIND)))
}

/// The world as checks see it. It notes what they ask for.
pub struct Scene<'a> {
    world: &'a World,
    pub baseline: &'a Baseline,
    /// While the API server does not answer, this finding stands in for whatever a check asks of it.
    silence: Option<Finding>,
    wants: RefCell<Wants>,
    fewest_samples: Cell<Option<u64>>,
}

impl<'a> Scene<'a> {
    /// In place of a namespace, lists a kind across all of them.
    pub const EVERY_NAMESPACE: &'static str = "*";

    pub fn new(world: &'a World, baseline: &'a Baseline) -> Self {
        Self { world, baseline, silence: None, wants: RefCell::default(), fewest_samples: Cell::default() }
    }

    pub fn with_silence(self, silence: Option<Finding>) -> Self {
        Self { silence, ..self }
    }

    pub fn namespace(&self) -> &'a str {
        &self.world.namespace
    }

    pub fn list(&self, kind: &str, namespace: Option<&str>) -> Judged<impl Iterator<Item = &'a Observed> + use<'a>> {
        let source = Source { kind: kind.to_owned(), namespace: namespace.unwrap_or(self.namespace()).to_owned() };
        let listing = self.world.listings.get(&source);
        self.wants.borrow_mut().sources.insert(source);
        match listing {
            _ if let Some(silence) = &self.silence => Err(silence.clone()),
            None => Err(Finding::waiting("looking")),
            Some(Err(why)) => Err(Finding::unknown(why)),
            Some(Ok(objects)) => Ok(objects.values().filter(|object| !is_of_a_trial(object))),
        }
    }

    /// As `list`, for a kind that podlab itself chooses to read.
    pub fn all<K: Known>(&self, namespace: Option<&str>) -> Judged<Vec<&'a K>> {
        self.list(&K::KIND.to_lowercase(), namespace)?.map(typed).collect()
    }

    /// The recent readings, newest last. There is at least one, and none of them failed.
    pub fn sample(&self, probe: Probe) -> Judged<&'a VecDeque<Reading>> {
        let series = self.world.samples.get(&probe);
        if let Some(silence) = self.silence.as_ref().filter(|_| !matches!(probe, Probe::Direct(_))) {
            return Err(silence.clone());
        }
        self.wants.borrow_mut().probes.insert(probe);
        let series = series.ok_or_else(|| Finding::waiting("measuring"))?;
        self.fewest_samples.set(Some(self.fewest_samples.get().unwrap_or(u64::MAX).min(series.taken)));
        match series.recent.back() {
            Some(Reading::Failed(why)) => Err(Finding::unknown(why)),
            _ => Ok(&series.recent),
        }
    }

    /// The latest exit code and text of a probe that gives them.
    pub fn output(&self, probe: Probe) -> Judged<(i32, &'a str)> {
        match self.sample(probe)?.back() {
            Some(Reading::Output { code, text }) => Ok((*code, text)),
            Some(Reading::Cut { limit, .. }) => Err(too_long("the output", *limit)),
            _ => Err(Finding::waiting("measuring")),
        }
    }

    /// As `output`. Where the text `is_compared` with nothing, its start will do.
    pub fn output_if(&self, is_compared: bool, probe: Probe) -> Judged<(i32, &'a str)> {
        match self.sample(probe.clone())?.back() {
            Some(Reading::Cut { code, start, .. }) if !is_compared => Ok((*code, start)),
            _ => self.output(probe),
        }
    }

    /// The whole text of a file on a node or in the lab's folder, or `None` if there is no such file.
    pub fn file(&self, node: Option<&str>, path: &str) -> Judged<Option<&'a str>> {
        match self.sample(Probe::file(node, path))?.back() {
            Some(Reading::File(text)) => Ok(text.as_deref()),
            Some(Reading::Cut { limit, .. }) => Err(too_long(path, *limit)),
            _ => Err(Finding::waiting("reading")),
        }
    }

    /// How many samples the least sampled probe has had, among those read since the last call.
    pub fn take_sample_count(&self) -> Option<u64> {
        self.fewest_samples.take()
    }

    pub fn into_wants(self) -> Wants {
        self.wants.into_inner()
    }
}
