//! Which rule of some Ingresses takes a request.

use super::request::{Backend, HostFit, Request, Taken, first_best};
use crate::object::{HTTPIngressPath, Ingress, IngressBackend, OrEmpty, Parts, backend_of};

/// An Ingress's wildcard stands for exactly one label.
fn host_fit(hostname: &str, host: &str) -> Option<HostFit> {
    let parent = host.find('.').map(|dot| host.len() - dot);
    HostFit::of(hostname, host).filter(|fit| !matches!(fit, HostFit::Wildcard { length } if parent != Some(*length)))
}

/// The longest path wins, and then `Exact`. A closing slash only breaks a tie.
fn path_fit(entry: &HTTPIngressPath, request: &Request) -> Option<(usize, bool, usize)> {
    let path = entry.path.or_empty();
    let is_exact = entry.path_type == "Exact";
    let fits = if is_exact { path == request.path } else { request.is_under(path) };
    fits.then_some((path.trim_end_matches('/').len(), is_exact, path.len()))
}

fn tls_secret<'a>(ingresses: &[&'a Ingress], host: &str) -> Option<&'a str> {
    let entries = ingresses.iter().flat_map(|&ingress| ingress.spec().tls.or_empty());
    let fitting = entries.filter_map(|entry| match entry.hosts.or_empty() {
        [] => Some((HostFit::Unset, entry)),
        hosts => Some((hosts.iter().filter_map(|hostname| host_fit(hostname, host)).max()?, entry)),
    });
    first_best(fitting)?.secret_name.as_deref()
}

/// A path of an Ingress that fits a request.
pub struct Match<'a> {
    pub ingress: &'a Ingress,
    pub host: &'a str,
    pub entry: &'a HTTPIngressPath,
    rank: (HostFit, (usize, bool, usize)),
}

fn taken_by<'a>(object: &'a Ingress, rule: String, backend: &'a IngressBackend, secret: Option<&'a str>) -> Taken<'a> {
    let (service, port) = backend_of(backend).unzip();
    let backends = vec![Backend { service, port: port.flatten(), weight: 1 }];
    Taken { object, rule, backends, tls_secrets: Vec::from_iter(secret) }
}

impl<'a> Match<'a> {
    pub fn taken(&self, ingresses: &[&'a Ingress], request: &Request) -> Taken<'a> {
        let rule = format!("the {} rule {}{}", self.entry.path_type, self.host, self.entry.path.or_empty());
        taken_by(self.ingress, rule, &self.entry.backend, tls_secret(ingresses, request.host))
    }
}

pub fn matches<'a>(ingresses: &[&'a Ingress], request: &Request) -> Vec<Match<'a>> {
    let mut found = Vec::new();
    for &ingress in ingresses {
        for rule in ingress.spec().rules.or_empty() {
            let host = rule.host.or_empty();
            for entry in &rule.http.or_empty().paths {
                let rank = host_fit(host, request.host).zip(path_fit(entry, request));
                found.extend(rank.map(|rank| Match { ingress, host, entry, rank }));
            }
        }
    }
    found
}

/// The match that Kubernetes means to win.
pub fn best<'m, 'a>(matches: &'m [Match<'a>]) -> Option<&'m Match<'a>> {
    first_best(matches.iter().map(|it| (it.rank, it)))
}

pub fn take<'a>(ingresses: &[&'a Ingress], request: &Request) -> Option<Taken<'a>> {
    if let Some(best) = best(&matches(ingresses, request)) {
        return Some(best.taken(ingresses, request));
    }
    let (object, backend) = ingresses.iter().find_map(|&it| Some((it, it.spec().default_backend.as_ref()?)))?;
    Some(taken_by(object, "the default backend".to_owned(), backend, tls_secret(ingresses, request.host)))
}
