//! Which rule of some Ingresses takes a request.

use super::request::{Backend, HostFit, Request, Taken, first_best};
use crate::object::{HTTPIngressPath, Ingress, OrEmpty, Parts, backend_of};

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

pub fn take<'a>(ingresses: &[&'a Ingress], request: &Request) -> Option<Taken<'a>> {
    let mut candidates = Vec::new();
    for &ingress in ingresses {
        for rule in ingress.spec().rules.or_empty() {
            for entry in &rule.http.or_empty().paths {
                let Some(rank) = host_fit(rule.host.or_empty(), request.host).zip(path_fit(entry, request)) else {
                    continue;
                };
                let words = format!("the {} rule {}{}", entry.path_type, rule.host.or_empty(), entry.path.or_empty());
                candidates.push((Some(rank), (ingress, words, &entry.backend)));
            }
        }
        if let Some(backend) = &ingress.spec().default_backend {
            candidates.push((None, (ingress, "the default backend".to_owned(), backend)));
        }
    }
    let (object, rule, backend) = first_best(candidates)?;
    let (service, port) = backend_of(backend).unzip();
    Some(Taken {
        object,
        rule,
        backends: vec![Backend { service, port: port.flatten(), weight: 1 }],
        tls_secrets: tls_secret(ingresses, request.host).into_iter().collect(),
    })
}
