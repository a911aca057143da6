//! One run of podlab: its home, the labs and the cluster that the user chose, and how to ask them something.

use std::path::PathBuf;

use futures::future::LocalBoxFuture;

use crate::catalog::{Catalog, Listed};
use crate::engine::{Home, Link, Survey};
use crate::error::{Error, Result};
use crate::lab::{Addon, Need};
use crate::progress::Progress;
use crate::provider::{self, ClusterSpec, Target};

const PROVIDER_SETTING: &str = "provider";
const LACKS_SETTING: &str = "lacks";

type Confirm = fn(String) -> LocalBoxFuture<'static, Option<bool>>;
pub const ASKS_NOBODY: Confirm = |_| Box::pin(std::future::ready(None));

#[derive(Clone)]
pub struct Session {
    pub home: Home,
    pub progress: Progress,
    /// The cluster that the user named, if they did.
    pub named_target: Option<Target>,
    /// The site whose own commands have started this podlab.
    pub calling_site: Option<String>,
    /// A folder of more labs.
    pub labs: Option<PathBuf>,
    pub trusts_labs: bool,
    pub allows_cluster_changes: bool,
    /// Puts a question to the user. It gives `None` when there is nobody to ask.
    pub confirm: Confirm,
    /// Shows an error that does not end the command.
    pub show_error: fn(&Error),
}

impl Session {
    /// A session with nothing chosen, and nobody to ask or tell.
    pub fn unattended(home: Home) -> Self {
        Self {
            home,
            progress: Progress::silent(),
            named_target: None,
            calling_site: None,
            labs: None,
            trusts_labs: false,
            allows_cluster_changes: false,
            confirm: ASKS_NOBODY,
            show_error: |_| {},
        }
    }

    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::open(self.labs.as_deref())
    }

    pub async fn target(&self) -> Result<Target> {
        match self.named_target.clone().or(self.home.store.setting(PROVIDER_SETTING)?) {
            Some(target) => Ok(target),
            None => Ok(provider::default_target().await),
        }
    }

    /// Starts the cluster if need be. A provider is remembered once it has worked; a context never is.
    pub async fn bring_up(&self, target: &Target, progress: &Progress) -> Result<Link> {
        self.bring_up_with(target, ClusterSpec::ANY, progress).await
    }

    /// Whether the cluster can be given another number of nodes with nothing lost.
    pub fn can_resize_freely(&self, target: &Target) -> Result<bool> {
        let provider = provider::open(target, &self.home.settings);
        Ok(provider.abilities().resizable || provider.abilities().disposable && provider.nodes()?.is_none())
    }

    /// What to ask of `target` for a lab with these needs. A cluster that would lose something by it is left as it is.
    pub fn spec_for(&self, target: &Target, needs: &[Need], addons: Vec<Addon>) -> Result<ClusterSpec> {
        let may_grow = needs.contains(&Need::TwoNodes) && self.can_resize_freely(target)?;
        Ok(ClusterSpec { nodes: may_grow.then_some(2), addons })
    }

    /// It asks before it rebuilds a smaller cluster. Without a yes, the cluster stays as it is.
    pub async fn bring_up_with_two_nodes(&self) -> Result<Link> {
        let target = self.target().await?;
        let is_small = provider::open(&target, &self.home.settings).nodes()? == Some(1);
        let offer = format!(
            "The {target} cluster has one node. Rebuild it with two? Your lab's work is saved, and whatever else runs on it is lost."
        );
        let may_grow = self.can_resize_freely(&target)? || is_small && (self.confirm)(offer).await == Some(true);
        if is_small && may_grow {
            self.progress.note("Adding a second node. `podlab cluster up --nodes 1` goes back to one.");
        }
        self.bring_up_with(
            &target,
            if may_grow { ClusterSpec::with_nodes(2) } else { ClusterSpec::ANY },
            &self.progress,
        )
        .await
    }

    pub async fn bring_up_with(&self, target: &Target, spec: ClusterSpec, progress: &Progress) -> Result<Link> {
        self.prepare_to_resize(target, &spec).await?;
        let link = Link::bring_up(&self.home, target, spec, progress).await?;
        self.remember_provider(&link).map(|()| link)
    }

    pub(super) fn remember_provider(&self, link: &Link) -> Result<()> {
        let chosen = link.target.chosen();
        if link.abilities.disposable && self.home.store.setting(PROVIDER_SETTING)?.as_ref() != Some(&chosen) {
            self.home.store.set_setting(PROVIDER_SETTING, &chosen)?;
        }
        Ok(())
    }

    pub async fn survey(&self, link: &Link) -> Result<Survey> {
        let survey = Survey::take(link, self.allows_cluster_changes).await?;
        let lacking = Need::ALL.into_iter().filter(|need| !survey.can_gain(*need));
        let lacks: Vec<(Need, String)> = lacking.filter_map(|need| Some((need, survey.lack(&[need])?))).collect();
        if lacks != self.known_lacks()? {
            self.home.store.set_setting(LACKS_SETTING, &lacks)?;
        }
        Ok(survey)
    }

    /// What the cluster that was last used cannot do, so that `list` need not ask it.
    pub fn known_lacks(&self) -> Result<Vec<(Need, String)>> {
        Ok(self.home.store.setting(LACKS_SETTING)?.unwrap_or_default())
    }

    /// Asks once for each folder of labs.
    pub async fn require_trust<'a>(&self, labs: impl IntoIterator<Item = &'a Listed>) -> Result<()> {
        for lab in labs {
            self.require_trust_in(lab).await?;
        }
        Ok(())
    }

    /// Done before a guided screen takes the terminal, since there may be a question to ask or a long wait.
    pub(super) async fn get_ready_for(&self, labs: &[Listed]) -> Result<()> {
        self.require_trust(labs).await?;
        self.survey(&self.bring_up(&self.target().await?, &self.progress).await?).await.map(drop)
    }

    async fn require_trust_in(&self, lab: &Listed) -> Result<()> {
        let Some(folder) = lab.entry.library.root().map(|root| root.display()) else { return Ok(()) };
        let setting = format!("trusted/{folder}");
        if self.trusts_labs || self.home.store.setting(&setting)? == Some(true) {
            return Ok(());
        }
        let warning = format!("labs in {folder} run commands on this machine and apply manifests, with your rights");
        match (self.confirm)(format!("The {warning}. Do you trust them?")).await {
            Some(true) => self.home.store.set_setting(&setting, &true),
            _ => Err(Error::input(format!("the {warning}")).hint("read them, then pass --trust or set PODLAB_TRUST=1")),
        }
    }
}
