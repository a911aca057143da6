//! The two Kubernetes releases that a kubeadm cluster can have.

use crate::provider::Layout;
use crate::provider::builtin::assets::{CONTROL_PLANE, NODE};
use crate::provider::tools::{KUBECTL, Package};

pub struct Release {
    pub version: &'static str,
    pub packages: [Package<'static>; 3],
}

const ON_A_NODE: &[&str] = &["kubeadm", "kubelet", "kube-proxy"];

pub const CURRENT: Release = Release {
    version: crate::provider::KUBERNETES_VERSION,
    packages: [CONTROL_PLANE, Package { programs: ON_A_NODE, ..NODE }, KUBECTL.package],
};

pub const OLDER: Release = Release {
    version: "1.33.4",
    packages: [
        Package {
            build: "kubernetes-server-1.33.4-hc050d84_0",
            sha256: "a961963d4f91b4763933e3ca79fe67572a9a3a3826b1dfea4e159d0aca2f4cb9",
            ..CONTROL_PLANE
        },
        Package {
            build: "kubernetes-node-1.33.4-hc050d84_0",
            sha256: "9b18045f00f969cfd1691a7744bdd536e531c80b01178b73fadfc3fc181cb8aa",
            programs: ON_A_NODE,
        },
        Package {
            build: "kubernetes-client-1.33.4-hc050d84_0",
            sha256: "70e226ee1a834aa3d9d7010cdeebc5f51f52b0c370fb34e62a8ff1c8b4af32a1",
            ..KUBECTL.package
        },
    ],
};

impl Release {
    pub fn of(layout: Layout) -> Self {
        if layout.is_older { OLDER } else { CURRENT }
    }

    /// The version without its patch number, such as `1.34`.
    pub fn minor(&self) -> &'static str {
        self.version.rsplit_once('.').map_or(self.version, |(minor, _)| minor)
    }
}
