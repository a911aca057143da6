//! A Service that leads nowhere: to no pod, to none that is Ready, or to a port on which nothing listens.

use std::collections::BTreeSet;

use super::evidence::{USUAL_START, WORKLOADS, some_of};
use super::{Cause, Evidence, Explanation};
use crate::object::{
    ContainerPort, EndpointSlice, IntOrString, KubeObject, Labels, OrEmpty, Parts, Pod, Service, ServicePort, port_text,
};
use crate::pod;
use crate::text::{counted, joined, nearest};

fn terms(labels: &Option<Labels>) -> Vec<String> {
    labels.or_empty().iter().map(|(key, value)| format!("{key}={value}")).collect()
}

fn picks(service: &Service, labels: &Option<Labels>) -> bool {
    let selector = service.spec().selector.or_empty();
    service.spec().type_.or_empty() != "ExternalName"
        && !selector.is_empty()
        && selector.iter().all(|(key, value)| labels.or_empty().get(key) == Some(value))
}

pub fn pods<'a>(evidence: &'a Evidence, service: &Service) -> Vec<&'a Pod> {
    evidence.here::<Pod>().filter(|pod| !pod::is_finished(pod) && picks(service, &pod.metadata.labels)).collect()
}

/// The workloads whose pods the Service would pick.
pub fn workloads<'a>(evidence: &'a Evidence, service: &Service) -> Vec<&'a dyn KubeObject> {
    let all = WORKLOADS
        .iter()
        .filter(|kind| **kind != "ReplicaSet")
        .flat_map(|kind| evidence.of_kind(kind, &evidence.namespace));
    all.filter(|it| it.template().and_then(|it| it.metadata.as_ref()).is_some_and(|it| picks(service, &it.labels)))
        .collect()
}

/// The number that one of the Service's ports leads to in this pod.
pub fn target(port: &ServicePort, pod: &Pod) -> Option<u16> {
    let number = match port.target_port.as_ref()? {
        IntOrString::String(name) => pod::ports(pod).find(|it| it.name.as_ref() == Some(name))?.container_port,
        IntOrString::Int(number) => *number,
    };
    u16::try_from(number).ok()
}

/// The one Ready pod that is examined in place of all the Service's pods.
pub fn sample<'a>(evidence: &'a Evidence, service: &Service) -> Option<&'a Pod> {
    pods(evidence, service).into_iter().find(|pod| pod::is_ready(pod) && !pod.is_terminating())
}

/// Whether it leads to a port that the pod leaves out of those which it declares.
pub fn is_doubtful(service: &Service, pod: &Pod) -> bool {
    service.spec().ports.or_empty().iter().any(|port| is_undeclared(port, pod))
}

fn is_undeclared(port: &ServicePort, pod: &Pod) -> bool {
    pod::ports(pod).next().is_some()
        && target(port, pod).is_some_and(|target| pod::ports(pod).all(|it| it.container_port != i32::from(target)))
}

pub fn explain(evidence: &Evidence, service: &Service) -> Vec<Explanation> {
    let pods = pods(evidence, service);
    let spec = service.spec();
    let mut found = match sample(evidence, service) {
        _ if spec.type_.or_empty() == "ExternalName" => Vec::new(),
        _ if terms(&spec.selector).is_empty() => Vec::from_iter(no_selector(evidence, service)),
        Some(pod) => spec.ports.or_empty().iter().filter_map(|port| wrong_port(evidence, service, port, pod)).collect(),
        None if pods.is_empty() => vec![no_pods(evidence, service)],
        None if pods.iter().all(|pod| pod.is_terminating()) => {
            let summary =
                if pods.len() == 1 { "Its only pod is being deleted" } else { "All its pods are being deleted" };
            let states = pods.iter().map(|pod| format!("{}: Terminating", pod.name()));
            let found = Explanation::new(service, Cause::NoEndpoints, summary).fact(some_of(states, "; "));
            vec![found.means("A pod that is being deleted leaves its Service, even while it is still Ready.")]
        }
        None if spec.publish_not_ready_addresses == Some(true) => Vec::new(),
        None => {
            let summary = format!("It selects {}, and none is Ready", counted(pods.len(), "pod"));
            let state = |pod: &Pod| if pod.is_terminating() { "Terminating".to_owned() } else { pod::describe(pod) };
            let states = pods.iter().map(|pod| format!("{}: {}", pod.name(), state(pod)));
            let found = Explanation::new(service, Cause::NoEndpoints, summary).fact(some_of(states, "; "));
            vec![found.means("A Service sends connections only to Ready pods, and refuses them when it has none.")]
        }
    };
    let has_address = !service.status().load_balancer.or_empty().ingress.or_empty().is_empty();
    if spec.type_.or_empty() == "LoadBalancer" && !has_address {
        let waiting = Explanation::new(service, Cause::NoAddress, "No load balancer has given it an address")
            .fact(format!("It has waited for {}.", evidence.age_in_words(service)))
            .means(
                "Kubernetes has no load balancer of its own. Without one, use its node port or `kubectl port-forward`.",
            );
        found.push(waiting.problem_if(evidence.age(service) > USUAL_START));
    }
    found.into_iter().map(Explanation::see_description).collect()
}

