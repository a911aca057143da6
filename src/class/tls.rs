//! The server's certificate, and a client that trusts that one certificate and no authority.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, ServerConfig, SignatureScheme};

use super::code::FINGERPRINT_BYTES;
use crate::error::{Doing, Error, Result};
use crate::paths::write_private;

pub const MISMATCH: &str = "its certificate is not the one in the join code";

fn fingerprint(certificate: &CertificateDer) -> String {
    super::digest(certificate).chars().take(2 * FINGERPRINT_BYTES).collect()
}

pub struct Identity {
    pub config: Arc<ServerConfig>,
    pub fingerprint: String,
}

impl Identity {
    pub fn read(certificate: &Path, key: &Path) -> Result<Self> {
        let bad = |path: &Path, why: &dyn std::fmt::Display| {
            Error::input(format!("could not use {}: {why}", path.display()))
                .hint("--cert takes a certificate chain and --key its private key, both as PEM")
        };
        let chain: Vec<CertificateDer> = CertificateDer::pem_file_iter(certificate)
            .and_then(Iterator::collect)
            .map_err(|why| bad(certificate, &why))?;
        let fingerprint = chain.first().map(fingerprint).ok_or_else(|| bad(certificate, &"it holds no certificate"))?;
        let secret = PrivateKeyDer::from_pem_file(key).map_err(|why| bad(key, &why))?;
        let config = ServerConfig::builder_with_provider(crate::crypto::cryptography().into())
            .with_safe_default_protocol_versions()
            .doing("set TLS up")?
            .with_no_client_auth()
            .with_single_cert(chain, secret);
        Ok(Self { config: Arc::new(config.map_err(|why| bad(key, &why))?), fingerprint })
    }

    /// Made once for a class, so that its join code outlives a restart.
    pub fn own(folder: &Path, host: &str) -> Result<Self> {
        let path = folder.join("certificate.pem");
        if !path.is_file() {
            let made = rcgen::generate_simple_self_signed([host.trim_matches(['[', ']']).to_owned()])
                .doing("make a certificate")?;
            write_private(&path, made.cert.pem() + &made.signing_key.serialize_pem())?;
        }
        Self::read(&path, &path)
    }
}

#[derive(Debug)]
struct Pinned {
    fingerprint: String,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verified<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        let is_it = fingerprint(certificate) == self.fingerprint;
        is_it.then(ServerCertVerified::assertion).ok_or_else(|| rustls::Error::General(MISMATCH.to_owned()))
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// With no fingerprint, it trusts nobody.
pub fn trusting(fingerprint: Option<&str>) -> Result<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(crate::crypto::cryptography().into())
        .with_safe_default_protocol_versions()
        .doing("set TLS up")?;
    let algorithms = builder.crypto_provider().signature_verification_algorithms;
    let pinned = Pinned { fingerprint: fingerprint.unwrap_or_default().to_owned(), algorithms };
    let mut config = builder.dangerous().with_custom_certificate_verifier(Arc::new(pinned)).with_no_client_auth();
    // The server knows a connection for its cluster by the name asked for, and the class may run on that very host.
    config.enable_sni = false;
    Ok(config)
}
