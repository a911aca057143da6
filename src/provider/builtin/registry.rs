//! The nodes' only registry. QEMU starts one such process for each connection, so it listens on no port of the host.
//!
//! Preloading would not do: an image tagged `latest` is pulled at each start.

use std::os::fd::AsFd;
use std::path::Path;

use axum::body::Body;
use http::{Request, Response, StatusCode, Uri};
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tower_http::services::ServeFile;

use super::images;
use crate::error::{Doing, Result};
use crate::image::{ImageStore, media_type};
use crate::paths::Paths;

/// The link to the added images, in the cluster's folder.
pub const ADDED_IMAGES: &str = "images";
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
        added: ImageStore { folder: Path::new("..").join(ADDED_IMAGES) },
    };
    let service = service_fn(|request| registry.answer(request));
    let connection = TokioIo::new(connection().doing("take the node's connection")?);
    // A connection that fails concerns only the node, which tries again.
    let _ = hyper::server::conn::http1::Builder::new().serve_connection(connection, service).await;
    Ok(())
}

/// Whether a node would fail to pull an image that is written so. One that is named by its digest is not judged.
pub fn lacks_image(written: &str) -> bool {
    // `lint` also works where there is no home folder.
    let is_added =
        |name: &str| Paths::from_environment().is_ok_and(|paths| ImageStore::added(&paths).find(name).is_some());
    written.parse::<oci_client::Reference>().map_or(!written.is_empty(), |reference| {
        reference.tag().filter(|_| reference.digest().is_none()).is_some_and(|tag| {
            images::tags::assembled(reference.repository(), tag).is_none() && !is_added(&reference.whole())
        })
    })
}

struct Registry {
    assembled: ImageStore,
    system: ImageStore,
    added: ImageStore,
}

impl Registry {
    /// The digest that `/v2/REPOSITORY/manifests/TAG?ns=REGISTRY`, or a request by digest, asks for.
    fn digest(&self, uri: &Uri) -> Option<String> {
        let (rest, reference) = uri.path().strip_prefix("/v2/")?.rsplit_once('/')?;
        if reference.starts_with("sha256:") {
            return Some(reference.to_owned());
        }
        let repository = rest.strip_suffix("/manifests")?;
        let query: Vec<(String, String)> = serde_urlencoded::from_str(uri.query().unwrap_or_default()).ok()?;
        let registry = query.iter().find(|(key, _)| key == "ns").map_or("", |(_, registry)| registry);
        // An added image comes first, so that upstream's nginx can take the place of the assembled one.
        let added = self.added.find(&format!("{registry}/{repository}:{reference}"));
        let system = || self.system.find(&images::tags::system(repository, reference)?);
        let assembled = || self.assembled.find(images::tags::assembled(repository, reference)?);
        Some(added.or_else(|| (registry == "registry.k8s.io").then(system)?).or_else(assembled)?.digest)
    }

    async fn answer<B: Send + 'static>(&self, request: Request<B>) -> std::io::Result<Response<Body>> {
        let found = self.digest(request.uri()).and_then(|digest| {
            [&self.added, &self.assembled, &self.system]
                .into_iter()
                .find_map(|store| Some((store, store.blob(&digest)?)))
                .zip(Some(digest))
        });
        let Some(((store, file), digest)) = found else {
            return Response::builder()
                .status(StatusCode::NOT_FOUND)
                .body(Body::empty())
                .map_err(std::io::Error::other);
        };
        let manifest = request.uri().path().contains("/manifests/").then(|| store.document(&digest).ok()).flatten();
        let mut response = ServeFile::new(file).try_call(request).await?.map(Body::new);
        let media = manifest.as_ref().map_or("application/octet-stream", media_type);
        for (name, value) in [("content-type", media), ("docker-content-digest", &digest)] {
            response.headers_mut().insert(name, value.parse().map_err(std::io::Error::other)?);
        }
        Ok(response)
    }
}
