//! A cluster's own certificate authority, and the credentials that it signs.

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use serde_json::json;

use crate::error::{Doing, Result};

const ACTIVITY: &str = "make the cluster's certificates";

/// A certificate and its key, both in PEM.
pub struct Credential {
    pub certificate: String,
    pub key: String,
}

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

pub fn new_key() -> Result<KeyPair> {
    KeyPair::generate().doing(ACTIVITY)
}

impl Authority {
    pub fn new(name: &str) -> Result<Self> {
        let mut params = subject(name, None, &[])?;
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages.push(KeyUsagePurpose::KeyCertSign);
        CertifiedIssuer::self_signed(params, new_key()?).map(Self).doing(ACTIVITY)
    }

    pub fn own(&self) -> Credential {
        Credential { certificate: self.0.pem(), key: self.0.key().serialize_pem() }
    }

    pub fn server(&self, name: &str, hosts: &[&str]) -> Result<Credential> {
        self.sign(subject(name, None, hosts)?, ExtendedKeyUsagePurpose::ServerAuth)
    }

    pub fn client(&self, user: &str, group: Option<&str>) -> Result<Credential> {
        self.sign(subject(user, group, &[])?, ExtendedKeyUsagePurpose::ClientAuth)
    }

    /// A self-contained kubeconfig for a new client certificate.
    pub fn kubeconfig(&self, server: &str, user: &str, group: Option<&str>) -> Result<String> {
        let client = self.client(user, group)?;
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "podlab",
            "contexts": [{"name": "podlab", "context": {"cluster": "podlab", "user": user}}],
            "clusters": [{"name": "podlab", "cluster": {
                "server": server,
                "certificate-authority-data": BASE64_STANDARD.encode(self.0.pem()),
            }}],
            "users": [{"name": user, "user": {
                "client-certificate-data": BASE64_STANDARD.encode(client.certificate),
                "client-key-data": BASE64_STANDARD.encode(client.key),
            }}],
        });
        serde_saphyr::to_string(&config).doing("write a kubeconfig")
    }

    fn sign(&self, mut params: CertificateParams, purpose: ExtendedKeyUsagePurpose) -> Result<Credential> {
        params.extended_key_usages.push(purpose);
        params.use_authority_key_identifier_extension = true;
        let key = new_key()?;
        let certificate = params.signed_by(&key, &self.0).doing(ACTIVITY)?.pem();
        Ok(Credential { certificate, key: key.serialize_pem() })
    }
}

/// Kubernetes reads the common name as the user, and the organization as a group.
fn subject(name: &str, group: Option<&str>, hosts: &[&str]) -> Result<CertificateParams> {
    let hosts: Vec<String> = hosts.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(hosts).doing(ACTIVITY)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    if let Some(group) = group {
        params.distinguished_name.push(DnType::OrganizationName, group);
    }
    params.key_usages.push(KeyUsagePurpose::DigitalSignature);
    Ok(params)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_certificate_ends_while_a_cluster_is_stopped_or_saved() {
        let year = i32::from(jiff::Zoned::now().year());
        assert!(subject("any", None, &[]).unwrap().not_after.year() > year + 100);
    }
}
