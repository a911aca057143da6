//! The connections that NetworkPolicies forbid. Only a connection that something needs makes that a problem.

use super::evidence::some_of;
use super::{Cause, Evidence, Explanation, routes, service};
use crate::check::{Direction, Instance, Policies};
use crate::object::{KubeObject, NetworkPolicy, OrEmpty, Parts, Pod, Service, ServicePort};
use crate::pod;

const ISOLATION: &str = "Once a policy selects a pod, only what some rule allows gets through, and the rest times out. \
    That holds where the cluster's network enforces policies.";
const DNS_PORT: u16 = 53;

/// `None` when there is nothing to judge, or not enough to judge by.
pub fn read(evidence: &Evidence) -> Option<Policies<'_>> {
    let is_judged = evidence.here::<NetworkPolicy>().next().is_some() && evidence.has_read("Namespace");
    is_judged.then(|| Policies { policies: evidence.all().collect(), namespaces: evidence.all().collect() })
}

fn blocked(object: &dyn KubeObject, summary: String, why: &str) -> Explanation {
    Explanation::new(object, Cause::NetworkPolicy, summary).fact(why).means(ISOLATION).see("describe networkpolicy")
}

/// Why `from` may reach none of the Service's ports in `to`.
fn obstacle(policies: &Policies, ways: &[Direction], from: &Pod, service: &Service, to: &Pod) -> Option<String> {
    let of_port = |port: &ServicePort| {
        let number = service::target(port, to)?;
        let protocol = port.protocol.or_empty();
        let why = ways.iter().find_map(|way| policies.refusal(*way, from, to, (number, protocol)))?;
        Some(format!("From {} to {} on {protocol} {number}: {why}.", from.name(), to.name()))
    };
    service.spec().ports.or_empty().iter().map(of_port).collect::<Option<Vec<_>>>()?.into_iter().next()
}

pub fn to_service(evidence: &Evidence, policies: &Policies, service: &Service) -> Option<Explanation> {
    let own = service::pods(evidence, service);
    let to = service::sample(evidence, service)?;
    let clients =
        evidence.all::<Pod>().filter(|pod| Policies::applies_to(pod) && own.iter().all(|it| it.uid() != pod.uid()));
    let judged: Vec<_> =
        clients.map(|from| (from, obstacle(policies, &[Direction::Ingress], from, service, to))).collect();
    let is_here = |pod: &Pod| pod.namespace() == evidence.namespace;
    let (near, far): (Vec<_>, Vec<_>) = judged.iter().partition(|(pod, _)| is_here(pod));
    let is_shut = |clients: &[&(&Pod, Option<String>)]| clients.iter().all(|(_, why)| why.is_some());
    let why = near.iter().chain(&far).find_map(|(_, why)| why.as_ref())?;
    let route = ["Ingress", "HTTPRoute"]
        .iter()
        .flat_map(|kind| evidence.of_kind(kind, &evidence.namespace))
        .find(|it| routes::leads_to(*it, service));
    let kept_out = near.iter().filter(|(_, why)| why.is_some()).map(|(pod, _)| pod.name());
    Some(match route {
        _ if is_shut(&near) && is_shut(&far) => {
            blocked(service, "A NetworkPolicy lets no pod reach it".to_owned(), why)
        }
        Some(route) if !far.is_empty() && is_shut(&far) => {
            let summary =
                format!("A NetworkPolicy keeps other namespaces out, and so the controller of {}", route.reference());
            blocked(service, summary, far[0].1.as_ref()?)
        }
        _ => {
            let who = Some(some_of(kept_out, ", ")).filter(|names| !names.is_empty());
            let summary =
                format!("A NetworkPolicy keeps {} from it", who.as_deref().unwrap_or("pods of other namespaces"));
            blocked(service, summary, why).problem_if(false)
        }
    })
}

/// Whether its command, its variables or its log have the name as a word.
fn mentions(evidence: &Evidence, pod: &Pod, name: &str) -> bool {
    pod::containers(pod).iter().any(|container| {
        let words = container.spec.command.or_empty().iter().chain(container.spec.args.or_empty());
        let values = container.spec.env.or_empty().iter().filter_map(|variable| variable.value.as_ref());
        let log = evidence.logs.get(&Instance::of(pod, container));
        let mut texts = words.chain(values).chain(log);
        texts.any(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(|word| word == name))
    })
}

/// With `is_named`, it also tells of the Services that nothing shows the pod to need.
pub fn from_pod(evidence: &Evidence, policies: &Policies, pod: &Pod, is_named: bool) -> Vec<Explanation> {
    let mut found = Vec::new();
    let mut needs_names = false;
    for service in evidence.here::<Service>().filter(|_| Policies::applies_to(pod)) {
        let is_needed = mentions(evidence, pod, service.name());
        needs_names |= is_needed;
        let to = (is_needed || is_named).then(|| service::sample(evidence, service)).flatten();
        let ways = [Direction::Egress, Direction::Ingress];
        let Some(why) =
            to.filter(|to| to.uid() != pod.uid()).and_then(|to| obstacle(policies, &ways, pod, service, to))
        else {
            continue;
        };
        let kept = blocked(pod, format!("A NetworkPolicy keeps it from {}", service.reference()), &why);
        found.push(
            kept.facts(is_needed.then_some("Its command, its variables or its log name that Service."))
                .problem_if(is_needed),
        );
    }
    let server = evidence.all::<Pod>().find(|it| it.label("k8s-app") == Some("kube-dns") && Policies::applies_to(it));
    if let Some(why) = server.and_then(|server| policies.refusal(Direction::Egress, pod, server, (DNS_PORT, "UDP"))) {
        let summary = "A NetworkPolicy keeps it from the cluster's DNS, so it can look no name up".to_owned();
        found.push(
            blocked(pod, summary, &format!("To UDP {DNS_PORT}: {why}.")).problem_if(needs_names || !pod::is_ready(pod)),
        );
    }
    found
}
