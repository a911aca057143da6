//! A check as a lab file writes it, and the list of its kinds.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::answer_source::{AnswerFrom, AnswerType};
use super::finding::{Finding, Judged, State, Verdict, settle};
use super::handed_in;
use super::kinds::{self, Needs, Test};
use super::lists::leads_to_a_list;
use super::scalar::{Amount, Scalar, Span};
use super::selector::Selector;
use super::subject::Subject;
use super::world::Scene;
use crate::object::Object;
use crate::text::joined;

/// Past this many characters, the tests read as a formula, and the author's own sentence tells more.
const LONGEST_EXPECTATION: usize = 160;

/// With several matching objects, how many must pass.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Quorum {
    #[default]
    All,
    Any,
}

macro_rules! check_with_kinds {
    ($($(#[$attribute:meta])* $key:ident: $kind:ty => $needs:ident,)*) => {
        /// Either a question (`ask`), or one or more tests, all of which must pass, on the objects that `pods` or
        /// `object` selects.
        #[derive(Debug, Clone, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub struct Check {
            /// A name by which cheats and hints refer to the check. They may also quote its `says`.
            pub id: Option<String>,
            /// What the learner reads. It defaults to the expectation in podlab's words, and stands in for that where
            /// words fail, as with `matches` or an intricate filter.
            says: Option<String>,
            /// What it earns: 1 by default. Guards and outcomes earn nothing.
            pub points: Option<u8>,
            /// Its evidence would give away what the learner must find out, so a fail shows it only in an exam's report.
            #[serde(default)]
            pub conceal: bool,
            /// It must pass for this long without a break or a restart, and over at least three samples.
            pub holds: Option<Span>,
            /// A controller may take this long to act, so a fail counts only once it has lasted this long. Put it on an
            /// item of `all`, beside checks of the objects themselves: when one of those fails, nobody waits.
            lag: Option<Span>,
            /// It is left out where the lab goes without this add-on of its `wants`. It suits an outcome, a guard or an
            /// item of `all`, and not a check that earns points.
            pub only_with: Option<String>,
            /// It counts only once the earlier checks of the step that have these ids pass, so that a slip which they
            /// charge for is not charged again. Put it on an item of `all`, beside one that always counts. Of
            /// those checks, only the parts that always count are asked.
            #[serde(default)]
            pub(super) once: Vec<String>,
            /// The checks that `once` names.
            #[serde(skip)]
            pub(super) awaited: Vec<Check>,
            /// Judge the objects of this file in the lab's folder, in place of the cluster's. It is YAML or JSON, as
            /// kubectl takes it, and has no defaults filled in. A selector with no `-n` takes any namespace.
            pub(super) manifest: Option<String>,
            /// Judge these pods, or those that run the current template of this workload, or those behind this
            /// Service. Terminating pods are left out.
            pub(super) pods: Option<Selector>,
            /// Judge these objects themselves, of any kind.
            pub(super) object: Option<Selector>,
            /// Judge only this container. In a pod with one container, that one is taken whatever its name.
            container: Option<String>,
            /// With several matching objects: `all` must pass (the default), or `any`.
            #[serde(default, rename = "match")]
            pub(super) quorum: Quorum,
            // Boxed, or reading a few nested checks would overflow a thread's stack.
            $($(#[$attribute])* $key: Option<Box<$kind>>,)*
            /// Makes the check a question with this text.
            pub ask: Option<String>,
            /// The right answer.
            pub(super) answer: Option<Scalar>,
            /// Takes the right answer from the cluster.
            pub(super) answer_from: Option<AnswerFrom>,
            /// Other right answers, such as other spellings.
            #[serde(default)]
            pub(super) also_accept: Vec<Scalar>,
            /// Makes it a multiple choice, answered by letter or by text.
            #[serde(default)]
            pub choices: Vec<Scalar>,
            /// How answers are compared. By default, as quantities when the right answer is one, and otherwise as text.
            #[serde(rename = "type")]
            pub(super) answer_type: Option<AnswerType>,
            /// How far off a number or a quantity may be, as a share of the right answer.
            pub(super) within: Option<Amount>,
            /// Shown after a right answer.
            pub explain: Option<String>,
        }

        impl Check {
            pub(super) fn tests(&self) -> Vec<&dyn Test> {
                [$(self.$key.as_deref().map(|test| test as &dyn Test)),*].into_iter().flatten().collect()
            }

            /// The most that any of its tests needs the check to select.
            pub(super) fn needs(&self) -> Needs {
                [$(self.$key.as_ref().map(|_| Needs::$needs)),*].into_iter().flatten().max().unwrap_or(Needs::Nothing)
            }
        }
    };
}

// Each kind has its key, its type, and what its check must select.
check_with_kinds! {
    /// There is at least one such object.
    exists: kinds::presence::Exists => Objects,
    /// There is no such object, not even a terminating one.
    absent: kinds::presence::Absent => Objects,
    /// How many objects match. It can pass on none.
    count: kinds::presence::Count => Objects,
    /// Any fields, by path. A path that finds several values needs all of them to pass.
    fields: kinds::fields::FieldValues => Objects,
    /// An entry of `status.conditions`.
    condition: kinds::condition::Condition => Objects,
    /// Whether a Deployment, StatefulSet or DaemonSet runs only its current template, with all replicas available.
    rolled_out: kinds::ready::RolledOut => Objects,
    /// The ConfigMaps, Secrets, keys, claims and ServiceAccount that a workload's template names exist. Its pods run on
    /// without them, until they are replaced.
    can_start: kinds::can_start::CanStart => Objects,
    /// Whether the pods are Ready. For a workload, `true` also needs as many pods as it asks for.
    ready: kinds::ready::Ready => Pods,
    /// Whether the containers are running.
    running: kinds::container::Running => Pods,
    /// The reason for which a container waits, such as `CrashLoopBackOff`.
    waiting: kinds::container::Waiting => Pods,
    /// How a container ended, this time or the last.
    terminated: kinds::terminated::Terminated => Pods,
    /// How often each container has restarted.
    restarts: kinds::container::Restarts => Pods,
    /// Each container's `requests.NAME` or `limits.NAME`: both what is in force and what its workload declares.
    resources: kinds::resources::Resources => Pods,
    /// The whole pod's `requests.NAME` or `limits.NAME` as the scheduler counts it, with init containers and sidecars.
    pod_resources: kinds::resources::PodResources => Pods,
    /// An event about the objects, or about anything in the namespace when none are selected.
    event: kinds::event::Event => Nothing,
    /// A container's log.
    logs: kinds::logs::Logs => Pods,
    /// A command, run in the container.
    exec: kinds::exec::Exec => Pods,
    /// A connection from the pods, which need `nc`, `wget` for HTTP, or `curl` with `hostName`.
    connects: kinds::connects::Connects => Pods,
    /// One run of a CronJob's or a Job's own template, which podlab starts.
    trial: kinds::trial::TrialRun => Objects,
    /// Whether the NetworkPolicies allow a connection, judged from the objects.
    policy_allows: kinds::policy::PolicyAllows => Nothing,
    /// All that the NetworkPolicies allow, against stated sets of connections.
    traffic: kinds::policy::Traffic => Nothing,
    /// Where the selected Ingresses or HTTPRoutes send a request, judged from the objects.
    routes: kinds::routes::Routes => Objects,
    /// Where they send every request, against a table.
    route_table: kinds::routes::RouteTable => Objects,
    /// What RBAC answers.
    can: kinds::rbac::Can => Nothing,
    /// Someone has no rights beyond these, judged from the objects.
    only_may: kinds::rbac::OnlyMay => Nothing,
    /// CPU, throttling and memory, from the container's own cgroup. It needs `sh` and `cat` there.
    measured: kinds::measured::Measured => Pods,
    /// Whether the pods have been given a node.
    scheduled: kinds::placement::Scheduled => Pods,
    /// Where the pods were put.
    placement: kinds::placement::Placement => Pods,
    /// Named fields are as they were after setup.
    unchanged: kinds::unchanged::Unchanged => Nothing,
    /// A file in the lab's folder, or on a node.
    file: kinds::file::File => Nothing,
    /// A systemd unit on a node.
    unit: kinds::unit::Unit => Nothing,
    /// Commands, run on a node.
    script: kinds::script::Script => Nothing,
    /// Every one of these passes. They inherit the selected objects unless they select their own.
    all: All => Nothing,
    /// At least one of these passes.
    any: Any => Nothing,
    /// This fails on every selected object. A missing object or an `unknown` never becomes a pass.
    not: Not => Nothing,
}

impl Check {
    pub fn says(&self) -> String {
        self.says.clone().or_else(|| self.ask.clone()).unwrap_or_else(|| self.expected())
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.id.as_deref() == Some(name) || self.says() == name
    }

    pub fn expected(&self) -> String {
        if self.is_question() {
            return "the right answer".to_owned();
        }
        let words = self.expected_of("");
        let is_one_group = self.tests().len() == 1 && (self.all.is_some() || self.any.is_some());
        let bare = words.strip_prefix('(').and_then(|it| it.strip_suffix(')')).filter(|_| is_one_group);
        bare.map_or_else(|| words.clone(), str::to_owned)
    }

    /// As a part of an outer check's sentence, which says what it is about where that differs.
    pub(super) fn expected_within(&self, inherited: &str) -> String {
        let words = self.expected_of(inherited);
        match self.selector() {
            _ if self.says.as_ref() == Some(&words) => crate::text::uncapitalised(&words),
            Some(selector) if words == "it exists" => format!("{selector} exists"),
            Some(selector) if words == "none" => format!("there is no {selector}"),
            Some(selector) => format!("{selector}: {words}"),
            None => words,
        }
    }

    /// `inherited` is the kind of the objects that an outer check selects.
    pub(super) fn expected_of(&self, inherited: &str) -> String {
        let kind = self.kind_within(inherited);
        let tests = joined(self.tests().iter().map(|test| test.expected(kind)), ", ");
        let lasting = self.holds.as_ref().map(|span| format!(" for {span}")).unwrap_or_default();
        let is_readable = tests.len() <= LONGEST_EXPECTATION && self.is_worded(inherited);
        self.says.clone().filter(|_| !is_readable).unwrap_or_else(|| format!("{tests}{lasting}"))
    }

    fn kind_within<'a>(&'a self, inherited: &'a str) -> &'a str {
        self.selector().map_or(inherited, |selector| &selector.kind)
    }

    fn is_worded(&self, inherited: &str) -> bool {
        let kind = self.kind_within(inherited);
        let is_told = |nested: &Self| nested.says.is_some() || nested.is_worded(kind);
        let is_worded = |test: &&dyn Test| test.is_worded(kind) && test.comparisons().iter().all(|it| it.is_worded());
        self.tests().iter().all(is_worded) && self.nested().all(is_told)
    }

    pub fn judge(&self, scene: &Scene) -> Finding {
        let mut finding = self.judge_within(scene, &Subject::default());
        finding.object = finding.object.or_else(|| self.selector().map(Selector::to_string));
        finding
    }

    pub(super) fn selector(&self) -> Option<&Selector> {
        self.pods.as_ref().or(self.object.as_ref())
    }

    pub(super) fn subject<'a>(&'a self, scene: &Scene<'a>, inherited: &Subject<'a>) -> Judged<Subject<'a>> {
        let subject = match (&self.pods, &self.object) {
            (Some(selector), _) => Subject::pods(scene, selector)?,
            (_, Some(selector)) if self.absent.is_some() => Subject::named(scene, selector)?,
            (_, Some(selector)) => Subject::objects(scene, selector)?,
            (None, None) => inherited.clone(),
        };
        Ok(Subject { container: self.container.as_deref().or(subject.container), ..subject })
    }

    pub(super) fn judge_within<'a>(&'a self, scene: &Scene<'a>, inherited: &Subject<'a>) -> Finding {
        let awaited = self.awaited.iter().map(|check| check.judge(scene)).min_by_key(|finding| finding.state);
        if awaited.as_ref().is_some_and(|finding| finding.state.verdict() == Verdict::Fail) {
            return Finding::of(true, "");
        }
        let finding = match &self.manifest {
            Some(path) => {
                settle(handed_in::judge(scene, path, |scene| self.judge_selected(scene, &Subject::default())))
            }
            None => self.judge_selected(scene, inherited),
        };
        match (finding.state.verdict(), awaited) {
            // It cannot be told yet whether this fail counts.
            (Verdict::Fail, Some(awaited)) if awaited.state != State::Pass => awaited,
            (Verdict::Fail, _) if self.lag.is_some() => Finding { state: State::Lagging, ..finding },
            _ => finding,
        }
    }

    fn judge_selected<'a>(&'a self, scene: &Scene<'a>, inherited: &Subject<'a>) -> Finding {
        settle(self.subject(scene, inherited).map(|subject| self.judge_subject(scene, &subject)))
    }

    /// Without this, a chain of `once` would double in size with each link.
    fn without_once(&self) -> Self {
        let mut check = self.clone();
        if let Some(all) = &mut check.all {
            all.0 = all.0.iter().filter(|item| item.once.is_empty()).map(Self::without_once).collect();
        }
        check
    }

    /// Gives each `once` within it the checks that it names, which must be among `earlier`.
    pub fn resolve_once(&mut self, earlier: &[Self]) -> Result<(), String> {
        let find = |id: &String| {
            let found = earlier.iter().find(|check| check.id.as_ref() == Some(id) && !check.is_question());
            found.map(Self::without_once).ok_or(format!("`once` names `{id}`, which is no earlier check of this step"))
        };
        self.awaited = self.once.iter().map(find).collect::<Result<_, _>>()?;
        self.all.iter_mut().flat_map(|all| &mut all.0).try_for_each(|check| check.resolve_once(earlier))
    }

    pub(super) fn judge_subject<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Finding {
        if subject.is_selected() && subject.objects.is_empty() && !self.can_pass_on_nothing() {
            return Finding::missing(&subject.why_none);
        }
        let (starting, reading): (Vec<_>, Vec<_>) = self.tests().into_iter().partition(|test| test.starts_something());
        let on = |subject: &Subject<'a>| {
            let judge = |test: &&'a dyn Test| settle(test.judge(scene, subject));
            let mut findings: Vec<Finding> = reading.iter().map(judge).collect();
            if findings.iter().all(|finding| finding.state == State::Pass) {
                findings.extend(starting.iter().map(judge));
            }
            Finding::all(findings)
        };
        match self.quorum {
            Quorum::Any if !subject.objects.is_empty() => Finding::any(subject.one_by_one().map(|one| on(&one))),
            _ => on(subject),
        }
    }

    /// Whether it counts objects or reads them together, so that judging them one by one would change its meaning.
    pub(super) fn is_about_the_whole_set(&self) -> bool {
        let counts_nodes = self.placement.as_ref().is_some_and(|placement| placement.counts_nodes());
        self.count.is_some()
            || self.absent.is_some()
            || self.routes.is_some()
            || self.route_table.is_some()
            || counts_nodes
    }

    fn can_pass_on_nothing(&self) -> bool {
        let nested = self.nested().any(Self::can_pass_on_nothing);
        self.count.is_some() || self.absent.is_some() || nested
    }

    /// The checks that its `all`, `any` and `not` hold.
    pub(super) fn nested(&self) -> impl Iterator<Item = &Self> {
        let all = self.all.iter().flat_map(|all| &all.0);
        let any = self.any.iter().flat_map(|any| &any.0);
        all.chain(any).chain(self.not.iter().map(|not| &*not.0))
    }

    /// This check, and every check inside it.
    fn with_nested(&self) -> Vec<&Self> {
        let nested = self.nested().flat_map(Self::with_nested);
        std::iter::once(self).chain(nested).collect()
    }

    /// The selectors whose objects must be recorded after setup.
    pub fn baselines(&self) -> Vec<&Selector> {
        self.with_nested().into_iter().filter_map(|check| Some(&check.unchanged.as_ref()?.object)).collect()
    }

    /// The files of the lab's folder that it judges, at any depth.
    pub fn files(&self) -> Vec<&str> {
        let checks = self.with_nested().into_iter();
        checks
            .flat_map(|check| check.file.iter().filter_map(|file| file.in_folder()).chain(check.manifest.as_deref()))
            .collect()
    }

    /// The longest `lag`, at any depth.
    pub fn lag(&self) -> Duration {
        self.with_nested().iter().filter_map(|check| Some(check.lag.as_ref()?.length)).max().unwrap_or_default()
    }

    /// Whether a `lag` stands under its `not`, where it would mean the opposite.
    pub(super) fn negates_a_lag(&self) -> bool {
        self.not.as_ref().is_some_and(|not| !not.0.lag().is_zero())
    }

    pub(super) fn negates_a_manifest(&self) -> bool {
        self.not.as_ref().is_some_and(|not| not.0.manifest.is_some())
    }

    /// Whether it keeps its meaning while the checks with `once` do not count.
    pub(super) fn stands_without_once(&self) -> bool {
        let alternatives = self.any.iter().flat_map(|any| &any.0).chain(self.not.iter().map(|not| &*not.0));
        let always_counts = |check: &Self| check.once.is_empty() && check.only_with.is_none();
        let all = self.all.as_ref().map_or(&[][..], |all| &all.0);
        alternatives.flat_map(Self::with_nested).all(|check| check.once.is_empty())
            && (all.iter().all(|check| check.once.is_empty()) || all.iter().any(always_counts))
    }

    /// The add-ons that its `onlyWith`s name, at any depth.
    pub fn addons(&self) -> impl Iterator<Item = &str> {
        self.with_nested().into_iter().filter_map(|check| check.only_with.as_deref())
    }

    /// Whether its groups keep their meaning when the checks with `onlyWith` are left out.
    pub(super) fn stands_without_addons(&self) -> bool {
        let optional = self.nested().filter(|check| check.only_with.is_some()).count();
        let all = self.all.as_ref().map_or(&[][..], |all| &all.0);
        optional == 0 || optional < all.len() && optional == all.iter().filter(|it| it.only_with.is_some()).count()
    }

    pub(super) fn starts_something(&self) -> bool {
        self.with_nested().iter().flat_map(|check| check.tests()).any(|test| test.starts_something())
    }

    /// The nodes that it looks at directly, at any depth. `None` stands for the lab's folder.
    pub fn places(&self) -> Vec<Option<&str>> {
        let manifests = self.with_nested().into_iter().filter(|check| check.manifest.is_some()).map(|_| None);
        self.with_nested().iter().flat_map(|check| check.tests()).filter_map(Test::place).chain(manifests).collect()
    }

    /// Every selector of the cluster's objects that it names, at any depth.
    pub fn selectors(&self) -> Vec<&Selector> {
        if self.manifest.is_some() {
            return Vec::new();
        }
        let own = self.selector().into_iter().chain(self.answer_from.as_ref().and_then(AnswerFrom::selector));
        let of_tests = self.tests().into_iter().flat_map(|test| test.selectors());
        own.chain(of_tests).chain(self.nested().flat_map(Self::selectors)).collect()
    }

    /// Whether all that it can observe is what the learner wrote themselves, so that showing it gives nothing away.
    pub fn observes_only_their_own(&self) -> bool {
        let is_own = |test: &&dyn Test| test.observes_only_their_own();
        self.manifest.is_some() || self.tests().iter().all(is_own) && self.nested().all(Self::observes_only_their_own)
    }

    /// The paths, at any depth, on which `contains` meets a list. `examples` tell the lists of custom kinds.
    pub fn lists_searched_as_text(&self, examples: &[&Object]) -> Vec<String> {
        let fields = self.with_nested().into_iter().filter_map(|check| check.fields.as_deref());
        let paths = fields.flat_map(kinds::fields::FieldValues::searched_as_text);
        paths.filter(|path| leads_to_a_list(path, examples)).map(ToString::to_string).collect()
    }
}

pub type All = Group<true>;

pub type Any = Group<false>;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Group<const NEEDS_ALL: bool>(pub(super) Vec<Check>);

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Not(pub(super) Box<Check>);