fn no_selector(evidence: &Evidence, service: &Service) -> Option<Explanation> {
    let mut slices = evidence.here::<EndpointSlice>();
    let is_filled = |slice: &EndpointSlice| {
        slice.label("kubernetes.io/service-name") == Some(service.name()) && !slice.endpoints.is_empty()
    };
    (evidence.has_read("EndpointSlice") && !slices.any(is_filled)).then(|| {
        Explanation::new(service, Cause::NoEndpoints, "It has no selector, and nobody has given it endpoints")
            .fact("No EndpointSlice with an address has its name in the label kubernetes.io/service-name.")
            .means("Only a Service with a selector finds pods by itself.")
    })
}

fn no_pods(evidence: &Evidence, service: &Service) -> Explanation {
    let wanted = terms(&service.spec().selector);
    let found = Explanation::new(service, Cause::NoEndpoints, format!("{} selects no pod", wanted.join(",")))
        .see("get pods --show-labels");
    let workloads = workloads(evidence, service);
    if !workloads.is_empty() {
        let names = some_of(workloads.iter().map(|workload| workload.reference()), ", ");
        return found.fact(format!("It would select the pods of {names}, and none runs."));
    }
    let live = || evidence.here::<Pod>().filter(|pod| !pod::is_finished(pod));
    let there: BTreeSet<String> = live().flat_map(|pod| terms(&pod.metadata.labels)).collect();
    let lack = |term: &String| match nearest(term, there.iter().map(String::as_str)) {
        Some(near) => format!("No pod here has {term}. The nearest label is {near}."),
        None => format!("No pod here has {term}."),
    };
    let lacks: Vec<String> = wanted.iter().filter(|term| !there.contains(*term)).map(lack).collect();
    let afar = evidence.all::<Pod>().find(|pod| !pod::is_finished(pod) && picks(service, &pod.metadata.labels));
    found
        .facts(lacks.is_empty().then_some("Each of those labels is on some pod, and no pod has them all."))
        .facts(lacks)
        .facts(afar.map(|pod| format!("{} has the labels, but is in the namespace {}.", pod.name(), pod.namespace())))
        .means("A Service selects the pods of its own namespace that have every label of its selector.")
}

fn wrong_port(evidence: &Evidence, service: &Service, port: &ServicePort, pod: &Pod) -> Option<Explanation> {
    let describe = |declared: &ContainerPort| match declared.name.as_deref() {
        Some(name) => format!("{} ({name})", declared.container_port),
        None => declared.container_port.to_string(),
    };
    let declared = Some(joined(pod::ports(pod).map(describe), ", ")).filter(|list| !list.is_empty());
    let declared = format!("{} declares {}.", pod.name(), declared.as_deref().unwrap_or("no port"));
    let wrong =
        |how: String| Explanation::new(service, Cause::WrongPort, format!("Its port {} leads to {how}", port.port));
    let Some(target) = target(port, pod) else {
        let found = wrong(format!(
            "a port called {}, which its pods lack",
            port.target_port.as_ref().map(port_text).unwrap_or_default()
        ))
        .fact(declared);
        return Some(found.means("A targetPort that is a name must be the name of one of the containers' ports."));
    };
    let Some(sockets) = evidence.listening.get(pod.uid()).filter(|_| port.protocol.or_empty() == "TCP") else {
        return is_undeclared(port, pod).then(|| {
            wrong(format!("port {target}, which its pods do not declare"))
                .fact(declared)
                .means("That works if the program listens there all the same, which podlab could not see.")
        });
    };
    let at_target = || sockets.iter().filter(|socket| socket.port == target);
    let found = match at_target().next() {
        Some(_) if at_target().any(|socket| !socket.is_loopback) => return None,
        Some(_) => wrong(format!("port {target}, which is open only to the pod itself"))
            .fact(format!("{} listens on {target} at its loopback address.", pod.name()))
            .means("Connections from a Service arrive at the pod's own address. Have the program listen on 0.0.0.0."),
        None => {
            let open: BTreeSet<u16> = sockets.iter().map(|socket| socket.port).collect();
            let open = if open.is_empty() { "no TCP port".to_owned() } else { some_of(open, ", ") };
            wrong(format!("port {target}, on which nothing listens"))
                .fact(format!("{} listens on {open}.", pod.name()))
                .means(
                    "targetPort must be the port that the program listens on. Left out, it is the Service's own port.",
                )
        }
    };
    Some(found.see(format!("exec {} -- netstat -ltn", pod.name())))
}
