//! `connects`: a connection that must work, or must not.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::routes::{Request, traefik};
use super::{Test, clause, suits, yes};
use crate::check::compare::Compare;
use crate::check::scalar::Port;
use crate::check::subject::running;
use crate::check::tool::{NOT_FOUND, require_tools};
use crate::check::world::typed;
use crate::check::{Finding, Judged, Probe, Scalar, Scene, Selector, Subject};
use crate::object::{Fields, Ingress, KubeObject, Observed, OrEmpty, Parts, Pod, Service, Typed, service_port};
use crate::text::shorten;

/// Seconds that a connection gets before it counts as not working.
const TIMEOUT_SECONDS: &str = "4";
/// Seconds for a whole request through a proxy, with its handshake.
const REQUEST_SECONDS: &str = "10";

/// A connection made from inside the selected pods. With `to` it goes by address, and needs no cluster DNS. A request
/// that Traefik would give to another rule of an Ingress than Kubernetes means goes straight to the Service that is meant.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Connects {
    /// A Service, reached at its cluster IP; a node, at its InternalIP; an Ingress or a Gateway, at the address in its
    /// status; or pods or a workload, at each pod's address.
    to: Option<Selector>,
    /// In place of `to`, a name that the client pod resolves itself.
    host: Option<String>,
    /// The port.
    port: Port,
    /// Makes it an HTTP request for this path, which works when the status is a success.
    path: Option<String>,
    /// The host that the request asks for, as an Ingress or a Gateway expects. With it, the client is `curl`.
    host_name: Option<String>,
    /// With `hostName`: more headers.
    #[serde(default)]
    headers: BTreeMap<String, Scalar>,
    /// With `hostName`: makes it HTTPS. Any certificate is accepted.
    #[serde(default)]
    tls: bool,
    /// What the HTTP response must be.
    body: Option<Compare>,
    /// `false` demands that the connection fails. What `to` names must still exist.
    #[serde(default = "yes")]
    works: bool,
}

/// The address of anything but pods. A headless Service has none, and stands for its pods.
fn own_address(object: &Observed) -> Option<&str> {
    match object.typed() {
        Typed::Service(service) => Some(service.spec().cluster_ip.or_empty()).filter(|address| *address != "None"),
        Typed::Node(node) => {
            let internal = node.status().addresses.or_empty().iter().find(|entry| entry.type_ == "InternalIP");
            Some(internal.map_or("", |entry| &entry.address))
        }
        Typed::Ingress(ingress) => {
            let entry = ingress.status().load_balancer.or_empty().ingress.or_empty().first();
            Some(entry.map_or("", |entry| entry.ip.as_deref().unwrap_or(entry.hostname.or_empty())))
        }
        _ if object.kind() == "Gateway" => Some(object.json()["status"]["addresses"][0]["value"].text()),
        _ => None,
    }
}

fn is_host_name(host: &str) -> bool {
    host.starts_with(|c: char| c.is_ascii_alphanumeric())
        && host.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
}

/// A client that is missing, takes other options or was killed has shown nothing about the network.
fn require_working_client(command: &[String], code: i32, text: &str) -> Judged<()> {
    require_tools("the container", command, code, text)?;
    let is_misused =
        ["usage:", "invalid option", "unrecognized option"].iter().any(|it| text.to_lowercase().contains(it));
    match command.first() {
        Some(client) if is_misused || code > NOT_FOUND => {
            Err(Finding::unknown(format!("the container's `{client}` could not try it: {}", shorten(text, 120))))
        }
        _ => Ok(()),
    }
}

/// Where a connection is made to.
struct Target<'a> {
    address: &'a str,
    port: String,
    tls: bool,
}

impl Connects {
    /// The Service that Kubernetes means the request for, if Traefik would send it elsewhere.
    fn detour<'a>(&'a self, scene: &Scene<'a>) -> Judged<Option<Target<'a>>> {
        let (Some(to), Some(host), Some(path)) = (&self.to, &self.host_name, &self.path) else { return Ok(None) };
        let objects = Subject::objects(scene, to)?.objects;
        let Some(ingress) = objects.into_iter().find_map(|it| it.as_kind::<Ingress>()) else { return Ok(None) };
        let namespace = Some(ingress.namespace());
        let request = Request::new("GET", host, path, &self.headers);
        let Some(departure) = traefik::departure(&scene.all::<Ingress>(namespace)?, &request) else { return Ok(None) };
        let services = scene.all::<Service>(namespace)?;
        let target = departure.meant.backends.first().and_then(|backend| {
            let service = services.into_iter().find(|service| Some(service.name()) == backend.service)?;
            let port = service_port(service, backend.port.as_ref()?)?.port.to_string();
            Some(Target { address: service.spec().cluster_ip.or_empty(), port, tls: false })
        });
        match target {
            Some(target) if target.address == "None" => Err(Finding::unknown(format!(
                "Traefik departs from Kubernetes for {request}, which {}",
                departure.meant
            ))),
            Some(target) => Ok(Some(target)),
            None => Err(Finding::missing(format!("{request} {}, which does not exist", departure.meant))),
        }
    }

