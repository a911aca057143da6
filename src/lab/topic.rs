//! The topics of the CKA curriculum, version 1.35, in podlab's words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! topics {
    ($($name:ident: $title:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Topic {
            $(#[doc = $title] $name,)*
        }

        impl Topic {
            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$name => $title,)*
                }
            }
        }
    };
}

topics! {
    SickNodes: "Sick clusters and nodes",
    SickComponents: "Sick cluster components",
    ResourceUsage: "Resource usage",
    ContainerOutput: "What containers print",
    SickNetworking: "Sick Services and networking",
    Rbac: "RBAC",
    PreparingMachines: "Preparing machines",
    Kubeadm: "Making a cluster with kubeadm",
    Lifecycle: "Upgrades, backups and maintenance",
    HighAvailability: "A highly available control plane",
    HelmAndKustomize: "Helm and Kustomize",
    ExtensionInterfaces: "CNI, CSI and CRI",
    Operators: "CRDs and operators",
    PodConnectivity: "Connectivity between pods",
    NetworkPolicies: "NetworkPolicies",
    Services: "Service types and endpoints",
    Gateway: "The Gateway API",
    Ingress: "Ingress",
    Coredns: "CoreDNS",
    Rollouts: "Rollouts and rollbacks",
    Configuration: "ConfigMaps and Secrets",
    Autoscaling: "Autoscaling",
    SelfHealing: "Workloads that heal themselves",
    Scheduling: "Admission and scheduling",
    StorageClasses: "Storage classes and provisioning",
    VolumeTypes: "Volume types, access modes and reclaim policies",
    Claims: "Volumes and claims",
}
