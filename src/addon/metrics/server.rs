//! Serves the metrics API to the API server, which has already authenticated and authorised each request.

use std::convert::Infallible;
use std::path::Path;
use std::sync::Arc;

use axum::response::IntoResponse;
use http::header;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::api::MetricsApi;
use crate::cluster::Cluster;
use crate::error::{Doing, Result};

const SETTING_UP: &str = "set up TLS for the metrics API";

/// `identity` holds a certificate and its key. Only a client that `proxy_authority` has signed for is admitted.
pub fn tls(identity: &Path, proxy_authority: &Path) -> Result<TlsAcceptor> {
    let cryptography = Arc::new(crate::crypto::cryptography());
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(proxy_authority).doing(SETTING_UP)?).doing(SETTING_UP)?;
    let verifier =
        WebPkiClientVerifier::builder_with_provider(roots.into(), cryptography.clone()).build().doing(SETTING_UP)?;
    let certificate = CertificateDer::from_pem_file(identity).doing(SETTING_UP)?;
    let key = PrivateKeyDer::from_pem_file(identity).doing(SETTING_UP)?;
    let builder = ServerConfig::builder_with_provider(cryptography).with_safe_default_protocol_versions();
    let config =
        builder.doing(SETTING_UP)?.with_client_cert_verifier(verifier).with_single_cert(vec![certificate], key);
    Ok(Arc::new(config.doing(SETTING_UP)?).into())
}

/// It never returns.
pub async fn serve(cluster: &Cluster, mut listener: TcpListener, tls: TlsAcceptor) {
    let api = Arc::new(MetricsApi::new(cluster));
    loop {
        let handshake = tls.accept(axum::serve::Listener::accept(&mut listener).await.0);
        let api = api.clone();
        // A connection that fails concerns only whoever made it.
        tokio::spawn(async move {
            let service = service_fn(|request| {
                let api = api.clone();
                let uri = request.uri().clone();
                async move {
                    let (status, body) = api.answer(&uri).await;
                    let headers = [(header::CONTENT_TYPE, "application/json")];
                    Ok::<_, Infallible>((status, headers, body.to_string()).into_response())
                }
            });
            let stream = TokioIo::new(handshake.await.ok()?);
            hyper::server::conn::http1::Builder::new().serve_connection(stream, service).await.ok()
        });
    }
}
