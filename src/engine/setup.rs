//! Builds a site: its namespace, the lab's objects, and the earlier steps.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::attempt::{FOLDER_NOTE, LAB_NOTE, site_lock};
use super::cleanup::{RemovalWait, remove_site, scratch_folder};
use super::folder_setup::{FolderSetup, lab_folder};
use super::journal::Journal;
use super::outcome::BASELINE_NOTE;
use super::plan::Plan;
use super::work::namespace_to_return_to;
use super::{Attempt, Home, Kubectl, Link, Survey};
use crate::check::{Baseline, Selector};
use crate::cluster::{ApiError, ApiPath, Cluster, Served};
use crate::error::{Doing, Error, Result};
use crate::lab::Need;
use crate::object::{Fields, Node, Object, OrEmpty, Parts, ServiceAccount};
use crate::paths::remove_dir;
use crate::progress::Progress;
use crate::provider;
use crate::remedy::Remedy;
use crate::store::{Phase, Purpose, Site};
use crate::wait::{self, Look};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const SETUP_WAIT: Duration = Duration::from_mins(1);

/// Waits for something that the cluster does by itself within moments.
pub async fn soon<T>(
    what: &str,
    limit: Duration,
    progress: &Progress,
    look: impl AsyncFn() -> Result<Option<T>>,
) -> Result<T> {
    let last = wait::until(limit, async |waited| {
        let found = look().await?;
        if found.is_none() && waited > Duration::from_secs(1) {
            progress.awaiting(format!("Waiting for {what}"));
        }
        Ok(found.map_or(Look::NotYet(()), Look::Done))
    });
    last.await?.done_or(|()| Error::environment(format!("gave up waiting for {what}")).remedy(Remedy::Doctor))
}

impl Attempt {
    /// Records the attempt and its site. Nothing is on the cluster until `build`.
    pub fn prepare(home: &Home, link: &Link, survey: &Survey, plan: &Plan) -> Result<Self> {
        let name = plan.lab.id();
        survey.require(name, &plan.lab.file.header.needs)?;
        if plan.lab.file.header.has_own_cluster() && !link.abilities.wreckable {
            return Err(Error::input(format!(
                "{name} breaks a control plane, so it runs only on a cluster of its own"
            )));
        }
        let mut site = link.new_site(name)?;
        if let Some(attempt) = plan.continuing.filter(|_| !plan.discards_work) {
            site.namespace = namespace_to_return_to(home, attempt, survey.is_shared)?.unwrap_or(site.namespace);
        }
        let paths = &home.settings.paths;
        let folder = match plan.purpose {
            Purpose::Learner => lab_folder(paths, name),
            // A candidate must not find there what they wrote when they practised.
            Purpose::Exam => lab_folder(paths, &site.namespace.replacen("podlab-", "exam.", 1)),
            _ => scratch_folder(home, &site).join("files"),
        };
        let rendered = plan.lab.render(plan.seed, &survey.facts(&site.namespace, &folder)?)?;
        let lab = rendered.lab()?;
        // This seed's manifests may reach further than the header shows.
        survey.require(name, &lab.needs)?;
        let step = plan.first_step(&lab)?;
        // Only now, so that a setup that cannot even begin costs nothing.
        plan.discard_if_asked(&home.store)?;
        let lock = site_lock(home, &site.id)?.map(Arc::new);
        site.attempt = match plan.continuing {
            Some(attempt) => attempt,
            None => home.store.begin_attempt(name, plan.purpose, plan.seed, lab.possible(), &step)?,
        };
        plan.conditions.keep(&home.store, site.attempt)?;
        home.store.add_site(&site, (LAB_NOTE, &rendered))?;
        home.store.set_note(&site.id, FOLDER_NOTE, &folder.strip_prefix(&paths.home).unwrap_or(&folder))?;
        let consent = survey.require(name, &[Need::ClusterWide]);
        Ok(Self {
            lock,
            consent,
            readings: survey.readings.clone(),
            is_reset: plan.discards_work,
            ..Self::load(home, site)?
        })
    }

