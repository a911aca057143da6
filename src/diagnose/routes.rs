//! An Ingress, an HTTPRoute or a Gateway that names what is not there, or that no controller serves.

use serde_json::Value;

use super::evidence::{USUAL_START, some_of};
use super::{Cause, Evidence, Explanation};
use crate::object::{Fields, Object};

const DEFAULT_CLASS: &str = "ingressclass.kubernetes.io/is-default-class";

/// The Services of its own namespace that it sends requests to, each with a port's name or number.
fn backends(route: &Object) -> Vec<(&str, &Value)> {
    let rules = route["spec"]["rules"].items().iter();
    let mut all: Vec<(&str, &Value)> = if route.kind() == "Ingress" {
        let of_paths = rules.flat_map(|rule| rule["http"]["paths"].items()).map(|path| &path["backend"]);
        let services = of_paths.chain([&route["spec"]["defaultBackend"]]).filter_map(|backend| backend.get("service"));
        services.map(|it| (it["name"].text(), it["port"].get("name").unwrap_or(&it["port"]["number"]))).collect()
    } else {
        let is_own = |it: &&Value| {
            it["kind"].as_str().is_none_or(|kind| kind == "Service")
                && it["namespace"].as_str().is_none_or(|namespace| namespace == route.namespace())
        };
        rules
            .flat_map(|rule| rule["backendRefs"].items())
            .filter(is_own)
            .map(|it| (it["name"].text(), &it["port"]))
            .collect()
    };
    all.sort_by_key(|(name, port)| (*name, port.to_string()));
    all.dedup();
    all
}

/// The namespace and the name of each Gateway that it wants to attach to.
fn parents(route: &Object) -> impl Iterator<Item = (&str, &str)> {
    let gateways = route["spec"]["parentRefs"]
        .items()
        .iter()
        .filter(|it| it["kind"].as_str().is_none_or(|kind| kind == "Gateway"));
    gateways.map(|parent| (parent["namespace"].as_str().unwrap_or(route.namespace()), parent["name"].text()))
}

pub fn links<'a>(evidence: &'a Evidence, route: &'a Object) -> Vec<&'a Object> {
    let gateways = parents(route).filter_map(|(namespace, name)| evidence.find("Gateway", namespace, name));
    gateways
        .chain(backends(route).into_iter().filter_map(|(name, _)| evidence.beside(route, "Service", name)))
        .collect()
}

pub fn leads_to(route: &Object, service: &Object) -> bool {
    backends(route).iter().any(|(name, _)| *name == service.name())
}

/// The Secrets of its own namespace from which it takes certificates.
pub fn secrets(object: &Object) -> Vec<&str> {
    let of_ingress = object["spec"]["tls"].items().iter().filter_map(|entry| entry["secretName"].as_str());
    let references = object["spec"]["listeners"].items().iter().flat_map(|it| it["tls"]["certificateRefs"].items());
    of_ingress.chain(references.filter(|it| it["namespace"].is_null()).map(|it| it["name"].text())).collect()
}

pub fn explain(evidence: &Evidence, object: &Object) -> Vec<Explanation> {
    let (spec, here) = (&object["spec"], object.namespace());
    let missing = |kind, namespace, name| evidence.missing(object, kind, namespace, name);
    let mut found = match object.kind() {
        "Ingress" => Vec::from_iter(class_of_ingress(evidence, object)),
        "Gateway" => Vec::from_iter(missing("GatewayClass", "", spec["gatewayClassName"].text())),
        _ => parents(object).filter_map(|(namespace, name)| missing("Gateway", namespace, name)).collect(),
    };
    let has_controller = found.is_empty();
    found.extend(secrets(object).into_iter().filter_map(|name| missing("Secret", here, name)));
    for (name, port) in backends(object) {
        let service = evidence.beside(object, "Service", name);
        found.extend(
            service.map_or_else(|| missing("Service", here, name), |service| wrong_port(object, service, port)),
        );
    }
    let is_served = match object.kind() {
        "Ingress" => !object["status"]["loadBalancer"]["ingress"].items().is_empty(),
        "Gateway" => object.condition("Accepted").is_some_and(|it| it["status"] != "Unknown"),
        _ => !object["status"]["parents"].items().is_empty(),
    };
    if has_controller && !is_served {
        let unserved = Explanation::new(object, Cause::NoAddress, "No controller has reported that it serves it")
            .fact(format!("Its status has been empty for {}.", evidence.age_in_words(object)))
            .means(
                "Kubernetes only stores these rules. The controller that the class names must run, and take them up.",
            );
        found.push(unserved.problem_if(evidence.age(object) > USUAL_START).see_description());
    }
    found
}

fn class_of_ingress(evidence: &Evidence, ingress: &Object) -> Option<Explanation> {
    if let Some(name) = ingress["spec"]["ingressClassName"].as_str() {
        return evidence.missing(ingress, "IngressClass", "", name);
    }
    let is_default = |class: &Object| class["metadata"]["annotations"][DEFAULT_CLASS] == "true";
    let has_old_annotation = ingress["metadata"]["annotations"]["kubernetes.io/ingress.class"].is_string();
    let is_unclaimed = ingress["status"]["loadBalancer"]["ingress"].is_null() && !has_old_annotation;
    (is_unclaimed && evidence.has_read("IngressClass") && !evidence.all("IngressClass").any(is_default)).then(|| {
        Explanation::new(ingress, Cause::MissingObject, "It names no class, and no IngressClass is the default")
            .fact(evidence.those_there("IngressClass", ""))
            .means("A controller serves the Ingresses of its class. Set ingressClassName.")
            .see_description()
    })
}

fn wrong_port(route: &Object, service: &Object, wanted: &Value) -> Option<Explanation> {
    let ports = service["spec"]["ports"].items();
    let is_there = ports.iter().any(|port| port["port"] == *wanted || port["name"] == *wanted && wanted.is_string());
    (!is_there && service["spec"]["type"] != "ExternalName").then(|| {
        let describe = |port: &Value| format!("{} {}", port["port"], port["name"].text()).trim_end().to_owned();
        let wanted = if wanted.is_null() { "no port".to_owned() } else { format!("port {wanted}") };
        Explanation::new(
            route,
            Cause::WrongPort,
            format!("It names {wanted} of {}, which has none such", service.reference()),
        )
        .fact(format!("The Service's ports: {}.", some_of(ports.iter().map(describe), ", ")))
        .means("A rule names the Service's own port, and not the port of its pods.")
        .see_description()
    })
}
