//! `routes`: where Ingresses or HTTPRoutes send one request.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::request::{Request, Taken, percent};
use super::{gateway, http_route, ingress};
use crate::check::compare::Compare;
use crate::check::finding::settle;
use crate::check::kinds::{Test, from_objects};
use crate::check::scalar::Port;
use crate::check::world::typed;
use crate::check::{Finding, Judged, Scalar, Scene, State, Subject};
use crate::object::{Ingress, KubeObject, Service, service_port};
use crate::text::joined;

/// An imagined request, judged from the rules of the selected Ingresses or HTTPRoutes together. No controller needs to
/// run, and classes are not judged. `ImplementationSpecific` is read as `Prefix`. An HTTPRoute counts only where it is
/// attached to the Gateway listener that takes the host; one such listener is enough.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Routes {
    /// The request's method: `GET` by default.
    pub(super) method: Option<String>,
    /// The request's host.
    pub(super) host: String,
    /// Its path, with any query: `/` by default.
    pub(super) path: Option<String>,
    /// Its headers.
    #[serde(default)]
    pub(super) headers: BTreeMap<String, Scalar>,
    /// The Service that must get it, which must exist in the namespace of the rule.
    pub(super) to: Option<String>,
    /// The number of the Service's port, which the rule may also give by name. By default, any port that it has.
    pub(super) port: Option<Port>,
    /// The percent of the rule's weight that goes there, as a whole number: 100 by default.
    pub(super) share: Option<Compare>,
    /// The Secret with which TLS must be served for the host.
    pub(super) tls_secret: Option<String>,
    /// The Gateway through which the request comes. By default, any.
    pub(super) gateway: Option<String>,
    /// In place of `to`, demands that no rule and no default backend takes the request.
    #[serde(default)]
    pub(super) nowhere: bool,
}

impl Routes {
    pub(super) fn request(&self) -> Request<'_> {
        Request::new(
            self.method.as_deref().unwrap_or("GET"),
            &self.host,
            self.path.as_deref().unwrap_or("/"),
            &self.headers,
        )
    }

    pub(super) fn follow<'a>(&self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let request = self.request();
        let mut objects = subject.objects.clone();
        // Among equal rules, the oldest object's wins.
        objects.sort_by_key(|&object| (object.created(), object.name()));
        let mut takers = Vec::new();
        let mut why_none = format!("no rule takes {request}");
        match objects.first().map(|object| object.kind()) {
            None => return Err(Finding::missing(&subject.why_none)),
            Some("Ingress") if self.gateway.is_none() => {
                let ingresses: Vec<&Ingress> = objects.iter().copied().map(typed).collect::<Judged<_>>()?;
                takers.extend(ingress::take(&ingresses, &request));
            }
            Some("HTTPRoute") => {
                let listeners = gateway::listeners(scene, &objects, &self.host, self.gateway.as_deref())?;
                takers.extend(listeners.iter().filter_map(|listener| http_route::take(listener, &request)));
                if listeners.is_empty() {
                    let gateway =
                        self.gateway.as_ref().map_or("a Gateway".to_owned(), |name| format!("gateway/{name}"));
                    why_none = format!("it is attached to no listener of {gateway} that takes {}", self.host);
                }
            }
            Some(kind) => return Err(Finding::unknown(format!("this `routes` check cannot judge the kind {kind}"))),
        }
        Ok(match (&self.to, takers.first()) {
            (_, None) => {
                let names = joined(objects.iter().map(|object| object.reference()), ", ");
                from_objects(self.nowhere, &format!("{names}: {why_none}"))
            }
            (None, Some(taken)) => from_objects(false, &format!("{request} {taken}")).about(taken.object),
            (Some(to), _) => Finding::any(takers.iter().map(|taken| settle(self.judge_destination(scene, taken, to)))),
        })
    }

    fn judge_destination(&self, scene: &Scene, taken: &Taken, to: &str) -> Judged {
        let mut observed = format!("{} {taken}", self.request());
        let services = scene.all::<Service>(Some(taken.object.namespace()))?;
        let Some(service) = services.into_iter().find(|service| service.name() == to) else {
            let finding = from_objects(false, &format!("{observed}, and there is no service/{to}"));
            return Err(Finding { state: State::Missing, ..finding }.about(taken.object));
        };
        let mut weight = 0;
        for backend in taken.backends.iter().filter(|backend| backend.service == Some(to)) {
            match backend.port.as_ref().and_then(|port| service_port(service, port)) {
                None => observed += ", a port that the Service does not have",
                Some(its) if self.port.as_ref().is_some_and(|port| i32::from(port.number) != its.port) => {}
                Some(_) => weight += backend.weight,
            }
        }
        let share = percent(weight, taken.total_weight());
        let mut passed = self.share.as_ref().map_or(share == 100, |wanted| wanted.accepts_count(share));
        if let Some(secret) = &self.tls_secret {
            passed &= taken.tls_secrets.contains(&secret.as_str());
            observed += &match taken.tls_secrets.as_slice() {
                [] => ", without a TLS Secret".to_owned(),
                secrets => format!(", with TLS from {}", joined(secrets, " and ")),
            };
        }
        Ok(from_objects(passed, &observed).about(taken.object))
    }
}

impl Test for Routes {
    fn expected(&self, _: &str) -> String {
        let parts = [
            self.port.as_ref().map(|port| format!(":{port}")),
            self.share.as_ref().map(|share| format!(" ({}%)", share.describe())),
            self.gateway.as_ref().map(|gateway| format!(" through gateway/{gateway}")),
            self.tls_secret.as_ref().map(|secret| format!(", with TLS from {secret}")),
        ];
        let destination = self.to.as_ref().map_or("nowhere".to_owned(), |service| format!("to {service}"));
        format!("{} goes {destination}{}", self.request(), joined(parts.iter().flatten(), ""))
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        self.follow(scene, subject)
    }

    fn validate(&self) -> Result<(), String> {
        let describes_a_destination = self.port.is_some() || self.share.is_some() || self.tls_secret.is_some();
        match &self.path {
            _ if self.to.is_some() == self.nowhere => Err("give either `to` or `nowhere: true`".to_owned()),
            _ if self.nowhere && describes_a_destination => Err("`port`, `share` and `tlsSecret` need `to`".to_owned()),
            Some(path) if !path.starts_with('/') => Err("`path` must start with `/`".to_owned()),
            _ => self.share.as_ref().map_or(Ok(()), |share| share.validate_amounts()),
        }
    }
}
