//! A lab file. The doc comments here are the book's lab reference and the editor's schema.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::addon::Addon;
use super::need::Need;
use super::source::Place;
use super::topic::Topic;
use super::variables::Variable;
use crate::check::{Check, Scalar, Selector, Short, Span};

pub const FORMAT: u32 = 1;
/// The nodes of a control-plane lab.
pub const CONTROL_PLANE_NODE: &str = "controlplane";
pub const WORKER_NODE: &str = "node01";

/// One lab: `labs/TRACK/ID.yaml`. Every text below the header is a Tera template.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[expect(dead_code, reason = "the header and `vars` are read before rendering; here they are checked and documented")]
pub struct Lab {
    /// The version of the lab format: 1.
    #[schemars(range(min = 1, max = 1))]
    pub format: u32,
    /// Names the symptom, and does not give the cause away.
    pub title: String,
    /// The field that it belongs to, such as `troubleshooting` or `workloads`.
    pub domain: String,
    /// For a CKA task, the topics of the curriculum that it practises. Readiness is measured by them.
    #[serde(default)]
    pub topics: Vec<Topic>,
    /// How long a learner takes. In a drill it is the target time.
    pub minutes: u32,
    /// The address of the page to read on the subject. It is shown with the debrief.
    pub docs: Option<String>,
    /// Its place in the course, lowest first. Labs without one come last.
    pub order: Option<u32>,
    /// `podlab demo` plays it.
    #[serde(default)]
    pub demo: bool,
    /// What the cluster must be able to do. A lab that it cannot run is passed over, with the reason.
    #[serde(default)]
    pub needs: Vec<Need>,
    /// Add-ons that it can do without. podlab adds them to its own clusters, and there `podlab.has` and `onlyWith` tell
    /// whether that worked. On other clusters the lab goes without.
    #[serde(default)]
    pub wants: Vec<Addon>,
    /// Values for the templates, drawn from the seed in this order.
    #[serde(default)]
    pub vars: BTreeMap<String, Short<Variable>>,
    /// Labels and taints to put on nodes before the setup. They are journalled, and undone on cleanup.
    #[serde(default)]
    pub nodes: Vec<NodeChange>,
    /// Files for the learner and the lab's commands, by their paths below `{{ podlab.folder }}`.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// Files and folders of `manifests/` to put there too, such as a chart. A bare name keeps its path.
    #[serde(default)]
    pub copy: Vec<Short<Copied>>,
    /// What to do, in order. A bare name is a file in `manifests/`.
    #[serde(default)]
    pub setup: Vec<Short<SetupAction>>,
    /// What the setup must bring about before the lab begins. The learner does not see these. Checks in a first
    /// step that has no solutions are outcomes too, and those are shown.
    #[serde(default)]
    pub outcome: Vec<Check>,
    /// Show each node's real CPU load beside the outcome.
    #[serde(default)]
    pub show_node_load: bool,
    /// What the learner may make or change outside the namespace, so that cleanup undoes it.
    #[serde(default)]
    pub learner: LearnerChanges,
    /// How long the outcome, or a solution, may take to show: 3m by default.
    pub timeout: Option<Span>,
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// Markdown: what happened, why, and where it bites in production.
    pub debrief: String,
}

/// Labels and taints for one node.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NodeChange {
    /// The node, usually `"{{ node.name }}"`.
    pub name: String,
    /// Labels to set.
    #[serde(default)]
    pub labels: BTreeMap<String, Scalar>,
    /// Taints to add, as for kubectl: `key=value:NoSchedule`.
    #[serde(default)]
    pub taints: Vec<String>,
}

/// A file or a folder from disk, for the lab's folder. Each file is text, and has no right to run.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Copied {
    /// Its path below `manifests/`.
    pub from: String,
    /// Its path below `{{ podlab.folder }}`: the same by default.
    pub to: Option<String>,
    /// Fill each file in as a template. By default they stay as they are, since a chart has braces of its own.
    #[serde(default)]
    pub template: bool,
}

impl From<Scalar> for Copied {
    fn from(name: Scalar) -> Self {
        Self { from: name.written, to: None, template: false }
    }
}

/// One of `apply`, `run` and `await`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SetupAction {
    /// Create the objects in this file from `manifests/`, in the lab's namespace unless they name another.
    pub apply: Option<String>,
    /// With `apply`: leave alone the objects that exist already.
    #[serde(default)]
    pub if_absent: bool,
    /// With `apply`: `false` takes the file as it is, and not as a template.
    pub template: Option<bool>,
    /// Run these shell commands, with `kubectl` pointed at the lab. What they leave running ends with the lab.
    pub run: Option<String>,
    /// Wait until these checks pass.
    #[serde(rename = "await", default)]
    pub awaits: Vec<Check>,
    /// It is left out where the lab goes without this add-on of its `wants`.
    pub only_with: Option<Addon>,
}