    fn targets<'a>(&'a self, scene: &Scene<'a>) -> Judged<Vec<Target<'a>>> {
        let addresses = self.addresses(scene)?;
        let at = |address| Target { address, port: self.port.to_string(), tls: self.tls };
        Ok(self.detour(scene)?.map_or_else(|| addresses.into_iter().map(at).collect(), |target| vec![target]))
    }

    fn addresses<'a>(&'a self, scene: &Scene<'a>) -> Judged<Vec<&'a str>> {
        let Some(to) = &self.to else { return Ok(self.host.as_deref().into_iter().collect()) };
        let mut addresses: Vec<&str> =
            Subject::objects(scene, to)?.objects.into_iter().filter_map(own_address).collect();
        if addresses.is_empty() {
            for pod in Subject::pods(scene, to)?.objects {
                addresses.push(typed::<Pod>(pod)?.status().pod_ip.or_empty());
            }
        }
        addresses.retain(|address| !address.is_empty());
        if addresses.is_empty() { Err(Finding::missing(format!("{to} has no address"))) } else { Ok(addresses) }
    }

    fn command(&self, target: &Target) -> Vec<String> {
        let Target { address, ref port, tls } = *target;
        let host = if address.contains(':') { format!("[{address}]") } else { address.to_owned() };
        match &self.path {
            Some(path) if let Some(name) = &self.host_name => {
                let url = format!("http{}://{name}:{port}{path}", if tls { "s" } else { "" });
                let route = format!("::{host}:{port}");
                let request = ["curl", "-sSfgk", "-m", REQUEST_SECONDS, "--connect-to", &route, &url].map(String::from);
                let headers = self.headers.iter().flat_map(|(key, value)| ["-H".to_owned(), format!("{key}: {value}")]);
                request.into_iter().chain(headers).collect()
            }
            Some(path) => ["wget", "-q", "-T", TIMEOUT_SECONDS, "-O-", &format!("http://{host}:{port}{path}")]
                .map(String::from)
                .into(),
            // Debian's busybox has no `-z`, so the connection is handed to a program that ends at once.
            None => ["nc", "-w", TIMEOUT_SECONDS, address, port, "-e", "true"].map(String::from).into(),
        }
    }
}

impl Test for Connects {
    fn expected(&self, _: &str) -> String {
        let result = if self.works { "answers" } else { "does not answer" };
        let path = self.path.as_deref().unwrap_or_default();
        let target = self.to.as_ref().map(Selector::to_string).or_else(|| self.host.clone()).unwrap_or_default();
        let through = self.host_name.as_ref().map(|_| format!(" through {target}")).unwrap_or_default();
        let target = self.host_name.as_ref().unwrap_or(&target);
        let headers: String = self.headers.iter().map(|(key, value)| format!(" [{key}: {value}]")).collect();
        format!("{target}:{}{path}{headers} {result}{through}{}", self.port, clause("body", self.body.as_ref()))
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.body.iter().collect()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let targets = self.targets(scene)?;
        subject.each_pod(|pod| {
            let client = running(pod, &subject.main_container(pod)?)?;
            let attempt = |target: &Target| {
                let (code, text) =
                    scene.output_if(self.body.is_some(), Probe::Exec(client.clone(), self.command(target)))?;
                // After a success, the text is the server's.
                if code != 0 {
                    require_working_client(&self.command(target), code, text)?;
                }
                let passed = if self.works { code == 0 && suits(self.body.as_ref(), text.trim()) } else { code != 0 };
                let result = if code == 0 { "answered" } else { "did not answer" };
                Ok(Finding::of(passed, shorten(&format!("{}:{} {result} {text}", target.address, target.port), 160)))
            };
            Ok(Finding::all(targets.iter().map(attempt).map(crate::check::finding::settle)))
        })
    }

    fn selectors(&self) -> Vec<&Selector> {
        self.to.iter().collect()
    }

    fn validate(&self) -> Result<(), String> {
        if let Some(host) = self.host.iter().chain(&self.host_name).find(|host| !is_host_name(host)) {
            return Err(format!("`{host}` is not a host name"));
        }
        // curl reads a header that starts with @ from a file.
        if let Some(key) = self.headers.keys().find(|key| !is_host_name(&key.replace('_', "-"))) {
            return Err(format!("`{key}` is not the name of a header"));
        }
        match &self.path {
            _ if self.host_name.is_none() && (self.tls || !self.headers.is_empty()) => {
                Err("`tls` and `headers` need a `hostName`".to_owned())
            }
            None if self.host_name.is_some() => Err("`hostName` needs a `path`".to_owned()),
            _ if self.to.is_some() == self.host.is_some() => Err("give either `to` or `host`".to_owned()),
            Some(path) if !path.starts_with('/') => Err("`path` must start with `/`".to_owned()),
            None if self.body.is_some() => Err("`body` needs a `path`".to_owned()),
            _ => Ok(()),
        }
    }
}
