//! Which Gateway listeners take a host, and which HTTPRoutes are attached to them.

use serde::Deserialize;
use serde_json::Value;

use super::request::HostFit;
use crate::check::{Judged, Scene, labels};
use crate::object::{Fields, LabelSelector, Labels, Object, Observed};

const GROUP: &str = "gateway.networking.k8s.io";

pub struct Listener<'a> {
    pub gateway: &'a Object,
    pub spec: &'a Value,
    pub fit: HostFit,
    pub routes: Vec<&'a Observed>,
}

/// A definition without a full schema fills in no defaults, so a field that is left out has its default value here.
pub fn is_unset_or(field: &Value, value: &str) -> bool {
    field.is_null() || field == value
}

impl<'a> Listener<'a> {
    pub fn tls_secrets(&self) -> Vec<&'a str> {
        let is_own_secret = |reference: &&Value| {
            self.spec["protocol"] == "HTTPS"
                && is_unset_or(&self.spec["tls"]["mode"], "Terminate")
                && is_unset_or(&reference["kind"], "Secret")
                && is_unset_or(&reference["namespace"], self.gateway.namespace())
        };
        let references = self.spec["tls"]["certificateRefs"].items().iter();
        references.filter(is_own_secret).map(|reference| reference["name"].text()).collect()
    }

    fn is_parent_of(&self, route: &Object) -> bool {
        route["spec"]["parentRefs"].items().iter().any(|parent| {
            is_unset_or(&parent["group"], GROUP)
                && is_unset_or(&parent["kind"], "Gateway")
                && parent["name"] == self.gateway.name()
                && parent["namespace"].as_str().unwrap_or(route.namespace()) == self.gateway.namespace()
                && is_unset_or(&parent["sectionName"], self.spec["name"].text())
                && (parent["port"].is_null() || parent["port"] == self.spec["port"])
        })
    }

    fn allows(&self, route: &Object, namespace_labels: &Labels) -> bool {
        let kinds = self.spec["allowedRoutes"]["kinds"].items();
        let namespaces = &self.spec["allowedRoutes"]["namespaces"];
        let is_http_route = |kind: &Value| kind["kind"] == "HTTPRoute" && is_unset_or(&kind["group"], GROUP);
        let allows_namespace = match namespaces["from"].as_str().unwrap_or("Same") {
            "All" => true,
            "Same" => route.namespace() == self.gateway.namespace(),
            "Selector" => LabelSelector::deserialize(&namespaces["selector"])
                .is_ok_and(|wanted| labels::selects(&Some(wanted), namespace_labels)),
            _ => false,
        };
        allows_namespace && (kinds.is_empty() || kinds.iter().any(is_http_route))
    }
}

/// On each port, only the listener whose hostname fits best gets the request.
fn taking<'a>(gateway: &'a Object, host: &str) -> Vec<Listener<'a>> {
    let fit = |spec: &Value| {
        HostFit::of(spec["hostname"].text(), host).filter(|_| matches!(spec["protocol"].text(), "HTTP" | "HTTPS"))
    };
    let all = gateway["spec"]["listeners"].items();
    let is_best = |spec: &&Value| all.iter().all(|other| other["port"] != spec["port"] || fit(other) <= fit(spec));
    let listener = |spec: &'a Value| Some(Listener { gateway, spec, fit: fit(spec)?, routes: Vec::new() });
    all.iter().filter(is_best).filter_map(listener).collect()
}

/// Gateways are listed across namespaces, so that a learner's `parentRefs` never becomes part of a request's path.
pub fn all_gateways<'a>(scene: &Scene<'a>) -> Judged<impl Iterator<Item = &'a Observed> + use<'a>> {
    scene.list(&format!("gateway.{GROUP}"), Some(Scene::EVERY_NAMESPACE))
}

/// The listeners that take `host` and have some of these routes attached. The routes share one namespace.
pub fn listeners<'a>(
    scene: &Scene<'a>,
    routes: &[&'a Observed],
    host: &str,
    only_gateway: Option<&str>,
) -> Judged<Vec<Listener<'a>>> {
    let Some(first) = routes.first() else { return Ok(Vec::new()) };
    let namespace_labels = labels::of_namespace(scene, first.namespace())?.unwrap_or(const { &Labels::new() });
    let wanted = all_gateways(scene)?.filter(|gateway| only_gateway.is_none_or(|name| name == gateway.name()));
    let mut listeners: Vec<Listener> = wanted.flat_map(|gateway| taking(gateway.json(), host)).collect();
    for listener in &mut listeners {
        let is_attached =
            |route: &&Observed| listener.is_parent_of(route.json()) && listener.allows(route.json(), namespace_labels);
        listener.routes = routes.iter().copied().filter(is_attached).collect();
    }
    listeners.retain(|listener| !listener.routes.is_empty());
    Ok(listeners)
}
