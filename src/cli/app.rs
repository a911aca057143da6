//! What commands share: the global options, and what follows from them.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::engine::{Home, Link};
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::network::OFFLINE_VARIABLE;
use crate::paths::Paths;
use crate::provider::{Settings, Target};
use crate::remedy::Remedy;
use crate::store::Store;
use crate::tutor::{Command, Ending, Session, Tutor};
use crate::ui;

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
    allow_cluster_changes: bool,
    /// Add the labs of this folder, which has its own labs/ and manifests/
    #[arg(long, global = true, env = "PODLAB_LABS", value_name = "DIR")]
    pub labs: Option<PathBuf>,
    /// Run the labs of --labs without asking. They run commands with your rights
    #[arg(long, global = true, env = "PODLAB_TRUST", value_parser = FalseyValueParser::new())]
    trust: bool,
    /// Download nothing, and pull no image for the built-in cluster
    #[arg(long, global = true, env = OFFLINE_VARIABLE, value_parser = FalseyValueParser::new())]
    pub offline: bool,
    /// The node image of a new kind cluster
    #[arg(long, global = true, env = "PODLAB_NODE_IMAGE", value_name = "IMAGE")]
    node_image: Option<String>,
    /// Load the labs' images into kind or minikube from this archive, where nothing can be pulled
    #[arg(long, global = true, env = "PODLAB_IMAGE_ARCHIVE", value_name = "FILE")]
    image_archive: Option<PathBuf>,
}

pub struct App {
    session: Session,
    /// Opened once, so that no signal falls between two waits.
    signals: RefCell<[Signal; 3]>,
    has_hung_up: Cell<bool>,
}

impl Deref for App {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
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
        let provider = global.provider.map(|name| match name {
            ProviderName::Builtin => Target::Builtin,
            ProviderName::Kind => Target::Kind,
            ProviderName::Minikube => Target::Minikube,
        });
        let session = Session {
            home: Home { settings, store },
            progress: ui::progress(),
            named_target: global.context.map(Target::Context).or(provider),
            calling_site: std::env::var("PODLAB_SITE").ok(),
            labs: global.labs,
            trusts_labs: global.trust,
            allows_cluster_changes: global.allow_cluster_changes,
            confirm: |question| Box::pin(async move { ui::confirm(&question).await }),
            show_error: ui::show_error,
        };
        Ok(Self { session, signals: signals.into(), has_hung_up: Cell::new(false) })
    }

    async fn interruption(&self) {
        std::future::poll_fn(|context| {
            let [interrupt, terminate, hangup] = &mut *self.signals.borrow_mut();
            let has_hung_up = hangup.poll_recv(context).is_ready();
            self.has_hung_up.set(self.has_hung_up.get() || has_hung_up);
            let has_come = has_hung_up || [interrupt, terminate].into_iter().any(|it| it.poll_recv(context).is_ready());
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

    /// Runs a front end's `work`, and then has the tutor end its activity.
    ///
    /// A learner whose terminal has gone or has failed did not choose to leave, so their lab stays. So does that of
    /// one who would rather not drop a part of their work.
    pub async fn then_leave<T>(&self, tutor: &Tutor, work: impl Future<Output = Result<T>>) -> Result<T> {
        let worked = self.until_interrupted(work).await;
        let has_failed = worked.as_ref().is_err_and(|error| error.kind == ErrorKind::Environment);
        let is_in_a_lab = tutor.view().activity.is_some_and(|activity| activity.is_of_labs());
        let stays = has_failed
            || self.has_hung_up.get()
            || is_in_a_lab && self.until_interrupted(self.may_leave_lab()).await != Ok(true);
        tutor.send(if stays { Command::Detach } else { Command::Leave }).await?;
        worked
    }

    /// Waits for the cleanup that follows `worked`. An interruption cuts it short.
    pub async fn await_ending<T>(&self, tutor: &Tutor, worked: Result<T>) -> Result<(T, Option<Ending>)> {
        // A terminal that closes sends more than one hang-up, and nobody is there to be impatient.
        let ended =
            if self.has_hung_up.get() { tutor.ended().await } else { self.until_interrupted(tutor.ended()).await };
        let failure = match (worked, ended) {
            (Ok(value), Ok(ending)) => return Ok((value, ending)),
            (Err(failure), _) | (_, Err(failure)) => failure,
        };
        if tutor.view().ending == Some(Ending::LeftInPlace) {
            return Err(failure.hint("the lab is left as it is").remedy(Remedy::Resume).remedy(Remedy::Stop));
        }
        Err(failure)
    }

    /// Runs work that sets labs up for itself, and removes them however it ends.
    pub async fn then_sweep<T>(&self, link: &Link, work: impl Future<Output = Result<T>>) -> Result<T> {
        let result = self.until_interrupted(work).await;
        let swept = self.until_interrupted(self.sweep_up(link)).await;
        let later = |error: Error| error.hint("`podlab clean` removes what is left");
        match (result, swept) {
            (result, Ok(())) => result,
            (Err(error), Err(_)) | (Ok(_), Err(error)) => Err(later(error)),
        }
    }
}
