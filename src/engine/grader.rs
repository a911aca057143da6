//! Keeps a list of checks judged against the live cluster.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Link;
use super::direct::Sampler;
use crate::check::{Baseline, Check, ControlPlane, Finding, Hold, LONGEST_START, Scene, State, Wants, World};
use crate::cluster::{Observer, Sight};
use crate::error::{Error, Result};
use crate::lab::CONTROL_PLANE_NODE;
use crate::remedy::Remedy;

/// How long a lost API server or a failed sample may take to come back before podlab says `unknown`.
const GRACE: Duration = Duration::from_secs(4);
/// Checks are judged again this often, which moves a `holds` along and sends no request.
const TICK: Duration = Duration::from_millis(250);
/// Beyond its `holds` and its `lag`, a check that is still measuring after this long is `unknown`.
const MEASURING_LIMIT: Duration = Duration::from_secs(90);
/// Where a learner can break the controllers, one that has not seen a change after this long is broken.
const CONTROLLER_LAG: Duration = Duration::from_secs(10);

struct Tracked {
    check: Check,
    is_wreckable: bool,
    hold: Hold,
    has_held: bool,
    finding: Finding,
    since: Instant,
    /// Since when nothing but parts with a `lag` has failed.
    lagging_since: Option<Duration>,
    /// The first fail since `begin_round`.
    failure: Option<Finding>,
}

impl Tracked {
    /// Judges the check again. It returns what the check wants observed, and whether a new list must confirm its pass.
    fn update(
        &mut self,
        observer: &Observer,
        scene: Scene,
        (blindness, under_way): (Option<Finding>, Option<&str>),
        now: Duration,
    ) -> (Wants, bool) {
        let finding = self.check.judge(&scene);
        let mut finding = blindness.unwrap_or(finding);
        let samples = scene.take_sample_count();
        let wants = scene.into_wants();
        let mut lag = self.check.lag();
        if self.is_wreckable && finding.awaits_controller() {
            finding.state = State::Lagging;
            lag = lag.max(CONTROLLER_LAG);
        }
        match finding.state {
            State::Fail | State::Missing | State::Lagging if let Some(what) = under_way => {
                finding.state = State::Waiting;
                self.lagging_since = None;
                finding.observed = what.to_owned();
            }
            State::Lagging => {
                let is_overdue = now - *self.lagging_since.get_or_insert(now) >= lag;
                finding.state = if is_overdue { State::Fail } else { State::Waiting };
            }
            State::Waiting | State::Unknown => {}
            _ => self.lagging_since = None,
        }
        let is_listed = observer.has_listed(&wants.sources);
        // Lists of different ages could show a state that there never was.
        let mut must_confirm = observer.has_gaps() && finding.state == State::Pass && self.finding.state != State::Pass;
        if let Some(span) = &self.check.holds {
            if self.hold.is_broken_by(&finding) {
                let observed = format!("{}, but it restarted or was replaced meanwhile", finding.observed);
                self.failure.get_or_insert(Finding { state: State::Fail, observed, ..finding.clone() });
            }
            match observer.sight_of(&wants.sources) {
                Sight::Unwatched(why) if finding.state == State::Pass => finding = Finding::unknown(why),
                Sight::Missed => self.hold = Hold::default(),
                _ => {}
            }
            finding = self.hold.update(finding, samples, span.length, now);
            // A stalled watch looks like a quiet one.
            must_confirm = finding.state == State::Pass && !self.has_held;
            self.has_held = finding.state == State::Pass;
            if self.has_held && (must_confirm || !is_listed && self.finding.state != State::Pass) {
                finding.state = State::Waiting;
            }
        }
        if is_listed && matches!(finding.state, State::Fail | State::Missing) {
            self.failure.get_or_insert_with(|| finding.clone());
        }
        if finding.state != self.finding.state {
            self.since = Instant::now();
        }
        self.finding = finding;
        (wants, must_confirm)
    }
}

pub struct Grader {
    link: Link,
    observer: Observer,
    baseline: Baseline,
    tracked: Vec<Tracked>,
    epoch: Instant,
    round_began: Instant,
    namespace_is_gone: bool,
    /// On a wreckable cluster, what its control plane is still doing. No check fails meanwhile.
    under_way: Option<String>,
    /// Whether checks wait for what is `under_way`.
    pub waits_for_control_plane: bool,
}

