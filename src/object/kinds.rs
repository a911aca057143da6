//! The kinds of object and their names, with the one table of those that Kubernetes has built in.

use std::sync::LazyLock;

use super::fields::Fields;
use super::untyped::Object;
use crate::text::nearest;

/// Each API group and version with its namespaced kinds, then its cluster-scoped ones. A short name follows its kind
/// after `=`. The version is left out for kinds that not every cluster serves at the same one, or cannot watch.
const GROUPS: [(&str, &str, &str, &str); 24] = [
    (
        "",
        "v1",
        "Pod=po Service=svc ConfigMap=cm Secret ServiceAccount=sa Endpoints=ep Event=ev LimitRange=limits \
         PersistentVolumeClaim=pvc PodTemplate ReplicationController=rc ResourceQuota=quota",
        "Node=no Namespace=ns PersistentVolume=pv",
    ),
    ("", "", "Binding", "ComponentStatus=cs"),
    ("apps", "v1", "Deployment=deploy ReplicaSet=rs StatefulSet=sts DaemonSet=ds ControllerRevision", ""),
    ("batch", "v1", "Job CronJob=cj", ""),
    ("autoscaling", "v2", "HorizontalPodAutoscaler=hpa", ""),
    ("policy", "v1", "PodDisruptionBudget=pdb", ""),
    ("networking.k8s.io", "v1", "Ingress=ing NetworkPolicy=netpol", "IngressClass"),
    ("networking.k8s.io", "", "", "IPAddress=ip ServiceCIDR"),
    ("discovery.k8s.io", "v1", "EndpointSlice", ""),
    ("events.k8s.io", "v1", "Event=ev", ""),
    ("rbac.authorization.k8s.io", "v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
    ("storage.k8s.io", "v1", "CSIStorageCapacity", "StorageClass=sc CSIDriver CSINode VolumeAttachment"),
    ("storage.k8s.io", "", "", "VolumeAttributesClass=vac"),
    ("scheduling.k8s.io", "v1", "", "PriorityClass=pc"),
    ("node.k8s.io", "v1", "", "RuntimeClass"),
    ("coordination.k8s.io", "", "Lease LeaseCandidate", ""),
    ("certificates.k8s.io", "", "PodCertificateRequest", "CertificateSigningRequest=csr ClusterTrustBundle"),
    ("resource.k8s.io", "", "ResourceClaim ResourceClaimTemplate", "DeviceClass DeviceTaintRule ResourceSlice"),
    ("apiextensions.k8s.io", "v1", "", "CustomResourceDefinition=crd=crds"),
    ("apiregistration.k8s.io", "v1", "", "APIService"),
    (
        "admissionregistration.k8s.io",
        "",
        "",
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration MutatingAdmissionPolicy \
         MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
    ),
    ("flowcontrol.apiserver.k8s.io", "", "", "FlowSchema PriorityLevelConfiguration"),
    ("internal.apiserver.k8s.io", "", "", "StorageVersion"),
    ("storagemigration.k8s.io", "", "", "StorageVersionMigration"),
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Kind {
    pub group: String,
    /// It is empty where only the cluster can tell.
    pub version: String,
    /// The kind as a manifest writes it, such as `ConfigMap`.
    pub name: String,
    pub plural: String,
    pub short_names: Vec<String>,
    pub is_namespaced: bool,
}

impl Kind {
    /// The kind that a CustomResourceDefinition adds. A lab's definition may be incomplete on purpose, so it is untyped.
    pub fn defined_by(definition: &Object) -> Self {
        let spec = &definition["spec"];
        let names = &spec["names"];
        let short_names = names["shortNames"].items().iter().chain(names.get("singular"));
        Self {
            group: spec["group"].text().to_owned(),
            version: String::new(),
            name: names["kind"].text().to_owned(),
            plural: names["plural"].text().to_owned(),
            short_names: short_names.map(|name| name.text().to_owned()).collect(),
            is_namespaced: spec["scope"] == "Namespaced",
        }
    }

    pub fn api_version(&self) -> String {
        format!("{}/{}", self.group, self.version).trim_start_matches('/').to_owned()
    }

    /// The full names come first.
    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name, &self.plural].into_iter().chain(&self.short_names)
    }

    /// `written` is as kubectl takes it: `deploy`, `Deployment` or `deployments.apps`.
    pub fn answers_to(&self, written: &str) -> bool {
        let (name, group) = written.split_once('.').unwrap_or((written, &self.group));
        group == self.group && self.names().any(|known| known.eq_ignore_ascii_case(name))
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

pub static BUILT_IN: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let mut kinds = Vec::new();
    for (group, version, namespaced, cluster_scoped) in GROUPS {
        for (entries, is_namespaced) in [(namespaced, true), (cluster_scoped, false)] {
            kinds.extend(entries.split_whitespace().map(|entry| {
                let mut short_names: Vec<String> = entry.split('=').map(str::to_owned).collect();
                let name = short_names.remove(0);
                let plural = plural(&name.to_lowercase());
                Kind { group: group.to_owned(), version: version.to_owned(), name, plural, short_names, is_namespaced }
            }));
        }
    }
    kinds
});

pub fn built_in(written: &str) -> Option<&'static Kind> {
    BUILT_IN.iter().find(|kind| kind.answers_to(written))
}

/// The name, of a built-in kind or of one of `more`, that `written` most likely meant.
pub fn meant(written: &str, more: &[Kind]) -> Option<String> {
    let name = written.split('.').next().unwrap_or_default();
    // Short names come last, since `pdo` is as near to `po` and `pdb` as it is to `pod`.
    let names = BUILT_IN.iter().chain(more).flat_map(|kind| kind.names().map(|name| name.to_lowercase()).enumerate());
    let names: Vec<(usize, String)> = names.filter(|(_, known)| !known.is_empty()).collect();
    let ranked = || names.iter().map(|(rank, known)| (*rank, known.as_str()));
    // Among those, two swapped letters are likelier than one too many: `scv` is `svc`, and not `sc`.
    let slips = ranked()
        .map(|(rank, known)| (strsim::osa_distance(name, known), rank, known.len().abs_diff(name.len()), known));
    let one_slip_away = slips.filter(|(slips, ..)| *slips <= 1).min().map(|(.., known)| known);
    one_slip_away
        .or_else(|| nearest(name, ranked().filter(|(rank, _)| *rank < 2).map(|(_, known)| known)))
        .map(str::to_owned)
}

/// Whether `written` is one slip from the full name of a built-in kind.
pub fn is_slip(written: &str) -> bool {
    BUILT_IN
        .iter()
        .flat_map(|kind| kind.names().take(2))
        .any(|known| strsim::osa_distance(written, &known.to_lowercase()) <= 1)
}
