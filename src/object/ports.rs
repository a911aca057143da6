//! Ports, which the API gives by number or by name.

use k8s_openapi::api::core::v1::{Service, ServicePort};
use k8s_openapi::api::networking::v1::IngressBackend;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::fields::{OrEmpty, Parts};

pub fn port_text(port: &IntOrString) -> String {
    match port {
        IntOrString::Int(number) => number.to_string(),
        IntOrString::String(name) => name.clone(),
    }
}

pub fn service_port<'a>(service: &'a Service, wanted: &IntOrString) -> Option<&'a ServicePort> {
    service.spec().ports.or_empty().iter().find(|port| match wanted {
        IntOrString::Int(number) => port.port == *number,
        IntOrString::String(name) => port.name.as_ref() == Some(name),
    })
}

/// The name and the port of the Service that an Ingress sends requests to.
pub fn backend_of(backend: &IngressBackend) -> Option<(&str, Option<IntOrString>)> {
    let service = backend.service.as_ref()?;
    let port = service.port.as_ref();
    let port = port.and_then(|port| port.name.clone().map(IntOrString::String).or(port.number.map(IntOrString::Int)));
    Some((&service.name, port))
}
