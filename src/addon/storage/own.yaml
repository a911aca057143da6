# The default class, and what podlab's own provisioner may do.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: podlab/local-path
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:podlab:storage"}
rules:
  - {apiGroups: [""], resources: [nodes, persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch, create, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "system:podlab:storage"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:podlab:storage"}
subjects: [{kind: User, name: "podlab:add-ons"}]
