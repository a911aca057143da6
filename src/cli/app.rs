//! What commands share: the global options, and what follows from them.

use std::cell::RefCell;
use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::catalog::{Catalog, Listed};
use crate::engine::{Home, Link, RemovalWait, Survey, sweep};
use crate::error::{Doing, Error, Result};
use crate::exam::Exam;
use crate::lab::Need;
use crate::paths::Paths;
use crate::progress::Progress;
use crate::provider::{self, Settings, Target};
use crate::store::Store;
use crate::ui;

const PROVIDER_SETTING: &str = "provider";
const LACKS_SETTING: &str = "lacks";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum ProviderName {
    Builtin,
    Kind,
    Minikube,
}

#[derive(Debug, Clone, clap::Args)]
pub struct Global {
    /// How to get a cluster. It is remembered. By default: kind if Docker or Podman answers, else builtin
    #[arg(long, global = true, env = "PODLAB_PROVIDER")]
    provider: Option<ProviderName>,
    /// Use this context of your kubeconfig, in place of a cluster of podlab's own
    #[arg(long, global = true, env = "PODLAB_CONTEXT", value_name = "NAME")]
    context: Option<String>,
    /// Let labs change nodes and cluster-wide objects of a --context cluster
    #[arg(long, global = true, env = "PODLAB_ALLOW_CLUSTER_CHANGES", value_parser = FalseyValueParser::new())]
    pub allow_cluster_changes: bool,
    /// Add the labs of this folder, which has its own labs/ and manifests/
    #[arg(long, global = true, env = "PODLAB_LABS", value_name = "DIR")]
    pub labs: Option<PathBuf>,
    /// Run the labs of --labs without asking. They run commands with your rights
    #[arg(long, global = true, env = "PODLAB_TRUST", value_parser = FalseyValueParser::new())]
    trust: bool,
    /// The node image of a new kind cluster
    #[arg(long, global = true, env = "PODLAB_NODE_IMAGE", value_name = "IMAGE")]
    node_image: Option<String>,
    /// Load the labs' images into kind or minikube from this archive, where nothing can be pulled
    #[arg(long, global = true, env = "PODLAB_IMAGE_ARCHIVE", value_name = "FILE")]
    image_archive: Option<PathBuf>,
}

pub struct App {
    pub global: Global,
    pub home: Home,
    pub progress: Progress,
    /// Opened once, so that no signal falls between two waits.
    signals: RefCell<[Signal; 3]>,
}

impl App {
    pub fn open(global: Global) -> Result<Self> {
        if global.provider.is_some() && global.context.is_some() {
            return Err(Error::input("--provider and --context name two different clusters")
                .hint("give one, and check PODLAB_PROVIDER and PODLAB_CONTEXT"));
        }
        let paths = Paths::from_environment()?;
        let store = Store::open(&paths.home)?;
        let settings =
            Settings { paths, node_image: global.node_image.clone(), image_archive: global.image_archive.clone() };
        let listen = |kind| signal(kind).doing("listen for signals");
        let signals =
            [listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?, listen(SignalKind::hangup())?];
        Ok(Self { global, home: Home { settings, store }, progress: ui::progress(), signals: signals.into() })
    }