impl From<Scalar> for SetupAction {
    fn from(file: Scalar) -> Self {
        Self { apply: Some(file.written), ..Self::default() }
    }
}

/// What a learner, a solution or a cheat may leave outside the lab's namespace.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LearnerChanges {
    /// Objects by name, such as `priorityclass/urgent`. The lab will not start if one exists already.
    #[serde(default)]
    pub creates: Vec<Selector>,
    /// Keys of node labels. They are restored on every node.
    #[serde(default)]
    pub node_labels: Vec<String>,
    /// Keys of node taints. They are restored on every node.
    #[serde(default)]
    pub node_taints: Vec<String>,
    /// Nodes that may be cordoned, drained or deleted, by the setup too. With `node-shell`, cleanup also restores the
    /// kubelet's `config.yaml`, `kubelet.conf`, static pods and `/etc/systemd/system`, and restarts it.
    #[serde(default)]
    pub nodes: Vec<String>,
}

/// One task. A step with solutions is hands-on; one without has only questions, and outcomes if it is the first.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Step {
    /// Its name, for `--step`.
    pub id: String,
    /// Nobody has proved its checks yet, so it needs no solutions or cheats. `list` marks the lab, `verify` skips it, and
    /// drills and exams leave it out. With no solution here, the lab cannot begin at a later step.
    #[serde(default)]
    pub unverified: bool,
    /// Shell commands, as in the setup, to run once when the step begins.
    pub before: Option<String>,
    /// Markdown. It states everything that is graded.
    pub text: String,
    /// What earns the points.
    #[serde(deserialize_with = "with_once_resolved")]
    pub checks: Vec<Check>,
    /// What must stay true. A broken guard zeroes the step.
    #[serde(default)]
    pub guards: Vec<Check>,
    /// In order: the first says where to look, and the last names the command.
    #[serde(default)]
    pub hints: Vec<Short<Hint>>,
    /// At least two, as the commands that a person would type. The first is the one shown and replayed.
    #[serde(default)]
    pub solutions: Vec<Short<Solution>>,
    /// The task has only one right end state, so its solutions may all reach the same.
    #[serde(default)]
    pub one_end_state: bool,
    /// At least two wrong or lazy answers. Between them and doing nothing, every check and guard must fail once.
    #[serde(default)]
    pub cheats: Vec<Cheat>,
    /// The mutants that may survive, because the text allows them.
    #[serde(default)]
    pub accepted_mutants: Vec<AcceptedMutant>,
    /// How long a running or crashed pod may take to become Ready: 10s by default. `verify` gives a cheat that long.
    pub settle: Option<Span>,
}

fn with_once_resolved<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Check>, D::Error> {
    let mut checks = Vec::<Check>::deserialize(deserializer)?;
    for index in 0..checks.len() {
        let (earlier, later) = checks.split_at_mut(index);
        later[0].resolve_once(earlier).map_err(serde::de::Error::custom)?;
    }
    Ok(checks)
}

/// A nudge. A bare text is a hint for any moment.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    /// Markdown.
    pub text: String,
    /// Offer it first while this check or guard fails, and last otherwise.
    pub when: Option<String>,
}

impl From<Scalar> for Hint {
    fn from(text: Scalar) -> Self {
        Self { text: text.written, when: None }
    }
}

/// A right answer. A bare text is its commands.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Solution {
    /// What it does, in a few words.
    pub name: Option<String>,
    /// Commands for `sh -e`, run in an empty folder with `kubectl` pointed at the lab.
    pub run: String,
}

impl From<Scalar> for Solution {
    fn from(run: Scalar) -> Self {
        Self { name: None, run: run.written }
    }
}

/// A wrong answer, which `verify` plays to prove that it is caught.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Cheat {
    /// What it does, in a few words.
    pub name: String,
    /// Commands, as for a solution. They must succeed and change the cluster.
    pub run: String,
    /// The `id` or `says` of the check or guard that must fail, or a list of several that must all fail.
    caught_by: Names,
    /// The points that it must lose, no more and no fewer.
    pub costs: Option<u32>,
    /// It is left out where the lab goes without this add-on of its `wants`.
    pub only_with: Option<Addon>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the name of a check, or a list of names")]
#[schemars(inline)]
enum Names {
    One(Scalar),
    Several(Vec<Scalar>),
}

