//! Which fields hold lists, as far as a lab file shows.

use super::path::FieldPath;
use crate::object::Object;

/// The names that are lists in the common API groups, and text in none of them.
const LIST_FIELDS: &str = "\
    accessModes active add addresses admissionReviewVersions allocatedResourcesStatus allowedTopologies apiGroups \
    apiVersions args auditAnnotations backendRefs categories cidrs claims clusterIPs clusterRoleSelectors command \
    conditions containerStatuses containers currentMetrics drivers drop egress enum env envFrom \
    ephemeralContainerStatuses ephemeralContainers except excludeResourceRules expressionWarnings externalIPs failed \
    finalizers forNodes forZones from groups hostAliases hostIPs hostnames hosts httpHeaders imagePullSecrets images \
    ingress initContainerStatuses initContainers ipFamilies items limits listeners loadBalancerSourceRanges \
    matchConditions matchExpressions matchFields matchLabelExpressions matchLabelKeys metrics mismatchLabelKeys \
    monitors mountOptions names nameservers namespaces nodeSelectorTerms nonResourceURLs notReadyAddresses \
    onPodConditions operations options ownerReferences parentRefs paths podCIDRs podIPs policies policyTypes portals \
    ports preferredDuringSchedulingIgnoredDuringExecution readinessGates requestMappings required \
    requiredDuringSchedulingIgnoredDuringExecution resizePolicy resourceClaimStatuses resourceClaims resourceNames \
    resourceRules resources restartPolicyRules rules runtimeHandlers schedulingGates scopes searches secrets \
    shortNames sources storedVersions subjects subsets succeeded supplementalGroups sysctls taints targetWWNs tls to \
    tokenRequests tolerations topologyKeys topologySpreadConstraints usages validationActions validations values \
    variables verbs versions volumeClaimTemplates volumeDevices volumeLifecycleModes volumeMounts volumes \
    volumesAttached volumesInUse webhooks wwids";

/// Mappings whose keys the user chooses, and whose values are text.
const TEXT_MAPS: [&str; 7] =
    ["annotations", "binaryData", "data", "labels", "matchLabels", "nodeSelector", "parameters"];

/// `examples` tell the fields of custom kinds.
pub fn leads_to_a_list(path: &FieldPath, examples: &[&Object]) -> bool {
    let is_known = match path.keys().as_slice() {
        [.., Some(parent), _] if TEXT_MAPS.contains(parent) => false,
        [.., Some(last)] => LIST_FIELDS.split(' ').any(|name| name == *last),
        _ => false,
    };
    is_known || examples.iter().flat_map(|example| path.find(example)).any(|value| value.is_array())
}
