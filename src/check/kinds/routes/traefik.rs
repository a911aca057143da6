//! Where Traefik sends a request to another backend than Kubernetes means. It tries an Ingress's rules by the length of
//! its own text for each, and not by their paths.

use super::ingress::{self, Match};
use super::request::{Request, Taken};
use crate::object::{Ingress, KubeObject, OrEmpty, Parts};

const CLASS: &str = "traefik";
pub const PRIORITY_ANNOTATION: &str = "traefik.ingress.kubernetes.io/router.priority";

/// A request that Traefik can give to another rule than the one that Kubernetes means.
pub struct Departure<'a> {
    pub request: String,
    pub meant: Taken<'a>,
    pub served: Taken<'a>,
}

/// The rule as Traefik 3.7 writes it, with `strictPrefixMatching`.
fn rule_text(rule: &Match) -> String {
    let host = match rule.host.strip_prefix("*.") {
        Some(parent) => format!("HostRegexp(`^[a-zA-Z0-9-]+\\.{}$`) && ", regex::escape(parent)),
        None if rule.host.is_empty() => String::new(),
        None => format!("Host(`{}`) && ", rule.host),
    };
    match rule.entry.path.or_empty() {
        "" => host.trim_end_matches(" && ").to_owned(),
        path if rule.entry.path_type == "Exact" => format!("{host}Path(`{path}`)"),
        "/" => format!("{host}PathPrefix(`/`)"),
        path => format!("{host}(Path(`{0}`) || PathPrefix(`{0}/`))", path.trim_end_matches('/')),
    }
}

fn priority(rule: &Match) -> usize {
    let stated = rule.ingress.annotation(PRIORITY_ANNOTATION).and_then(|text| text.parse().ok());
    stated.filter(|priority| *priority > 0).unwrap_or_else(|| rule_text(rule).len())
}

/// Between rules of the same priority Traefik promises no order, so a tie is a departure too.
pub fn departure<'a>(ingresses: &[&'a Ingress], request: &Request) -> Option<Departure<'a>> {
    let is_served = |ingress: &&Ingress| ingress.spec().ingress_class_name.as_deref() == Some(CLASS);
    let ingresses: Vec<&Ingress> = ingresses.iter().copied().filter(is_served).collect();
    let matches = ingress::matches(&ingresses, request);
    let meant = ingress::best(&matches)?;
    let service = |rule: &Match<'a>| rule.entry.backend.service.as_ref().map(|service| &service.name);
    let rivals = matches.iter().filter(|rule| priority(rule) >= priority(meant));
    let served = rivals.max_by_key(|rule| (priority(rule), service(rule) != service(meant)))?;
    (service(served) != service(meant)).then(|| Departure {
        request: request.to_string(),
        meant: meant.taken(&ingresses, request),
        served: served.taken(&ingresses, request),
    })
}

/// The departures of a request for each host and path that `own` names.
pub fn departures<'a>(own: &Ingress, ingresses: &[&'a Ingress]) -> Vec<Departure<'a>> {
    let headers = std::collections::BTreeMap::new();
    let mut found = Vec::new();
    for rule in own.spec().rules.or_empty() {
        let host = rule.host.or_empty().replace('*', "any");
        for entry in &rule.http.or_empty().paths {
            let request = Request::new("GET", &host, entry.path.as_deref().unwrap_or("/"), &headers);
            found.extend(departure(ingresses, &request).filter(|it| it.meant.object.name() == own.name()));
        }
    }
    found
}
