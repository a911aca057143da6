//! An Ingress, an HTTPRoute or a Gateway that names what is not there, or that no controller serves.

use serde::Deserialize;
use serde_json::Value;

use super::evidence::{USUAL_START, some_of};
use super::{Cause, Evidence, Explanation};
use crate::check::traefik;
use crate::object::{
    Fields, Ingress, IntOrString, KubeObject, OrEmpty, Parts, Service, ServicePort, Typed, backend_of, port_text,
    service_port,
};

const DEFAULT_CLASS: &str = "ingressclass.kubernetes.io/is-default-class";

/// The Gateway API has no types, so its objects are read as JSON. For any other object, this is null.
fn json(object: &dyn KubeObject) -> &Value {
    if let Typed::Other(untyped) = object.typed() { &untyped.json } else { &Value::Null }
}

/// The Services of its own namespace that a route sends requests to, each with its port.
fn backends(route: &dyn KubeObject) -> Vec<(&str, Option<IntOrString>)> {
    let mut all: Vec<_> = if let Some(ingress) = route.as_kind::<Ingress>() {
        let paths = ingress.spec().rules.or_empty().iter().flat_map(|rule| &rule.http.or_empty().paths);
        paths.map(|path| &path.backend).chain(&ingress.spec().default_backend).filter_map(backend_of).collect()
    } else {
        let is_own = |it: &&Value| {
            it["kind"].as_str().is_none_or(|kind| kind == "Service")
                && it["namespace"].as_str().is_none_or(|namespace| namespace == route.namespace())
        };
        let references = json(route)["spec"]["rules"].items().iter().flat_map(|rule| rule["backendRefs"].items());
        references.filter(is_own).map(|it| (it["name"].text(), IntOrString::deserialize(&it["port"]).ok())).collect()
    };
    all.sort_by_key(|(name, port)| (*name, port.as_ref().map(port_text)));
    all.dedup();
    all
}

/// The namespace and the name of each Gateway that a route wants to attach to.
fn parents(route: &dyn KubeObject) -> impl Iterator<Item = (&str, &str)> {
    let all = json(route)["spec"]["parentRefs"].items().iter();
    let gateways = all.filter(|it| it["kind"].as_str().is_none_or(|kind| kind == "Gateway"));
    gateways.map(|parent| (parent["namespace"].as_str().unwrap_or(route.namespace()), parent["name"].text()))
}

pub fn links<'a>(evidence: &'a Evidence, route: &'a dyn KubeObject) -> Vec<&'a dyn KubeObject> {
    let gateways = parents(route).filter_map(|(namespace, name)| evidence.find("Gateway", namespace, name));
    let services =
        backends(route).into_iter().filter_map(|(name, _)| evidence.find("Service", route.namespace(), name));
    gateways.chain(services).collect()
}

pub fn leads_to(route: &dyn KubeObject, service: &Service) -> bool {
    backends(route).iter().any(|(name, _)| *name == service.name())
}

/// The Secrets of its own namespace from which it takes certificates.
pub fn secrets(object: &dyn KubeObject) -> Vec<&str> {
    if let Some(ingress) = object.as_kind::<Ingress>() {
        return ingress.spec().tls.or_empty().iter().filter_map(|entry| entry.secret_name.as_deref()).collect();
    }
    let references =
        json(object)["spec"]["listeners"].items().iter().flat_map(|it| it["tls"]["certificateRefs"].items());
    references.filter(|it| it["namespace"].is_null()).map(|it| it["name"].text()).collect()
}

pub fn explain(evidence: &Evidence, object: &dyn KubeObject) -> Vec<Explanation> {
    let here = object.namespace();
    let missing = |kind, namespace, name| evidence.missing(object, kind, namespace, name);
    let mut found = match object.kind() {
        _ if let Some(ingress) = object.as_kind::<Ingress>() => Vec::from_iter(class_of_ingress(evidence, ingress)),
        "Gateway" => Vec::from_iter(missing("GatewayClass", "", json(object)["spec"]["gatewayClassName"].text())),
        _ => parents(object).filter_map(|(namespace, name)| missing("Gateway", namespace, name)).collect(),
    };
    let has_controller = found.is_empty();
    found.extend(secrets(object).into_iter().filter_map(|name| missing("Secret", here, name)));
    for (name, port) in backends(object) {
        let service = evidence.get(here, name);
        found.extend(
            service.map_or_else(|| missing("Service", here, name), |service| wrong_port(object, service, port)),
        );
    }
    found.extend(object.as_kind::<Ingress>().and_then(|ingress| rule_order(evidence, ingress)));
    let is_served = match object.kind() {
        _ if let Some(ingress) = object.as_kind::<Ingress>() => has_address(ingress),
        "Gateway" => object.condition("Accepted").is_some_and(|it| it.status != "Unknown"),
        _ => !json(object)["status"]["parents"].items().is_empty(),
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

fn rule_order(evidence: &Evidence, ingress: &Ingress) -> Option<Explanation> {
    let neighbours: Vec<&Ingress> =
        evidence.all::<Ingress>().filter(|it| it.namespace() == ingress.namespace()).collect();
    let departures = traefik::departures(ingress, &neighbours);
    let summary = format!("Traefik can send {} to another Service than its rules say", departures.first()?.request);
    let facts = departures
        .iter()
        .take(3)
        .map(|it| format!("In Kubernetes, {} {}. In Traefik, it {}.", it.request, it.meant, it.served));
    let meaning = format!(
        "Kubernetes has the closest host and the longest path win. Traefik tries first the rule for which its own text is \
         longest. podlab's checks follow Kubernetes. To make Traefik follow it too, put the hidden path in an Ingress of \
         its own, with the annotation {}: \"1000\".",
        traefik::PRIORITY_ANNOTATION
    );
    Some(Explanation::new(ingress, Cause::RuleOrder, summary).facts(facts).means(meaning).see_description())
}

fn has_address(ingress: &Ingress) -> bool {
    !ingress.status().load_balancer.or_empty().ingress.or_empty().is_empty()
}

fn class_of_ingress(evidence: &Evidence, ingress: &Ingress) -> Option<Explanation> {
    if let Some(name) = ingress.spec().ingress_class_name.as_deref() {
        return evidence.missing(ingress, "IngressClass", "", name);
    }
    let is_default = |class: &&dyn KubeObject| class.annotation(DEFAULT_CLASS) == Some("true");
    let has_old_annotation = ingress.annotation("kubernetes.io/ingress.class").is_some();
    let is_unclaimed = !has_address(ingress) && !has_old_annotation;
    (is_unclaimed && evidence.has_read("IngressClass") && !evidence.of_kind("IngressClass", "").iter().any(is_default))
        .then(|| {
            Explanation::new(ingress, Cause::MissingObject, "It names no class, and no IngressClass is the default")
                .fact(evidence.those_there("IngressClass", ""))
                .means("A controller serves the Ingresses of its class. Set ingressClassName.")
                .see_description()
        })
}

fn wrong_port(route: &dyn KubeObject, service: &Service, wanted: Option<IntOrString>) -> Option<Explanation> {
    let ports = service.spec().ports.or_empty();
    let is_there = wanted.as_ref().is_some_and(|wanted| service_port(service, wanted).is_some());
    (!is_there && service.spec().type_.or_empty() != "ExternalName").then(|| {
        let describe = |port: &ServicePort| format!("{} {}", port.port, port.name.or_empty()).trim_end().to_owned();
        let wanted = wanted.map_or("no port".to_owned(), |wanted| format!("port {}", serde_json::json!(wanted)));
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
