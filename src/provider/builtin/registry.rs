//! The nodes' only registry. QEMU starts one such process for each connection, so it listens on no port of the host.
//!
//! Preloading would not do: an image tagged `latest` is pulled at each start.

use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use axum::body::Body;
use axum::response::IntoResponse;
use http::{Request, Response, StatusCode, Uri};
use hyper::ext::ReasonPhrase;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tower_http::services::ServeFile;

use super::{images, puller};
use crate::error::{Doing, Result};
use crate::image::{ImageStore, is_public, media_type};
use crate::paths::Paths;

/// The link to what a kubeadm cluster needs, in its folder. The light cluster has no such link.
pub const KUBEADM_ASSETS: &str = "kubeadm";

/// Answers on its standard input, which is the connection. It runs in a node's folder.
pub async fn serve() -> Result<()> {
    let connection = || {
        let stream = std::net::TcpStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
        stream.set_nonblocking(true)?;
        tokio::net::TcpStream::from_std(stream)
    };
    let registry = Registry {
        assembled: images::store(Path::new("assets")),
        system: images::store(&Path::new("..").join(KUBEADM_ASSETS)),
        added: puller::added(),
        pulled: puller::added().pulled(),
    };
    let service = service_fn(|request| registry.answer(request));
    let connection = TokioIo::new(connection().doing("take the node's connection")?);
    // A connection that fails concerns only the node, which tries again.
    let _ = hyper::server::conn::http1::Builder::new().serve_connection(connection, service).await;
    Ok(())
}

/// Whether a node would fail to pull an image that is written so, even if its name is right.
pub fn lacks_image(written: &str) -> bool {
    // `lint` also works where there is no home folder.
    let is_added =
        |name: &str| Paths::from_environment().is_ok_and(|paths| ImageStore::added(&paths).find(name).is_some());
    written.parse::<oci_client::Reference>().map_or(!written.is_empty(), |reference| {
        let assembled = reference.tag().and_then(|tag| images::tags::assembled(reference.repository(), tag));
        !is_public(&reference) && assembled.is_none() && !is_added(&reference.whole())
    })
}

/// What `/v2/REPOSITORY/manifests/REFERENCE?ns=REGISTRY` asks for, or the same with `blobs`.
struct Wanted {
    registry: String,
    repository: String,
    /// A tag or a digest.
    reference: String,
    is_manifest: bool,
}

impl Wanted {
    fn of(uri: &Uri) -> Option<Self> {
        let (rest, reference) = uri.path().strip_prefix("/v2/")?.rsplit_once('/')?;
        let (repository, part) = rest.rsplit_once('/')?;
        let query: Vec<(String, String)> = serde_urlencoded::from_str(uri.query().unwrap_or_default()).ok()?;
        let registry = query.into_iter().find(|(key, _)| key == "ns").unwrap_or_default().1;
        let [repository, reference] = [repository, reference].map(str::to_owned);
        Some(Self { registry, repository, reference, is_manifest: part == "manifests" })
    }

    fn is_by_digest(&self) -> bool {
        self.reference.starts_with("sha256:")
    }

    fn image(&self) -> String {
        let Self { registry, repository, reference, .. } = self;
        format!("{registry}/{repository}{}{reference}", if self.is_by_digest() { '@' } else { ':' })
    }
}

struct Registry {
    assembled: ImageStore,
    system: ImageStore,
    added: ImageStore,
    pulled: ImageStore,
}

impl Registry {
    fn digest(&self, wanted: &Wanted) -> Option<String> {
        let Wanted { registry, repository, reference, .. } = wanted;
        if wanted.is_by_digest() {
            return Some(reference.clone());
        }
        // An added image comes first, so that upstream's nginx can take the place of the assembled one.
        let added = self.added.find(&wanted.image());
        let system = || {
            (registry == "registry.k8s.io").then(|| self.system.find(&images::tags::system(repository, reference)?))?
        };
        let assembled = || self.assembled.find(images::tags::assembled(repository, reference)?);
        Some(added.or_else(system).or_else(assembled).or_else(|| self.pulled.find(&wanted.image()))?.digest)
    }

    /// The store that has it, its file and its digest.
    fn find(&self, wanted: &Wanted) -> Option<(&ImageStore, PathBuf, String)> {
        let digest = self.digest(wanted)?;
        let stores = [&self.added, &self.assembled, &self.system, &self.pulled];
        stores.into_iter().find_map(|store| Some((store, store.blob(&digest)?, digest.clone())))
    }

    async fn answer<B: Send + 'static>(&self, request: Request<B>) -> std::io::Result<Response<Body>> {
        let Some(wanted) = Wanted::of(request.uri()) else { return Ok(StatusCode::NOT_FOUND.into_response()) };
        if wanted.is_manifest
            && self.find(&wanted).is_none()
            && let Err(cause) = puller::ask(&wanted.image()).await
        {
            return Ok(failure(&cause));
        }
        let Some((store, file, digest)) = self.find(&wanted) else { return Ok(StatusCode::NOT_FOUND.into_response()) };
        let manifest = wanted.is_manifest.then(|| store.document(&digest).ok()).flatten();
        let mut response = ServeFile::new(file).try_call(request).await?.map(Body::new);
        let media = manifest.as_ref().map_or("application/octet-stream", media_type);
        for (name, value) in [("content-type", media), ("docker-content-digest", &digest)] {
            response.headers_mut().insert(name, value.parse().map_err(std::io::Error::other)?);
        }
        Ok(response)
    }
}

/// containerd reads no body, and puts the status line into the pod's event.
fn failure(cause: &str) -> Response<Body> {
    let mut response = StatusCode::FAILED_DEPENDENCY.into_response();
    let reason = format!("podlab could not pull it: {cause}").replace(|it: char| !it.is_ascii_graphic(), " ");
    if let Ok(reason) = ReasonPhrase::try_from(reason) {
        response.extensions_mut().insert(reason);
    }
    response
}
