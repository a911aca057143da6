//! Keeps a list of checks judged against the live cluster.

use std::time::{Duration, Instant};

use super::Link;
use crate::check::{Baseline, Check, Finding, Hold, Scene, State};
use crate::cluster::Observer;
use crate::error::{Error, Result};

/// How long a lost API server or a failed sample may take to come back before podlab says `unknown`.
const GRACE: Duration = Duration::from_secs(4);
/// Moves a `holds` along. It sends no request.
const TICK: Duration = Duration::from_millis(250);
/// Beyond its `holds`, a check that is still measuring after this long is `unknown`.
const MEASURING_LIMIT: Duration = Duration::from_secs(90);

struct Tracked {
    check: Check,
    hold: Hold,
    has_held: bool,
    finding: Finding,
    since: Instant,
    /// The first fail since `begin_round`.
    failure: Option<Finding>,
}

pub struct Grader {
    link: Link,
    observer: Observer,
    baseline: Baseline,
    tracked: Vec<Tracked>,
    epoch: Instant,
    round_began: Instant,
    namespace_is_gone: bool,
}

impl Grader {
    pub fn new<'a>(
        link: &Link,
        namespace: &str,
        baseline: Baseline,
        checks: impl IntoIterator<Item = &'a Check>,
    ) -> Self {
        let now = Instant::now();
        let track = |check: &Check| Tracked {
            check: check.clone(),
            hold: Hold::default(),
            has_held: false,
            finding: Finding::waiting("looking"),
            since: now,
            failure: None,
        };
        let tracked = checks.into_iter().map(track).collect();
        let (observer, link) = (Observer::new(&link.cluster, namespace), link.clone());
        let mut grader =
            Self { link, observer, baseline, tracked, epoch: now, round_began: now, namespace_is_gone: false };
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
            Some((since, error)) if since.elapsed() >= GRACE => Err(error.clone().into()),
            _ if self.namespace_is_gone => Err(Error::environment(format!(
                "the lab's namespace, {}, has been deleted",
                self.observer.world.namespace
            ))
            .hint("`podlab reset` sets the lab up again, at the same step")),
            _ => Ok(seen),
        }
    }

    fn judge<T>(&mut self, also: impl FnOnce(&Scene) -> T) -> T {
        let scene = Scene::new(&self.observer.world, &self.baseline);
        let namespaces = scene
            .list("namespace", None)
            .map(|mut all| all.any(|ns| ns.name() == scene.namespace() && !ns.is_terminating()));
        self.namespace_is_gone = namespaces == Ok(false);
        let blindness = match (self.observer.outage(), namespaces) {
            (Some((_, error)), _) => Some(Finding::waiting(error.to_string())),
            (None, Err(finding)) if finding.state == State::Waiting => Some(finding),
            _ => None,
        };
        let (now, is_fresh, mut must_confirm) = (self.epoch.elapsed(), self.observer.is_fresh(), false);
        for tracked in &mut self.tracked {
            let finding = tracked.check.judge(&scene);
            let (mut finding, samples) = (blindness.clone().unwrap_or(finding), scene.take_sample_count());
            if let Some(span) = &tracked.check.holds {
                if tracked.hold.is_broken_by(&finding) {
                    let observed = format!("{}, but it restarted or was replaced meanwhile", finding.observed);
                    tracked.failure.get_or_insert(Finding { state: State::Fail, observed, ..finding.clone() });
                }
                finding = tracked.hold.update(finding, samples, span.length, now);
                let is_new = finding.state == State::Pass && !tracked.has_held;
                tracked.has_held = finding.state == State::Pass;
                must_confirm |= is_new;
                if tracked.has_held && (is_new || !is_fresh && tracked.finding.state != State::Pass) {
                    finding.state = State::Waiting;
                }
            }
            if matches!(finding.state, State::Fail | State::Missing) {
                tracked.failure.get_or_insert_with(|| finding.clone());
            }
            if finding.state != tracked.finding.state {
                tracked.since = Instant::now();
            }
            tracked.finding = finding;
        }
        let seen = also(&scene);
        let wants = scene.into_wants();
        self.observer.supply(wants);
        if must_confirm {
            self.observer.refresh();
        }
        seen
    }

    /// As things stand now.
    pub fn findings(&self) -> Vec<Finding> {
        self.tracked.iter().map(|tracked| tracked.finding.clone()).collect()
    }

    /// Begins one grading, in which a check that fails stays failed.
    pub fn begin_round(&mut self) {
        self.round_began = Instant::now();
        self.tracked.iter_mut().for_each(|tracked| tracked.failure = None);
    }

    /// The round's result, once every check has one.
    pub fn round_result(&self) -> Option<Vec<Finding>> {
        let result = |tracked: &Tracked| {
            let holds = tracked.check.holds.as_ref().map_or(Duration::ZERO, |span| span.length);
            match tracked.finding.state {
                _ if tracked.failure.is_some() => tracked.failure.clone(),
                _ if self.round_began.elapsed() > holds + MEASURING_LIMIT => Some(tracked.finding.clone()),
                State::Waiting => None,
                State::Unknown if tracked.since.elapsed() < GRACE => None,
                _ => Some(tracked.finding.clone()),
            }
        };
        self.tracked.iter().map(result).collect::<Option<_>>().filter(|_| self.is_in_sight())
    }

    /// Whether everything that is watched has been listed, and none of it lost since.
    pub fn is_in_sight(&self) -> bool {
        self.observer.outage().is_none() && self.observer.is_fresh()
    }
}
