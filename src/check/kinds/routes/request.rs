//! An imagined request, and the rule that takes it: what Ingresses and HTTPRoutes have in common.

use std::collections::BTreeMap;
use std::fmt;

use crate::check::Scalar;
use crate::object::{IntOrString, KubeObject, port_text};
use crate::text::joined;

pub struct Request<'a> {
    pub method: &'a str,
    pub host: &'a str,
    pub path: &'a str,
    query: &'a str,
    headers: &'a BTreeMap<String, Scalar>,
}

impl<'a> Request<'a> {
    pub fn new(method: &'a str, host: &'a str, target: &'a str, headers: &'a BTreeMap<String, Scalar>) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Self { method, host, path, query, headers }
    }

    pub fn header(&self, name: &str) -> Option<&'a str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.written.as_str())
    }

    pub fn parameter(&self, name: &str) -> Option<&'a str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// Element by element: `/api` and `/api/` both take `/api` and `/api/items`, and neither takes `/apiary`.
    pub fn is_under(&self, prefix: &str) -> bool {
        let rest = self.path.strip_prefix(prefix.trim_end_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl fmt::Display for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.method != "GET" {
            write!(f, "{} ", self.method)?;
        }
        write!(f, "{}{}{}{}", self.host, self.path, if self.query.is_empty() { "" } else { "?" }, self.query)?;
        self.headers.iter().try_for_each(|(name, value)| write!(f, " [{name}: {value}]"))
    }
}

/// How closely a hostname fits a request's host. The closest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HostFit {
    Unset,
    Wildcard { length: usize },
    Exact,
}

impl HostFit {
    /// `None` when it does not fit. The wildcard stands for one label or more.
    pub fn of(hostname: &str, host: &str) -> Option<Self> {
        match hostname.strip_prefix('*') {
            Some(suffix) => host.ends_with(suffix).then_some(Self::Wildcard { length: suffix.len() }),
            None if hostname.is_empty() => Some(Self::Unset),
            None => (hostname == host).then_some(Self::Exact),
        }
    }
}

/// The candidate of the highest rank, and among equals the first.
pub fn first_best<Rank: Ord, T>(candidates: impl IntoIterator<Item = (Rank, T)>) -> Option<T> {
    candidates.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, best)| best)
}

pub struct Backend<'a> {
    /// `None` for anything but a Service in the rule's own namespace.
    pub service: Option<&'a str>,
    pub port: Option<IntOrString>,
    pub weight: i64,
}

/// The rule that takes a request.
pub struct Taken<'a> {
    pub object: &'a dyn KubeObject,
    pub rule: String,
    pub backends: Vec<Backend<'a>>,
    pub tls_secrets: Vec<&'a str>,
}

impl Taken<'_> {
    pub fn total_weight(&self) -> i64 {
        self.backends.iter().map(|backend| backend.weight).sum()
    }
}

impl fmt::Display for Taken<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |backend: &Backend| {
            let place = match (backend.service, &backend.port) {
                (Some(service), None) => format!("{service} with no port"),
                (Some(service), Some(port)) => format!("{service}:{}", port_text(port)),
                (None, _) => "something other than a Service of this namespace".to_owned(),
            };
            match percent(backend.weight, self.total_weight()) {
                100 => place,
                share => format!("{place} ({share}%)"),
            }
        };
        match self.backends.as_slice() {
            [] => write!(f, "goes by {} to no backend", self.rule),
            backends => write!(f, "goes by {} to {}", self.rule, joined(backends.iter().map(describe), " and ")),
        }
    }
}

/// Rounded, but only all of it is 100 and only none of it is 0.
pub(super) fn percent(part: i64, whole: i64) -> i64 {
    match part {
        0 => 0,
        _ if part == whole => 100,
        _ => ((part * 200 + whole) / (whole * 2)).clamp(1, 99),
    }
}
