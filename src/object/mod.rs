//! Kubernetes objects: in k8s-openapi's types where podlab knows the kind, and as JSON where a lab names it.

mod fields;
pub mod kinds;
pub mod needs;
mod ports;
mod typed;
mod untyped;
pub mod yaml;

pub use k8s_openapi::api::admissionregistration::v1::{ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding};
pub use k8s_openapi::api::apps::v1::*;
pub use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
pub use k8s_openapi::api::batch::v1::*;
pub use k8s_openapi::api::core::v1::*;
pub use k8s_openapi::api::discovery::v1::EndpointSlice;
pub use k8s_openapi::api::networking::v1::*;
pub use k8s_openapi::api::rbac::v1::*;
pub use k8s_openapi::api::scheduling::v1::PriorityClass;
pub use k8s_openapi::api::storage::v1::StorageClass;
pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
pub use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
pub use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;

pub use self::fields::{Fields, Labels, OrEmpty, Parts, timestamp};
pub use self::ports::{backend_of, port_text, service_port};
#[cfg(test)]
pub use self::typed::parsed;
pub use self::typed::{Condition, FromJson, Known, KubeObject, Observed, Typed};
pub use self::untyped::Object;
