//! The curriculum's domains, and the labs that count as its tasks.

use serde::{Deserialize, Serialize};

use crate::catalog::Listed;
use crate::lab::{Need, Topic};

const TRACK: &str = "cka";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    Troubleshooting,
    Architecture,
    Networking,
    Workloads,
    Storage,
}

impl Domain {
    pub const ALL: [Self; 5] =
        [Self::Troubleshooting, Self::Architecture, Self::Networking, Self::Workloads, Self::Storage];

    /// The domain's share of the exam, in percent.
    pub fn weight(self) -> u32 {
        match self {
            Self::Troubleshooting => 30,
            Self::Architecture => 25,
            Self::Networking => 20,
            Self::Workloads => 15,
            Self::Storage => 10,
        }
    }

    pub fn topics(self) -> &'static [Topic] {
        use Topic::*;
        match self {
            Self::Troubleshooting => &[SickNodes, SickComponents, ResourceUsage, ContainerOutput, SickNetworking],
            Self::Architecture => &[
                Rbac,
                PreparingMachines,
                Kubeadm,
                Lifecycle,
                HighAvailability,
                HelmAndKustomize,
                ExtensionInterfaces,
                Operators,
            ],
            Self::Networking => &[PodConnectivity, NetworkPolicies, Services, Gateway, Ingress, Coredns],
            Self::Workloads => &[Rollouts, Configuration, Autoscaling, SelfHealing, Scheduling],
            Self::Storage => &[StorageClasses, VolumeTypes, Claims],
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Troubleshooting => "Troubleshooting",
            Self::Architecture => "Cluster architecture",
            Self::Networking => "Services and networking",
            Self::Workloads => "Workloads and scheduling",
            Self::Storage => "Storage",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Task<'a> {
    pub lab: &'a Listed,
    pub domain: Domain,
}

impl Task<'_> {
    pub fn id(&self) -> &str {
        self.lab.id()
    }

    pub fn needs(&self) -> &[Need] {
        &self.lab.file.header.needs
    }

    pub fn topics(&self) -> &[Topic] {
        &self.lab.file.header.topics
    }

    pub fn uses_second_node(&self) -> bool {
        self.needs().contains(&Need::TwoNodes)
    }

    pub fn has_own_cluster(&self) -> bool {
        self.lab.file.header.has_own_cluster()
    }

    pub fn target_seconds(&self) -> u32 {
        self.lab.file.header.minutes.saturating_mul(60)
    }
}

/// The labs of the CKA track whose domain is one of the curriculum's.
pub fn tasks(course: &[Listed]) -> Vec<Task<'_>> {
    let of_track = course.iter().filter(|lab| lab.entry.track == TRACK && !lab.file.header.unverified);
    of_track.filter_map(|lab| Some(Task { lab, domain: domain_of(lab)? })).collect()
}

fn domain_of(lab: &Listed) -> Option<Domain> {
    clap::ValueEnum::from_str(&lab.file.header.domain, true).ok()
}

/// Whether the lab is in the CKA track, and yet no drill or exam can draw it.
pub fn is_stray(lab: &Listed) -> bool {
    lab.entry.track == TRACK && domain_of(lab).is_none()
}
