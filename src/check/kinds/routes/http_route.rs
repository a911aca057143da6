//! Which rule of a listener's HTTPRoutes takes a request.

use std::slice;

use serde_json::Value;

use super::gateway::{Listener, is_unset_or};
use super::request::{Backend, HostFit, Request, Taken, first_best};
use crate::object::{Fields, IntOrString, Object};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum PathFit {
    /// Its precedence is left to each controller.
    Pattern,
    Prefix {
        length: usize,
    },
    Exact,
}

/// The fields are in the order of their precedence.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MatchFit {
    path: PathFit,
    has_method: bool,
    headers: usize,
    parameters: usize,
}

/// Left out, `hostnames`, `rules` and `matches` each mean one entry that has only defaults.
fn entries(list: &Value) -> &[Value] {
    if list.items().is_empty() { slice::from_ref(&Value::Null) } else { list.items() }
}

fn matches_whole(pattern: &str, text: &str) -> bool {
    regex::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(text))
}

/// How many conditions there are, if all are met. Of several on one name, only the first counts.
fn count_met<'a>(
    conditions: &Value,
    is_same_name: fn(&str, &str) -> bool,
    value_of: impl Fn(&str) -> Option<&'a str>,
) -> Option<usize> {
    let mut names: Vec<&str> = Vec::new();
    for condition in conditions.items() {
        let name = condition["name"].text();
        if names.iter().any(|earlier| is_same_name(earlier, name)) {
            continue;
        }
        value_of(name).filter(|value| match condition["type"].as_str().unwrap_or("Exact") {
            "Exact" => condition["value"] == *value,
            "RegularExpression" => matches_whole(condition["value"].text(), value),
            _ => false,
        })?;
        names.push(name);
    }
    Some(names.len())
}

fn match_fit(entry: &Value, request: &Request) -> Option<MatchFit> {
    let value = entry["path"]["value"].as_str().unwrap_or("/");
    let path = match entry["path"]["type"].as_str().unwrap_or("PathPrefix") {
        "Exact" if value == request.path => PathFit::Exact,
        "PathPrefix" if request.is_under(value) => PathFit::Prefix { length: value.trim_end_matches('/').len() },
        "RegularExpression" if matches_whole(value, request.path) => PathFit::Pattern,
        _ => return None,
    };
    is_unset_or(&entry["method"], request.method).then_some(MatchFit {
        path,
        has_method: !entry["method"].is_null(),
        headers: count_met(&entry["headers"], str::eq_ignore_ascii_case, |name| request.header(name))?,
        parameters: count_met(&entry["queryParams"], |a, b| a == b, |name| request.parameter(name))?,
    })
}

fn backends<'a>(route: &Object, rule: &'a Value) -> Vec<Backend<'a>> {
    if rule["filters"].items().iter().any(|filter| filter["type"] == "RequestRedirect") {
        return Vec::new();
    }
    let backend = |reference: &'a Value| {
        let is_own_service = is_unset_or(&reference["group"], "")
            && is_unset_or(&reference["kind"], "Service")
            && is_unset_or(&reference["namespace"], route.namespace());
        Backend {
            service: reference["name"].as_str().filter(|_| is_own_service),
            port: reference["port"].as_i64().and_then(|port| port.try_into().ok()).map(IntOrString::Int),
            // The API's own bounds, which a definition without a full schema does not enforce.
            weight: reference["weight"].as_i64().unwrap_or(1).clamp(0, 1_000_000),
        }
    };
    rule["backendRefs"].items().iter().map(backend).collect()
}

pub fn take<'a>(listener: &Listener<'a>, request: &Request) -> Option<Taken<'a>> {
    let mut candidates = Vec::new();
    for &route in &listener.routes {
        let hostnames = entries(&route.json()["spec"]["hostnames"]).iter();
        let Some(host) = hostnames.filter_map(|name| HostFit::of(name.text(), request.host)).max() else { continue };
        for (index, rule) in entries(&route.json()["spec"]["rules"]).iter().enumerate() {
            let fits = entries(&rule["matches"]).iter().filter_map(|entry| match_fit(entry, request));
            // A route serves only what its hostnames and the listener's have in common.
            candidates.extend(fits.map(|fit| ((host.max(listener.fit), fit), (route, index + 1, rule))));
        }
    }
    let (object, number, rule) = first_best(candidates)?;
    Some(Taken {
        object: object.as_object(),
        rule: format!("rule {number} on listener {} of {}", listener.spec["name"].text(), listener.gateway.reference()),
        backends: backends(object.json(), rule),
        tls_secrets: listener.tls_secrets(),
    })
}
