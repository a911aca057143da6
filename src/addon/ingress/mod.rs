//! `ingress`: Ingresses and Gateways serve requests, through Traefik.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::objects::{LABEL, create, pods, until_running};
use crate::cluster::{ApiPath, ApiResult, Cluster, Served};
use crate::error::{Doing, Result};
use crate::lab::Addon;
use crate::object::{IngressClass, Observed, OrEmpty, Parts, Service};
use crate::pod;
use crate::progress::Progress;

pub const UPSTREAM_IMAGE: &str =
    "docker.io/library/traefik:v3.7.1@sha256:6b9cbca6fac42ab0075f5437d8dc1685cfd188626d8d515839ea94f8b6271c42";

/// Labs use these definitions too, on a cluster that has none.
const GATEWAY_API: &str = include_str!("../../../manifests/gateway-api.yaml");

pub(super) async fn is_present(cluster: &Cluster) -> ApiResult<bool> {
    let is_default = |class: &IngressClass| {
        class
            .metadata
            .annotations
            .or_empty()
            .get("ingressclass.kubernetes.io/is-default-class")
            .is_some_and(|it| it == "true")
    };
    let classes = cluster.list(&IngressClass::all()).await?;
    let Some(class) = classes.iter().find(|class| is_default(class)) else { return Ok(false) };
    // The classes outlast Traefik, if somebody deletes that.
    let is_served = !class.metadata.labels.or_empty().contains_key(LABEL)
        || pods(Addon::Ingress, cluster).await?.iter().any(pod::is_ready);
    let gateway_classes = cluster.list(&ApiPath::of_gateway_api("gatewayclasses", None).read_as::<Observed>()).await?;
    Ok(is_served && gateway_classes.iter().any(|class| class.is("Accepted")))
}

pub async fn install(cluster: &Cluster, image: &str, progress: &Progress) -> Result<()> {
    create(cluster, GATEWAY_API).await?;
    create(cluster, include_str!("service.yaml")).await?;
    let service = cluster.get(&Service::within("kube-system").named("traefik")).await?;
    // Without a default certificate, Traefik makes an RSA key after every change, which takes an emulated CPU seconds.
    let fallback = rcgen::generate_simple_self_signed(["traefik.invalid".to_owned()]).doing("make a certificate")?;
    let manifests = include_str!("traefik.yaml")
        .replace("$IMAGE", image)
        .replace("$ADDRESS", service.spec().cluster_ip.or_empty())
        .replace("$CERTIFICATE", &BASE64_STANDARD.encode(fallback.cert.pem() + &fallback.signing_key.serialize_pem()));
    create(cluster, &manifests).await?;
    // The classes come last, since they are what says that the cluster has this add-on.
    until_running(Addon::Ingress, "traefik", cluster, progress).await?;
    create(cluster, include_str!("classes.yaml")).await
}