    async fn interruption(&self) {
        std::future::poll_fn(|context| {
            let has_come = self.signals.borrow_mut().iter_mut().any(|signal| signal.poll_recv(context).is_ready());
            if has_come { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
        })
        .await;
    }

    /// Drops `work` on Ctrl-C, SIGTERM or a closed terminal.
    pub async fn until_interrupted<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            result = Box::pin(work) => result,
            () = self.interruption() => Err(Error::interrupted()),
        }
    }

    /// Runs work that sets labs up for itself, and removes them however it ends.
    pub async fn then_sweep<T>(&self, link: &Link, work: impl Future<Output = Result<T>>) -> Result<T> {
        let result = self.until_interrupted(work).await;
        // This discards an exam whose setup did not end.
        Exam::open(&self.home)?;
        let swept = self.until_interrupted(sweep(&self.home, link, RemovalWait::UntilGone, &self.progress)).await;
        let later = |error: Error| error.hint("`podlab clean` removes what is left");
        match (result, swept) {
            (result, Ok(())) => result,
            (Err(error), Err(_)) | (Ok(_), Err(error)) => Err(later(error)),
        }
    }

    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::open(self.global.labs.as_deref())
    }

    /// The cluster that this command line names, if it names one.
    pub fn named_target(&self) -> Option<Target> {
        let provider = self.global.provider.map(|name| match name {
            ProviderName::Builtin => Target::Builtin,
            ProviderName::Kind => Target::Kind,
            ProviderName::Minikube => Target::Minikube,
        });
        self.global.context.clone().map(Target::Context).or(provider)
    }

    pub async fn target(&self) -> Result<Target> {
        match self.named_target().or(self.home.store.setting(PROVIDER_SETTING)?) {
            Some(target) => Ok(target),
            None => Ok(provider::default_target().await),
        }
    }

    /// Starts the cluster if need be. A provider is remembered once it has worked; a context never is.
    pub async fn bring_up(&self, target: &Target, progress: &Progress) -> Result<Link> {
        self.bring_up_with(target, None, progress).await
    }

    /// Whether the cluster can be given another number of nodes with nothing lost.
    pub fn can_resize_freely(&self, target: &Target) -> Result<bool> {
        let provider = provider::open(target, &self.home.settings);
        Ok(provider.abilities().resizable || provider.abilities().disposable && provider.nodes()?.is_none())
    }

    /// It asks before it rebuilds a smaller cluster. Without a yes, the cluster stays as it is.
    pub async fn bring_up_with_two_nodes(&self) -> Result<Link> {
        let target = self.target().await?;
        let is_small = provider::open(&target, &self.home.settings).nodes()? == Some(1);
        let offer = format!(
            "The {target} cluster has one node. Rebuild it with two? What runs on it is lost, and your progress is kept."
        );
        let may_grow = self.can_resize_freely(&target)? || is_small && ui::confirm(&offer).await == Some(true);
        if is_small && may_grow {
            self.progress.note("Adding a second node. `podlab cluster up --nodes 1` goes back to one.");
        }
        self.bring_up_with(&target, may_grow.then_some(2), &self.progress).await
    }

    pub async fn bring_up_with(&self, target: &Target, nodes: Option<usize>, progress: &Progress) -> Result<Link> {
        let link = Link::bring_up(&self.home, target, nodes, progress).await?;
        if link.abilities.disposable && self.home.store.setting(PROVIDER_SETTING)?.as_ref() != Some(target) {
            self.home.store.set_setting(PROVIDER_SETTING, target)?;
        }
        Ok(link)
    }

    pub async fn survey(&self, link: &Link) -> Result<Survey> {
        let survey = Survey::take(link, self.global.allow_cluster_changes).await?;
        // A lab that needs a second node adds one where that loses nothing.
        let lacking = Need::ALL.into_iter().filter(|need| *need != Need::TwoNodes || !link.abilities.resizable);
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
    pub async fn require_trust(&self, lab: &Listed) -> Result<()> {
        let Some(folder) = lab.entry.library.root().map(|root| root.display()) else { return Ok(()) };
        let setting = format!("trusted/{folder}");
        if self.global.trust || self.home.store.setting(&setting)? == Some(true) {
            return Ok(());
        }
        let warning = format!("labs in {folder} run commands on this machine and apply manifests, with your rights");
        match ui::confirm(&format!("The {warning}. Do you trust them?")).await {
            Some(true) => self.home.store.set_setting(&setting, &true),
            _ => Err(Error::input(format!("the {warning}")).hint("read them, then pass --trust or set PODLAB_TRUST=1")),
        }
    }
}