impl Cheat {
    /// The names of the checks and guards that must fail.
    pub fn catchers(&self) -> impl Iterator<Item = &str> {
        let names = match &self.caught_by {
            Names::One(name) => std::slice::from_ref(name),
            Names::Several(names) => names,
        };
        names.iter().map(|name| name.written.as_str())
    }
}

/// A mutant that `verify` is not to report.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptedMutant {
    /// Its name, as `verify` prints it. A `*` stands for any text.
    pub mutant: String,
    /// Why the step's text allows a wrong mutant, or forbids a right one.
    pub because: String,
}

impl AcceptedMutant {
    pub fn matches(&self, name: &str) -> bool {
        let pattern = self.mutant.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
        regex::Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(name))
    }
}

/// What a check is to its step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Task,
    Question,
    Outcome,
    Guard,
}

impl Lab {
    pub fn wait_limit(&self) -> Duration {
        self.timeout.as_ref().map_or(Duration::from_mins(3), |span| span.length)
    }

    pub fn has_node_shell(&self) -> bool {
        self.needs.contains(&Need::NodeShell) || self.needs.contains(&Need::ControlPlane)
    }

    pub fn runs_alone(&self) -> bool {
        self.needs.iter().any(|need| need.excludes_other_labs())
    }

    /// Whether the learner has something to find out, which what podlab sees of the setup could give away.
    pub fn conceals(&self) -> bool {
        self.steps.iter().flat_map(Step::graded).any(|(_, check)| check.conceal)
    }

    /// The first step's shown outcomes, then the hidden ones.
    pub fn outcomes(&self) -> Vec<&Check> {
        let shown = self.steps.iter().take(1).flat_map(Step::graded).filter(|(role, _)| *role == Role::Outcome);
        shown.map(|(_, check)| check).chain(&self.outcome).collect()
    }

    /// Every check and guard, and all that the setup waits for.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        let graded = self.steps.iter().flat_map(Step::graded).map(|(_, check)| check);
        graded.chain(&self.outcome).chain(self.setup.iter().flat_map(|action| &action.awaits))
    }

    /// The commands of the setup, the steps, the solutions and the cheats.
    pub fn scripts(&self) -> Vec<(Place, &String)> {
        let setup = self.setup.iter().enumerate();
        let mut all: Vec<_> =
            setup.filter_map(|(at, it)| Some((Place::at("setup").index(at), it.run.as_ref()?))).collect();
        for (index, step) in self.steps.iter().enumerate() {
            let place = |key, at| Place::at("steps").index(index).key(key).index(at);
            all.extend(step.before.as_ref().map(|script| (Place::at("steps").index(index).key("before"), script)));
            all.extend(step.solutions.iter().enumerate().map(|(at, it)| (place("solutions", at), &it.run)));
            all.extend(step.cheats.iter().enumerate().map(|(at, it)| (place("cheats", at), &it.run)));
        }
        all
    }

    /// The files and folders of `manifests/` that it is made from.
    pub fn inputs(&self) -> Vec<String> {
        let applied = self.setup.iter().filter_map(|action| action.apply.clone());
        applied.chain(self.copy.iter().map(|copied| copied.from.clone())).collect()
    }

    /// Whether the steps before this one can be played for the learner.
    pub fn replays_to(&self, step: &str) -> bool {
        self.steps.iter().take_while(|it| it.id != step).all(|it| !it.unverified || !it.solutions.is_empty())
    }

    pub fn baselines(&self) -> Vec<&Selector> {
        let checks = self.steps.iter().flat_map(Step::graded).map(|(_, check)| check);
        checks.chain(&self.outcome).flat_map(Check::baselines).collect()
    }

    pub fn possible(&self) -> u32 {
        self.steps.iter().map(Step::possible).sum()
    }
}

impl Step {
    pub fn is_hands_on(&self) -> bool {
        !self.solutions.is_empty() || self.unverified
    }

    /// The checks, then the guards. Results and stored facts refer to them by their place in this order.
    pub fn graded(&self) -> impl Iterator<Item = (Role, &Check)> {
        let role = |check: &Check| match (check.is_question(), self.is_hands_on()) {
            (true, _) => Role::Question,
            (false, true) => Role::Task,
            (false, false) => Role::Outcome,
        };
        let checks = self.checks.iter().map(move |check| (role(check), check));
        checks.chain(self.guards.iter().map(|guard| (Role::Guard, guard)))
    }

    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.graded().position(|(_, check)| check.is_called(name))
    }

    pub fn possible(&self) -> u32 {
        self.graded().map(|(role, check)| role.points(check)).sum()
    }
}

impl Role {
    pub fn points(self, check: &Check) -> u32 {
        match self {
            Self::Task | Self::Question => check.points.unwrap_or(1).into(),
            Self::Outcome | Self::Guard => 0,
        }
    }
}
