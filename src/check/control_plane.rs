//! Tells a control plane that is still coming up from one that is broken, by what its node shows.

use super::finding::{Finding, Judged};
use super::world::{Direct, Probe, Scene};

const API_SERVER: &str = "kube-apiserver";
/// The servers in the order in which they wait for one another, each with its seconds to start on an emulated CPU.
const SERVERS: [(&str, f64); 2] = [("etcd", 20.0), (API_SERVER, 45.0)];
const CLIENTS: [(&str, f64); 2] = [("kube-controller-manager", 35.0), ("kube-scheduler", 25.0)];
/// The kubelet acts on a change within this. All times here are in seconds.
const NOTICING: f64 = 12.0;
/// The kubelet replaces a static pod within this, of which the old one may take 30 s to end.
const REPLACING: f64 = 55.0;
/// An API server that runs for longer, and does not answer, is broken.
pub const LONGEST_START: f64 = 180.0;
/// On a busy computer, a silent API server gets at most this many times the times above.
const MOST_SLOWDOWN: f64 = 3.0;
/// A container's log is there this long before its process.
const LAUNCHING: f64 = 5.0;
/// The kernel keeps only this much of a program's name.
const NAME_LENGTH: usize = 15;
const TICKS: f64 = 100.0;

/// What the control plane's node shows. Each time is an age in seconds.
#[derive(Debug, Default)]
pub struct ControlPlane {
    /// The age of the newest manifest, certificate or kubeconfig.
    change: f64,
    /// Each container's log, with its path.
    runs: Vec<(f64, String)>,
    processes: Vec<(f64, String)>,
    /// The files that define the API server's pod. The kubelet reads every file of the folder, a backup too.
    manifests: Vec<String>,
    /// The ages have been divided by this.
    slowdown: f64,
}

impl ControlPlane {
    pub fn on(node: &str, scene: &Scene) -> Judged<Self> {
        let script = include_str!("control_plane.sh").to_owned();
        let (_, said) = scene.output(Probe::Direct(Direct::Script { node: node.to_owned(), script }))?;
        Self::parse(said).ok_or_else(|| Finding::unknown(format!("{node} does not tell how its control plane stands")))
    }

    pub(super) fn parse(said: &str) -> Option<Self> {
        let mut lines = said.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let number = |word: &str| word.parse::<f64>().ok();
        let ["now", now, uptime] = lines.next()?[..] else { return None };
        let now = number(now)?;
        let uptime = number(uptime)?;
        let mut seen = Self { change: f64::INFINITY, slowdown: 1.0, ..Self::default() };
        for words in lines {
            match words[..] {
                ["changed", at] => seen.change = seen.change.min(now - number(at)?),
                ["run", at, path] => seen.runs.push((now - number(at)?, path.to_owned())),
                ["manifest", ref name @ ..] => seen.manifests.push(name.join(" ")),
                [_, name, ref rest @ ..] if let Some(started) = rest.get(19) => {
                    seen.processes.push((uptime - number(started)? / TICKS, name.trim_matches(['(', ')']).to_owned()));
                }
                _ => {}
            }
        }
        Some(seen)
    }

    /// Counts each age in the time that the machine would have needed on an idle computer.
    pub fn slowed_by(mut self, slowdown: f64) -> Self {
        self.slowdown = slowdown.clamp(1.0, MOST_SLOWDOWN);
        let ages = self.runs.iter_mut().chain(&mut self.processes).map(|(age, _)| age).chain([&mut self.change]);
        ages.for_each(|age| *age /= self.slowdown);
        self
    }

    fn process(&self, component: &str) -> Option<f64> {
        let name = component.get(..NAME_LENGTH).unwrap_or(component);
        self.processes.iter().filter(|(_, its)| its == name).map(|(age, _)| *age).reduce(f64::min)
    }

    /// How long ago the last thing happened that gives the component a new chance.
    fn since_change(&self, component: &str) -> f64 {
        match self.process(API_SERVER) {
            // The API server's clients exit when they start before it answers.
            Some(age) if CLIENTS.iter().any(|(client, _)| *client == component) => self.change.min(age - SERVERS[1].1),
            _ => self.change,
        }
    }

    /// Whether a run that began with things as they now are has ended.
    fn has_failed(&self, component: &str) -> bool {
        let folder = format!("/{component}/");
        let oldest = (self.since_change(component) - NOTICING).min(LONGEST_START);
        let is_recent = |(age, path): &&(f64, String)| path.contains(&folder) && *age < oldest;
        match self.runs.iter().filter(is_recent).collect::<Vec<_>>()[..] {
            [] => false,
            [(age, _)] => *age > LAUNCHING && self.process(component).is_none(),
            _ => true,
        }
    }

    /// What a verdict should wait for, if anything. `answers` is whether the API server does.
    pub fn under_way(&self, answers: bool) -> Option<String> {
        let starting = |(component, start_up): (&str, f64)| match (self.process(component), component == API_SERVER) {
            _ if self.has_failed(component) => None,
            (Some(age), is_api_server) if age < start_up || is_api_server && !answers && age < LONGEST_START => {
                Some(format!("{component} has been starting for {:.0} s", age * self.slowdown))
            }
            (None, _) if self.since_change(component) < REPLACING => {
                Some(format!("the kubelet has yet to start {component}"))
            }
            (Some(_), true) if !answers && self.change < REPLACING => Some(format!("{component} is being replaced")),
            _ => None,
        };
        // An API server that failed for want of etcd gets another run once etcd is back.
        let awaits_etcd = !answers && !self.has_failed("etcd") && self.process("etcd").is_some_and(|age| age < 90.0);
        let noticing = (self.change < NOTICING).then(|| "the kubelet has yet to see the last change".to_owned());
        let reconnecting = awaits_etcd.then(|| format!("{API_SERVER} has yet to reach etcd, which has just started"));
        let clients = CLIENTS.into_iter().filter(|_| answers);
        SERVERS.into_iter().chain(clients).find_map(starting).or(reconnecting).or(noticing)
    }

    /// The evidence for an API server that does not answer.
    pub fn silence(&self) -> String {
        let state = match self.process(API_SERVER) {
            _ if self.has_failed(API_SERVER) => "keeps exiting",
            None => "is not running",
            Some(_) => "runs, and serves nothing to podlab",
        };
        let twins = match &self.manifests[..] {
            [] | [_] => String::new(),
            files => {
                format!(". The kubelet reads {} as manifests of that one pod, and runs only one", files.join(" and "))
            }
        };
        format!("the API server does not answer: {API_SERVER} {state}{twins}")
    }
}