impl Grader {
    pub fn new<'a>(
        link: &Link,
        (namespace, folder): (&str, PathBuf),
        baseline: Baseline,
        required_kinds: HashSet<String>,
        checks: impl IntoIterator<Item = &'a Check>,
    ) -> Self {
        let now = Instant::now();
        let track = |check: &Check| Tracked {
            check: check.clone(),
            is_wreckable: link.abilities.wreckable,
            hold: Hold::default(),
            has_held: false,
            finding: Finding::waiting("looking"),
            since: now,
            lagging_since: None,
            failure: None,
        };
        let tracked = checks.into_iter().map(track).collect();
        let mut observer = Observer::new(&link.cluster, namespace, required_kinds);
        let link = link.clone();
        observer.direct = Some(Arc::new(Sampler::new(&link.provider, folder)));
        let mut grader = Self {
            link,
            observer,
            baseline,
            tracked,
            epoch: now,
            round_began: now,
            namespace_is_gone: false,
            under_way: None,
            waits_for_control_plane: true,
        };
        grader.judge(|_| ());
        grader
    }

    /// Waits for news and judges again. `also` may read the scene, and what it asks for is observed too.
    /// It fails when nothing can be judged, and may be called again. It is cancel-safe.
    pub async fn next<T>(&mut self, also: impl FnOnce(&Scene) -> T) -> Result<T> {
        let _ = tokio::time::timeout(TICK, self.observer.next()).await;
        self.link.require_living_nodes()?;
        let seen = self.judge(also);
        match self.observer.outage() {
            _ if self.link.abilities.wreckable => Ok(seen),
            Some((since, error)) if since.elapsed() >= GRACE => Err(error.clone().into()),
            _ if self.namespace_is_gone => Err(Error::environment(format!(
                "the lab's namespace, {}, has been deleted",
                self.observer.world.namespace
            ))
            .remedy(Remedy::Reset)),
            _ => Ok(seen),
        }
    }

    /// On a wreckable cluster: what stands for the API server while it is silent, and what is under way.
    fn read_control_plane(&self, scene: &Scene) -> (Option<Finding>, Option<String>) {
        if !self.link.abilities.wreckable {
            return (None, None);
        }
        let is_silent = self.observer.outage().is_some();
        match ControlPlane::on(CONTROL_PLANE_NODE, scene) {
            Ok(seen) if is_silent => {
                let seen = seen.slowed_by(self.link.provider.slowdown());
                (Some(Finding::missing(seen.silence())), seen.under_way(false))
            }
            Ok(seen) => (None, seen.under_way(true)),
            // A node that cannot be asked may be a machine that has died, which is not the learner's mistake.
            Err(unseen) => {
                let under_way = (unseen.state == State::Waiting).then(|| "looking".to_owned());
                (is_silent.then_some(unseen), under_way)
            }
        }
    }

    pub fn under_way(&self) -> Option<&str> {
        self.under_way.as_deref()
    }

    fn judge<T>(&mut self, also: impl FnOnce(&Scene) -> T) -> T {
        let scene = Scene::new(&self.observer.world, &self.baseline);
        let (silence, under_way) = self.read_control_plane(&scene);
        let scene = scene.with_silence(silence.clone());
        let namespaces = scene
            .list("namespace", None)
            .map(|mut all| all.any(|ns| ns.name() == scene.namespace() && !ns.is_terminating()));
        self.namespace_is_gone = namespaces == Ok(false);
        let blindness = match (self.observer.outage(), namespaces) {
            _ if self.link.abilities.wreckable => None,
            (Some((_, error)), _) => Some(Finding::waiting(error.to_string())),
            (None, Err(finding)) if finding.state == State::Waiting => Some(finding),
            _ => None,
        };
        let seen = also(&scene);
        let mut wants = scene.into_wants();
        let mut must_confirm = false;
        for tracked in &mut self.tracked {
            let scene = Scene::new(&self.observer.world, &self.baseline).with_silence(silence.clone());
            let sight = (blindness.clone(), under_way.as_deref().filter(|_| self.waits_for_control_plane));
            let (its, is_unconfirmed) = tracked.update(&self.observer, scene, sight, self.epoch.elapsed());
            wants.sources.extend(its.sources);
            wants.probes.extend(its.probes);
            must_confirm |= is_unconfirmed;
        }
        self.under_way = under_way;
        self.observer.supply(wants);
        if must_confirm {
            self.observer.refresh();
        }
        seen
    }

    /// All that its checks were last judged on.
    pub fn evidence(&self) -> (&World, &Baseline) {
        (&self.observer.world, &self.baseline)
    }

    /// Each check's finding, as things stand now.
    pub fn findings(&self) -> Vec<Finding> {
        self.tracked.iter().map(|tracked| tracked.finding.clone()).collect()
    }

    /// Begins one grading, in which a check that fails stays failed. It rests on new lists, and not on what watches told.
    pub fn begin_round(&mut self) {
        self.round_began = Instant::now();
        self.tracked.iter_mut().for_each(|tracked| tracked.failure = None);
        if !self.observer.world.listings.is_empty() {
            self.observer.refresh();
        }
    }

    /// The round's result, once every check has one.
    pub fn round_result(&self) -> Option<Vec<Finding>> {
        let is_in_sight = self.is_in_sight();
        let start_up = Duration::from_secs_f64(if self.link.abilities.wreckable { 2.0 * LONGEST_START } else { 0.0 });
        let result = |tracked: &Tracked| {
            let holds = tracked.check.holds.as_ref().map_or(Duration::ZERO, |span| span.length);
            let is_overdue = self.round_began.elapsed() > holds + tracked.check.lag() + MEASURING_LIMIT + start_up;
            match tracked.finding.state {
                _ if !is_in_sight && !is_overdue => None,
                _ if tracked.failure.is_some() => tracked.failure.clone(),
                _ if !is_in_sight => Some(Finding::unknown("the API server does not stay in sight")),
                _ if is_overdue => Some(tracked.finding.clone()),
                State::Waiting => None,
                State::Unknown if tracked.since.elapsed() < GRACE => None,
                _ => Some(tracked.finding.clone()),
            }
        };
        self.tracked.iter().map(result).collect()
    }

    /// Whether everything that is watched has been listed, and the API server has not been lost since. Where a learner
    /// can break that, its loss is a finding.
    pub fn is_in_sight(&self) -> bool {
        (self.observer.outage().is_none() || self.link.abilities.wreckable) && self.observer.is_fresh()
    }
}
