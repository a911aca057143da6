//! Reading fields where an absent one means empty, as it does throughout the Kubernetes API.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use k8s_openapi::api::{apps::v1::*, autoscaling::v2::*, batch::v1::*, core::v1::*, networking::v1::*};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, Time};
use serde_json::Value;

pub type Labels = BTreeMap<String, String>;

/// For the fields of an untyped object.
pub trait Fields {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn number(&self) -> i64;
    fn time(&self) -> Option<Timestamp>;
}

impl Fields for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn number(&self) -> i64 {
        self.as_i64().unwrap_or_default()
    }

    fn time(&self) -> Option<Timestamp> {
        self.text().parse().ok()
    }
}

/// For the optional fields of k8s-openapi's types.
pub trait OrEmpty {
    type Plain: ?Sized;

    fn or_empty(&self) -> &Self::Plain;
}

impl OrEmpty for Option<String> {
    type Plain = str;

    fn or_empty(&self) -> &str {
        self.as_deref().unwrap_or_default()
    }
}

impl<T> OrEmpty for Option<Vec<T>> {
    type Plain = [T];

    fn or_empty(&self) -> &[T] {
        self.as_deref().unwrap_or_default()
    }
}

impl<V: 'static> OrEmpty for Option<BTreeMap<String, V>> {
    type Plain = BTreeMap<String, V>;

    fn or_empty(&self) -> &Self::Plain {
        self.as_ref().unwrap_or(const { &BTreeMap::new() })
    }
}

macro_rules! empty_by_default {
    ($($part:ty),*) => {$(
        impl OrEmpty for Option<$part> {
            type Plain = $part;

            fn or_empty(&self) -> &$part {
                static EMPTY: LazyLock<$part> = LazyLock::new(Default::default);
                self.as_ref().unwrap_or_else(|| &EMPTY)
            }
        }
    )*};
}

empty_by_default! {
    Affinity, Capabilities, HTTPIngressRuleValue, IngressLoadBalancerStatus, LabelSelector, LimitRangeSpec,
    LoadBalancerStatus, NetworkPolicySpec, NodeAffinity, NodeSelector, NodeSystemInfo, PodSecurityContext, Probe,
    ResourceRequirements, SecurityContext, VolumeResourceRequirements
}

/// The two halves of a typed object.
pub trait Parts {
    type Spec;
    type Status;

    fn spec(&self) -> &Self::Spec;
    fn status(&self) -> &Self::Status;
}

macro_rules! parts {
    ($($kind:ty: $spec:ty, $status:ty;)*) => {$(
        empty_by_default!($spec, $status);

        impl Parts for $kind {
            type Spec = $spec;
            type Status = $status;

            fn spec(&self) -> &$spec {
                self.spec.or_empty()
            }

            fn status(&self) -> &$status {
                self.status.or_empty()
            }
        }
    )*};
}

parts! {
    CronJob: CronJobSpec, CronJobStatus;
    DaemonSet: DaemonSetSpec, DaemonSetStatus;
    Deployment: DeploymentSpec, DeploymentStatus;
    HorizontalPodAutoscaler: HorizontalPodAutoscalerSpec, HorizontalPodAutoscalerStatus;
    Ingress: IngressSpec, IngressStatus;
    Job: JobSpec, JobStatus;
    Namespace: NamespaceSpec, NamespaceStatus;
    Node: NodeSpec, NodeStatus;
    PersistentVolume: PersistentVolumeSpec, PersistentVolumeStatus;
    PersistentVolumeClaim: PersistentVolumeClaimSpec, PersistentVolumeClaimStatus;
    Pod: PodSpec, PodStatus;
    ReplicaSet: ReplicaSetSpec, ReplicaSetStatus;
    ResourceQuota: ResourceQuotaSpec, ResourceQuotaStatus;
    Service: ServiceSpec, ServiceStatus;
    StatefulSet: StatefulSetSpec, StatefulSetStatus;
}

pub fn timestamp(time: &Option<Time>) -> Option<Timestamp> {
    time.as_ref().map(|time| time.0)
}
