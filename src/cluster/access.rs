//! The credentials for one cluster.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

use crate::error::{Doing, Error, Result, root_cause};
use crate::paths::write_private;

const LOADING: &str = "load the cluster's credentials";

/// A kubeconfig cut down to one context, so that nothing given it can reach another cluster.
#[derive(Clone)]
pub struct Access(Kubeconfig);

/// Where an API server listens, and how to know it from afar.
#[derive(Debug, Clone)]
pub struct Endpoint {
    /// `host:port`.
    pub address: String,
    /// A name that its certificate has.
    pub name: String,
    /// The authorities that sign for it, as PEM in base64. Empty when the system's own do.
    pub authority: String,
}

impl Access {
    /// A bearer token, for the server that answers to `endpoint.name` at its address.
    pub fn to(endpoint: &Endpoint, token: &str, namespace: &str) -> Result<Self> {
        let cluster = json!({
            "server": format!("https://{}", endpoint.address),
            "tls-server-name": endpoint.name,
            "certificate-authority-data": Some(&endpoint.authority).filter(|data| !data.is_empty()),
        });
        let config = Self::learners_kubeconfig(&cluster, &json!({"token": token}), namespace);
        serde_json::from_value(config).map(Self).doing("make a kubeconfig")
    }

    pub fn learners_kubeconfig(cluster: &Value, user: &Value, namespace: &str) -> Value {
        json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "podlab-class",
            "contexts": [{"name": "podlab-class", "context": {"cluster": "class", "user": "learner", "namespace": namespace}}],
            "clusters": [{"name": "class", "cluster": cluster}],
            "users": [{"name": "learner", "user": user}],
        })
    }

    pub async fn endpoint(&self) -> Result<Endpoint> {
        let config = self.client_config().await?;
        let url = &config.cluster_url;
        let host = url.host().unwrap_or_default();
        if url.scheme_str() != Some("https") || url.path() != "/" || config.accept_invalid_certs {
            return Err(Error::input(format!(
                "{url} is not an API server that is reached directly, with verified TLS"
            )));
        }
        let is_name = host != "localhost" && host.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_err();
        // Pods reach the API server by this name, so its certificate has it.
        let name = config.tls_server_name.as_deref().unwrap_or(if is_name { host } else { "kubernetes.default.svc" });
        let pem =
            |der| format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der));
        Ok(Endpoint {
            address: format!("{host}:{}", url.port_u16().unwrap_or(443)),
            name: name.to_owned(),
            authority: BASE64_STANDARD.encode(config.root_cert.iter().flatten().map(pem).collect::<String>()),
        })
    }

    /// The current context of a file that podlab owns.
    pub fn from_file(path: &Path) -> Result<Self> {
        Self::current(Kubeconfig::read_from(path).doing(format!("read {}", path.display()))?)
    }

    /// The current context of a kubeconfig that one of podlab's nodes has printed.
    pub fn from_text(text: &str) -> Result<Self> {
        Self::current(Kubeconfig::from_yaml(text).doing("read the node's kubeconfig")?)
    }

    fn current(config: Kubeconfig) -> Result<Self> {
        let context = config.current_context.clone().unwrap_or_default();
        Self::only(config, &context)
    }

    /// A context of the user's own kubeconfig, which is read and never written.
    pub fn from_user_context(context: &str) -> Result<Self> {
        let config = Kubeconfig::read()
            .doing("read your kubeconfig")
            .map_err(|error| Error::input(error).hint("set KUBECONFIG, or leave out --context"))?;
        Self::only(config, context)
    }

    fn only(mut config: Kubeconfig, name: &str) -> Result<Self> {
        let named = config.contexts.iter().find(|context| context.name == name);
        let Some(context) = named.and_then(|named| named.context.clone()) else {
            return Err(Error::input(format!("the kubeconfig has no context `{name}`"))
                .suggest(name, config.contexts.iter().map(|context| context.name.as_str()))
                .hint("`kubectl config get-contexts` lists them"));
        };
        config.contexts.retain(|context| context.name == name);
        config.clusters.retain(|cluster| cluster.name == context.cluster);
        config.auth_infos.retain(|user| Some(&user.name) == context.user.as_ref());
        config.current_context = Some(name.to_owned());
        Ok(Self(config))
    }

    pub fn namespace(&self) -> Option<String> {
        self.0.contexts.first()?.context.as_ref()?.namespace.clone()
    }

    /// The same cluster, for the bearer of `token`.
    pub fn with_token(&self, token: &str) -> Self {
        let mut config = self.0.clone();
        for user in &mut config.auth_infos {
            user.auth_info = Some(AuthInfo { token: Some(token.to_owned().into()), ..AuthInfo::default() });
        }
        Self(config)
    }

    /// The same cluster, with the context and the user of `other`.
    pub fn with_user_of(self, other: &Self) -> Self {
        Self(Kubeconfig { clusters: self.0.clusters, ..other.0.clone() })
    }

    /// The same cluster, through a port on loopback. Pods know every API server by this name, so its certificate has it.
    pub fn forwarded_to(mut self, port: u16) -> Self {
        for cluster in self.0.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
            cluster.server = Some(format!("https://127.0.0.1:{port}"));
            cluster.tls_server_name = Some("kubernetes".to_owned());
        }
        self
    }

    /// These credentials, for the same cluster as `other` reaches it.
    pub fn at_the_server_of(mut self, other: &Self) -> Self {
        for (own, theirs) in self.0.clusters.iter_mut().zip(&other.0.clusters) {
            own.cluster.clone_from(&theirs.cluster);
        }
        self
    }

    /// Writes a kubeconfig whose default namespace is `namespace`.
    pub fn write(&self, path: &Path, namespace: Option<&str>) -> Result<()> {
        let mut config = self.0.clone();
        for context in config.contexts.iter_mut().filter_map(|named| named.context.as_mut()) {
            context.namespace = namespace.map(str::to_owned).or(context.namespace.take());
        }
        write_private(path, serde_saphyr::to_string(&config).doing("write a kubeconfig")?)
    }

    pub(super) async fn client_config(&self) -> Result<kube::Config> {
        let loaded = kube::Config::from_custom_kubeconfig(self.0.clone(), &KubeConfigOptions::default()).await;
        // kubectl never sends loopback through HTTPS_PROXY. kube would, and it refuses proxy settings that it cannot read.
        match (loaded, self.on_loopback()) {
            (Ok(config), None) => Ok(config),
            (Ok(mut config), Some(_)) => {
                config.proxy_url = None;
                Ok(config)
            }
            (Err(KubeconfigError::ParseNoProxy(_) | KubeconfigError::ParseProxyUrl(_)), Some((cluster, url))) => {
                self.direct_config(cluster, url)
            }
            (Err(error @ (KubeconfigError::ParseNoProxy(_) | KubeconfigError::ParseProxyUrl(_))), None) => {
                Err(Error::input(format!("{error}: {}", root_cause(&error))).hint("check HTTPS_PROXY and NO_PROXY"))
            }
            (Err(error), _) => Err(error).doing(LOADING),
        }
    }

    /// The cluster and its address, if that is on loopback and the kubeconfig names no proxy for it.
    fn on_loopback(&self) -> Option<(&kube::config::Cluster, http::Uri)> {
        let cluster = self.0.clusters.first()?.cluster.as_ref().filter(|cluster| cluster.proxy_url.is_none())?;
        let url: http::Uri = cluster.server.as_ref()?.parse().ok()?;
        crate::network::is_loopback(url.host()?).then_some((cluster, url))
    }

    /// What kube would load, without its look at the environment.
    fn direct_config(&self, cluster: &kube::config::Cluster, url: http::Uri) -> Result<kube::Config> {
        let authorities = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
            (Some(data), _) => Some(BASE64_STANDARD.decode(data).doing(LOADING)?),
            (None, Some(file)) => Some(std::fs::read(file).doing(LOADING)?),
            (None, None) => None,
        };
        let parse =
            |pem: Vec<u8>| CertificateDer::pem_slice_iter(&pem).map(|der| der.map(|der| der.to_vec())).collect();
        let mut config = kube::Config::new(url);
        config.root_cert = authorities.map(parse).transpose().doing(LOADING)?;
        config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
        config.tls_server_name.clone_from(&cluster.tls_server_name);
        config.auth_info = self.0.auth_infos.first().and_then(|user| user.auth_info.clone()).unwrap_or_default();
        if let Some(namespace) = self.namespace() {
            config.default_namespace = namespace;
        }
        Ok(config)
    }
}
