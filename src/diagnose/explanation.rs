//! One thing that is the matter, with its evidence.

use std::fmt::Display;

use serde::Serialize;

use crate::object::KubeObject;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    OomKill,
    ProbeKill,
    #[serde(rename = "exit-137")]
    Exit137,
    Exit,
    FailingProbe,
    Throttled,
    NoRoom,
    Taint,
    NodeSelector,
    Unschedulable,
    StalledSurge,
    Quota,
    LimitRange,
    Refused,
    InjectedDefaults,
    Evicted,
    UnitSlip,
    ImagePull,
    MissingConfig,
    Starting,
    Terminating,
    Unexplained,
    SecurityContext,
    CannotStart,
    LongInit,
    NoScheduler,
    Mount,
    UnboundClaim,
    MissingObject,
    NoEndpoints,
    WrongPort,
    NoAddress,
    RuleOrder,
    NetworkPolicy,
    JobFailed,
    NoMetrics,
    SickNode,
    Idle,
    Warning,
}

impl Cause {
    /// Whether an explanation with this cause may tell of something that is over.
    pub(super) fn can_be_past(self) -> bool {
        use Cause::*;
        matches!(self, OomKill | ProbeKill | Exit137 | Exit | Throttled | InjectedDefaults | UnitSlip | JobFailed)
    }
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// As kubectl takes it: `pod/web-7d9c`.
    pub object: String,
    /// Other replicas with the same cause.
    pub also: Vec<String>,
    #[cfg_attr(test, ts(skip))]
    pub cause: Cause,
    /// False for what is only worth knowing.
    pub is_problem: bool,
    pub summary: String,
    pub evidence: Vec<String>,
    /// How Kubernetes works in such a case. It claims nothing about this object.
    pub meaning: String,
    /// The kubectl commands that show the same evidence.
    pub commands: Vec<String>,
    #[serde(skip)]
    namespace: String,
    #[serde(skip)]
    owner: String,
}

impl Explanation {
    pub(super) fn new(object: &dyn KubeObject, cause: Cause, summary: impl Display) -> Self {
        Self {
            object: object.reference(),
            also: Vec::new(),
            cause,
            is_problem: true,
            summary: summary.to_string(),
            evidence: Vec::new(),
            meaning: String::new(),
            commands: Vec::new(),
            namespace: object.namespace().to_owned(),
            owner: object.owner_uids().first().copied().unwrap_or_default().to_owned(),
        }
    }

    pub(super) fn fact(self, fact: impl Display) -> Self {
        self.facts([fact])
    }

    pub(super) fn facts(mut self, facts: impl IntoIterator<Item = impl Display>) -> Self {
        self.evidence.extend(facts.into_iter().map(|fact| fact.to_string()));
        self
    }

    pub(super) fn means(self, meaning: impl Display) -> Self {
        Self { meaning: meaning.to_string(), ..self }
    }

    pub(super) fn problem_if(self, is_problem: bool) -> Self {
        Self { is_problem, ..self }
    }

    /// Adds a kubectl command that needs no namespace.
    pub(super) fn see_cluster(mut self, arguments: impl Display) -> Self {
        self.commands.push(format!("kubectl {arguments}"));
        self
    }

    pub(super) fn see(self, arguments: impl Display) -> Self {
        let place = if self.namespace.is_empty() { String::new() } else { format!("-n {} ", self.namespace) };
        self.see_cluster(format!("{place}{arguments}"))
    }

    pub(super) fn see_description(self) -> Self {
        let arguments = format!("describe {}", self.object);
        self.see(arguments)
    }

    pub(super) fn see_events(self) -> Self {
        let arguments = format!("events --for {}", self.object);
        self.see(arguments)
    }

    /// Whether `other` says the same of another replica.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let is_sibling = !self.owner.is_empty() && self.owner == other.owner && self.object != other.object;
        is_sibling && self.summary == other.summary && self.is_problem == other.is_problem
    }
}
