resources:
  - kind: Pod
    also: [pods, po]
    means: "Pods: containers that are scheduled and run together."
  - kind: Deployment
    also: [deployments, deploy]
    means: "Deployments: each keeps a number of like pods running, and replaces them when its template changes."
  - kind: ReplicaSet
    also: [replicasets, rs]
    means: "ReplicaSets: a Deployment has one for each revision, and it is what creates the pods."
  - kind: StatefulSet
    also: [statefulsets, sts]
    means: "StatefulSets: pods with stable names and storage."
  - kind: DaemonSet
    also: [daemonsets, ds]
    means: "DaemonSets: one pod on each node that suits them."
  - kind: Job
    also: [jobs]
    means: "Jobs: pods that run until they succeed."
  - kind: CronJob
    also: [cronjobs, cj]
    means: "CronJobs: Jobs on a schedule."
  - kind: Node
    also: [nodes, "no"]
    means: "Nodes: the machines that run pods. All namespaces share them."
  - kind: Namespace
    also: [namespaces, ns]
    means: "Namespaces: scopes for names, quotas and defaults."
  - kind: Event
    also: [events, ev]
    means: "Events: the cluster's reports, which expire after an hour."
  - kind: Service
    also: [services, svc]
    means: "Services: one address in front of the Ready pods that match a selector."
  - kind: EndpointSlice
    also: [endpointslices]
    means: "EndpointSlices: the addresses behind a Service, and whether each is ready."
  - kind: Endpoints
    also: [ep]
    means: "Endpoints: the deprecated forerunner of EndpointSlices."
  - kind: Ingress
    also: [ingresses, ing]
    means: "Ingresses: HTTP routes from outside to Services."
  - kind: IngressClass
    also: [ingressclasses]
    means: "IngressClasses: each names the controller that serves the Ingresses of that class."
  - kind: GatewayClass
    also: [gatewayclasses, gc]
    means: "GatewayClasses: each names the controller that serves the Gateways of that class."
  - kind: Gateway
    also: [gateways, gtw]
    means: "Gateways: the ports and host names at which traffic enters. The Gateway API is an add-on."
  - kind: HTTPRoute
    also: [httproutes]
    means: "HTTPRoutes: rules that send a Gateway's requests to Services. The Gateway API is an add-on."
  - kind: NetworkPolicy
    also: [networkpolicies, netpol]
    means: "NetworkPolicies: which connections pods may make and take."
  - kind: ConfigMap
    also: [configmaps, cm]
    means: "ConfigMaps: settings that pods read as variables or files."
  - kind: Secret
    also: [secrets]
    means: "Secrets: like ConfigMaps, for confidential values."
  - kind: LimitRange
    also: [limitranges, limits]
    means: "LimitRanges: a namespace's defaults and bounds for each new container."
  - kind: ResourceQuota
    also: [resourcequotas, quota]
    means: "ResourceQuotas: caps on a namespace's totals."
  - kind: PriorityClass
    also: [priorityclasses, pc]
    means: "PriorityClasses: named priorities, for the whole cluster."
  - kind: PodDisruptionBudget
    also: [poddisruptionbudgets, pdb]
    means: "PodDisruptionBudgets: how many pods a drain may take at once."
  - kind: HorizontalPodAutoscaler
    also: [horizontalpodautoscalers, hpa]
    means: "HorizontalPodAutoscalers: they set a replica count from measured load."
  - kind: PersistentVolume
    also: [persistentvolumes, pv]
    means: "PersistentVolumes: pieces of storage."
  - kind: PersistentVolumeClaim
    also: [persistentvolumeclaims, pvc]
    means: "PersistentVolumeClaims: requests for storage, which pods mount."
  - kind: StorageClass
    also: [storageclasses, sc]
    means: "StorageClasses: the kinds of storage on offer."
  - kind: ServiceAccount
    also: [serviceaccounts, sa]
    means: "ServiceAccounts: identities for pods."
  - kind: Role
    also: [roles]
    means: "Roles: permissions within one namespace."
  - kind: RoleBinding
    also: [rolebindings]
    means: "RoleBindings: they grant a role within one namespace."
  - kind: ClusterRole
    also: [clusterroles]
    means: "ClusterRoles: permissions that belong to no namespace."
  - kind: ClusterRoleBinding
    also: [clusterrolebindings]
    means: "ClusterRoleBindings: they grant a ClusterRole everywhere."
  - kind: CertificateSigningRequest
    also: [certificatesigningrequests, csr]
    means: "CertificateSigningRequests: requests for a certificate, which wait for approval."
  - kind: CustomResourceDefinition
    also: [customresourcedefinitions, crd, crds]
    means: "CustomResourceDefinitions: they add kinds of object to the cluster."
  - kind: APIService
    also: [apiservices]
    means: "APIServices: the API groups, and what serves each."
  - kind: custom object
    also: [podlab-*]
    means: "Not a built-in kind. Names that start with `podlab-` are a lab's, here from a CustomResourceDefinition."
  - kind: object
    also: [all]
    means: "The common workloads, their pods and Services. Despite the name, not ConfigMaps, quotas or much else."
