//! Which rule of some Ingresses takes a request.

use serde_json::Value;

use super::request::{Backend, HostFit, Request, Taken, first_best};
use crate::object::{Fields, Object};

/// An Ingress's wildcard stands for exactly one label.
fn host_fit(hostname: &Value, host: &str) -> Option<HostFit> {
    let parent = host.find('.').map(|dot| host.len() - dot);
    HostFit::of(hostname.text(), host)
        .filter(|fit| !matches!(fit, HostFit::Wildcard { length } if parent != Some(*length)))
}

/// The longest path wins, and then `Exact`. A closing slash only breaks a tie.
fn path_fit(entry: &Value, request: &Request) -> Option<(usize, bool, usize)> {
    let (path, is_exact) = (entry["path"].text(), entry["pathType"] == "Exact");
    let fits = if is_exact { path == request.path } else { request.is_under(path) };
    fits.then_some((path.trim_end_matches('/').len(), is_exact, path.len()))
}

fn tls_secret<'a>(ingresses: &[&'a Object], host: &str) -> Option<&'a str> {
    let entries = ingresses.iter().flat_map(|&ingress| ingress["spec"]["tls"].items());
    let fitting = entries.filter_map(|entry| match entry["hosts"].items() {
        [] => Some((HostFit::Unset, entry)),
        hosts => Some((hosts.iter().filter_map(|hostname| host_fit(hostname, host)).max()?, entry)),
    });
    first_best(fitting)?["secretName"].as_str()
}

pub fn take<'a>(ingresses: &[&'a Object], request: &Request) -> Option<Taken<'a>> {
    let mut candidates = Vec::new();
    for &ingress in ingresses {
        for rule in ingress["spec"]["rules"].items() {
            for entry in rule["http"]["paths"].items() {
                let Some(rank) = host_fit(&rule["host"], request.host).zip(path_fit(entry, request)) else { continue };
                let (host, path, kind) = (rule["host"].text(), entry["path"].text(), entry["pathType"].text());
                candidates.push((Some(rank), (ingress, format!("the {kind} rule {host}{path}"), &entry["backend"])));
            }
        }
        if let Some(backend) = ingress["spec"].get("defaultBackend") {
            candidates.push((None, (ingress, "the default backend".to_owned(), backend)));
        }
    }
    let (object, rule, backend) = first_best(candidates)?;
    let (service, port) = (backend["service"]["name"].as_str(), &backend["service"]["port"]);
    Some(Taken {
        object,
        rule,
        backends: vec![Backend { service, port: port.get("name").unwrap_or(&port["number"]), weight: 1 }],
        tls_secrets: tls_secret(ingresses, request.host).into_iter().collect(),
    })
}
