//! The kinds that Kubernetes has built in, for work that has no cluster to ask.

use crate::text::nearest;

/// Each API group with its namespaced kinds, then its cluster-scoped ones. A short name follows its kind after `=`.
const GROUPS: [(&str, &str, &str); 21] = [
    (
        "",
        "Pod=po Service=svc ConfigMap=cm Secret ServiceAccount=sa Endpoints=ep Event=ev LimitRange=limits \
         PersistentVolumeClaim=pvc PodTemplate ReplicationController=rc ResourceQuota=quota Binding",
        "Node=no Namespace=ns PersistentVolume=pv ComponentStatus=cs",
    ),
    ("apps", "Deployment=deploy ReplicaSet=rs StatefulSet=sts DaemonSet=ds ControllerRevision", ""),
    ("batch", "Job CronJob=cj", ""),
    ("autoscaling", "HorizontalPodAutoscaler=hpa", ""),
    ("policy", "PodDisruptionBudget=pdb", ""),
    ("networking.k8s.io", "Ingress=ing NetworkPolicy=netpol", "IngressClass IPAddress=ip ServiceCIDR"),
    ("discovery.k8s.io", "EndpointSlice", ""),
    ("events.k8s.io", "Event=ev", ""),
    ("rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
    (
        "storage.k8s.io",
        "CSIStorageCapacity",
        "StorageClass=sc CSIDriver CSINode VolumeAttachment VolumeAttributesClass=vac",
    ),
    ("scheduling.k8s.io", "", "PriorityClass=pc"),
    ("node.k8s.io", "", "RuntimeClass"),
    ("coordination.k8s.io", "Lease LeaseCandidate", ""),
    ("certificates.k8s.io", "PodCertificateRequest", "CertificateSigningRequest=csr ClusterTrustBundle"),
    ("resource.k8s.io", "ResourceClaim ResourceClaimTemplate", "DeviceClass DeviceTaintRule ResourceSlice"),
    ("apiextensions.k8s.io", "", "CustomResourceDefinition=crd=crds"),
    ("apiregistration.k8s.io", "", "APIService"),
    (
        "admissionregistration.k8s.io",
        "",
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration MutatingAdmissionPolicy \
         MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
    ),
    ("flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"),
    ("internal.apiserver.k8s.io", "", "StorageVersion"),
    ("storagemigration.k8s.io", "", "StorageVersionMigration"),
];

/// A kind, and the names by which a check may call it.
#[derive(Debug, Clone)]
pub struct Kind {
    pub group: String,
    /// In lower case. The kind's own name is the first.
    pub names: Vec<String>,
    pub is_namespaced: bool,
}

impl Kind {
    /// `written` is in lower case, and may have the group after a dot.
    pub fn answers_to(&self, written: &str) -> bool {
        let (name, group) = written.split_once('.').unwrap_or((written, &self.group));
        group == self.group && self.names.iter().any(|known| known == name)
    }
}

pub fn plural(name: &str) -> String {
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name == "endpoints" => name.to_owned(),
        _ if name.ends_with(['s', 'x']) || name.ends_with("ch") || name.ends_with("sh") => format!("{name}es"),
        _ => format!("{name}s"),
    }
}

static BUILT_IN: std::sync::LazyLock<Vec<Kind>> = std::sync::LazyLock::new(|| {
    let mut kinds = Vec::new();
    for (group, namespaced, cluster_scoped) in GROUPS {
        for (entries, is_namespaced) in [(namespaced, true), (cluster_scoped, false)] {
            for entry in entries.to_lowercase().split_whitespace() {
                let mut names: Vec<String> = entry.split('=').map(str::to_owned).collect();
                names.insert(1, plural(&names[0]));
                kinds.push(Kind { group: group.to_owned(), names, is_namespaced });
            }
        }
    }
    kinds
});

pub fn built_in(written: &str) -> Option<&'static Kind> {
    BUILT_IN.iter().find(|kind| kind.answers_to(written))
}

/// The name, of a built-in kind or of one of `more`, that `written` most likely meant.
pub fn meant<'a>(written: &str, more: &'a [Kind]) -> Option<&'a str> {
    let name = written.split('.').next().unwrap_or_default();
    // Short names come last, since `pdo` is as near to `po` and `pdb` as it is to `pod`.
    let ranked = || BUILT_IN.iter().chain(more).flat_map(|kind| kind.names.iter().map(String::as_str).enumerate());
    // Among those, two swapped letters are likelier than one too many: `scv` is `svc`, and not `sc`.
    let slips = ranked()
        .map(|(rank, known)| (strsim::osa_distance(name, known), rank, known.len().abs_diff(name.len()), known));
    let one_slip_away = slips.filter(|(slips, ..)| *slips <= 1).min().map(|(.., known)| known);
    one_slip_away.or_else(|| nearest(name, ranked().filter(|(rank, _)| *rank < 2).map(|(_, known)| known)))
}

/// Whether `written` is one slip from the full name of a built-in kind.
pub fn is_slip(written: &str) -> bool {
    BUILT_IN.iter().flat_map(|kind| kind.names.iter().take(2)).any(|known| strsim::osa_distance(written, known) <= 1)
}
