//! Digests, secrets, and the cryptography that TLS uses.

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// SHA-256, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// `bytes` random bytes, in hex.
pub fn secret(bytes: usize) -> Result<String> {
    let mut drawn = vec![0; bytes];
    getrandom::fill(&mut drawn).map_err(|error| Error::environment(format!("could not draw a secret: {error}")))?;
    Ok(hex::encode(drawn))
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in a fraction of the time of aws-lc")]
pub fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// rustls needs its cryptography chosen before the first connection. Choosing again is harmless.
pub fn install_tls() {
    let _ = cryptography().install_default();
}