    /// Records another site for this attempt, which is never built. It keeps the lab on record while the real one is
    /// removed, where the next cannot be prepared until then.
    /// With no link, it is on the same cluster as this one.
    pub fn placeholder(&self, link: Option<&Link>) -> Result<Self> {
        let site = match link {
            Some(link) => Site { attempt: self.record.id, ..link.new_site(&self.record.lab)? },
            None => Site { id: crate::crypto::secret(4)?, phase: Phase::Building, ..self.site.clone() },
        };
        let lock = site_lock(&self.home, &site.id)?.map(Arc::new);
        self.home.store.add_site(&site, (LAB_NOTE, &self.rendered))?;
        Ok(Self { site, lock, ..self.clone() })
    }

    /// Sets the lab up, and brings it to the current step with whatever work was saved.
    pub async fn build(&mut self, link: &Link, progress: &Progress) -> Result<()> {
        self.build_confined(link, async || Ok(()), progress).await
    }

    /// As `build`. No saved object is made until `confine` has put a class's limits on the namespace.
    pub async fn build_confined(
        &mut self,
        link: &Link,
        confine: impl AsyncFn() -> Result<()>,
        progress: &Progress,
    ) -> Result<()> {
        for (last, _) in self.home.store.sites()? {
            let has_the_name = (&last.namespace, &last.cluster) == (&self.site.namespace, &link.identity);
            if has_the_name && last.phase == Phase::Leaving {
                remove_site(&self.home, link, &last, RemovalWait::UntilGone, progress).await?;
            }
        }
        progress.awaiting(format!("Setting up {}", self.record.lab));
        let folder = self.lay_out_folder(progress)?;
        let journal = Journal::of(&self.home, link, &self.site);
        self.provide(link, progress).await?;
        let is_pressed =
            |node: &Node| node.spec().taints.or_empty().iter().any(|taint| taint.key.ends_with("-pressure"));
        let recovered =
            async || Ok(Some(link.cluster.list(&Node::all()).await?).filter(|nodes| !nodes.iter().all(is_pressed)));
        let nodes = soon("a node to recover from pressure", SETUP_WAIT, progress, recovered).await?;
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.site.namespace}});
        self.create(&journal, Object(namespace), false, progress).await?;
        self.expect_learner(&journal, &nodes).await?;
        self.change_nodes(&journal, &nodes).await?;
        for action in &self.lab.setup {
            for object in action.apply.iter().filter_map(|name| self.rendered.manifests.get(name)).flatten() {
                let place =
                    format!("manifests/{}: {}", action.apply.as_deref().unwrap_or_default(), object.reference());
                self.create(&journal, object.clone(), action.if_absent, progress)
                    .await
                    .map_err(|error| error.within(place))?;
            }
            if let Some(script) = &action.run {
                self.run_script(link, script, progress).await?;
            }
            self.await_each(link, action.awaits.iter().collect(), self.wait_limit, progress).await?;
        }
        self.record_baseline(link).await?;
        self.bring_to_step(link, folder, confine, progress).await?;
        self.home.store.set_phase(&self.site.id, Phase::Ready)?;
        self.home.store.restart_step_clock(self.record.id)?;
        self.site.phase = Phase::Ready;
        if self.record.purpose == Purpose::Learner {
            // From here on, any podlab of the learner's may act on the site.
            self.lock = None;
            super::work::forget_container_entered(&self.home.settings.paths)?;
            Kubectl::point_learner_at(&self.home, &link.access, Some(&self.site.namespace))?;
        }
        Ok(())
    }

    pub(super) fn lay_out_folder(&self, progress: &Progress) -> Result<FolderSetup> {
        let judged: Vec<&str> = self.lab.checks().flat_map(|check| check.files()).collect();
        FolderSetup::begin(self.folder(), &format!("attempt-{}", self.record.id), &self.lab.files, &judged, progress)
    }

    /// What the lab expects to find: a kubectl that knows its kinds, Helm and DNS.
    async fn provide(&self, link: &Link, progress: &Progress) -> Result<()> {
        if self.lab.needs.contains(&Need::ClusterWide) {
            // For hours, kubectl would take a kind of this lab for an earlier lab's of the same name. A kubectl that is
            // writing there at this moment can make this fail, and has then fetched the kinds anew.
            let _ = remove_dir(&Kubectl::cache(&self.home.settings.paths).join("discovery"));
        }
        if self.lab.needs.contains(&Need::Helm) {
            provider::helm(&self.home.settings.paths, progress).await?;
        }
        if self.lab.needs.contains(&Need::Dns) {
            let answers = async || Ok(provider::dns_obstacle(&link.cluster).await.is_none().then_some(()));
            soon("cluster DNS", SETUP_WAIT, progress, answers).await?;
        }
        Ok(())
    }

    async fn create(
        &self,
        journal: &Journal<'_>,
        mut object: Object,
        if_absent: bool,
        progress: &Progress,
    ) -> Result<()> {
        let cluster = journal.cluster;
        let kind = object.kind().to_owned();
        let api_version = object["apiVersion"].text().to_owned();
        let defines_kinds =
            self.rendered.manifests.values().flatten().any(|other| other.kind() == "CustomResourceDefinition");
        let served = async || match cluster.kind_of(&object).await? {
            None if !defines_kinds => Err(Error::input(format!("the cluster has no kind {kind} in {api_version}"))),
            found => Ok(found),
        };
        let served = soon(&format!("the kind {kind} to be served"), SETUP_WAIT, progress, served).await?;
        let namespace =
            Some(object.namespace()).filter(|name| !name.is_empty()).unwrap_or(&self.site.namespace).to_owned();
        if object.name().is_empty() {
            // podlab draws the name, and not the API server, since the journal must have it before the object exists.
            let prefix = object["metadata"]["generateName"].text();
            object.0["metadata"]["name"] = format!("{prefix}{}", crate::crypto::secret(3)?).into();
        }
        let collection = ApiPath::of(&served, Some(&namespace)).as_kubectl();
        let name = object.name().to_owned();
        if if_absent && cluster.find(&collection.named(&name)).await?.is_some() {
            return Ok(());
        }
        if !object["metadata"]["annotations"].is_object() {
            object.0["metadata"]["annotations"] = json!({});
        }
        object.0["metadata"]["annotations"][LAST_APPLIED] =
            serde_json::to_string(&object).doing("write a manifest")?.into();
        if served.is_namespaced && namespace == self.site.namespace {
            return match cluster.post(&collection, &object).await {
                Err(error @ ApiError::Refused { code: 400 | 422, .. }) => Err(Error::input(error)),
                result => Ok(result.map(drop)?),
            };
        }
        if kind != "Namespace" || name != self.site.namespace {
            // Only the cluster knows that a custom kind is cluster-wide.
            self.consent.clone()?;
        }
        journal.create(&collection, object).await?;
        if kind == "Namespace" {
            let account = ServiceAccount::within(&name).named("default");
            soon("the namespace's default ServiceAccount", SETUP_WAIT, progress, async || {
                Ok(cluster.find(&account).await?)
            })
            .await?;
        }
        Ok(())
    }

    pub(super) async fn read(&self, cluster: &Cluster, selector: &Selector) -> Result<Vec<Object>> {
        let Some(kind) = cluster.kind(&selector.kind).await? else { return Ok(Vec::new()) };
        let namespace = selector.namespace.as_deref().unwrap_or(&self.site.namespace);
        let mut objects = cluster.list(&ApiPath::of(&kind, Some(namespace))).await?;
        objects.retain(|object| selector.accepts(object));
        Ok(objects)
    }

    async fn record_baseline(&self, link: &Link) -> Result<()> {
        let mut baseline = Baseline::new();
        for selector in self.lab.baselines() {
            baseline.insert(selector.to_string(), self.read(&link.cluster, selector).await?);
        }
        self.set_note(BASELINE_NOTE, &baseline)
    }
}
