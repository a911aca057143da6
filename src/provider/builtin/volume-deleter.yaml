# What `delete-volumes` on the nodes may do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:podlab:volume-deleter"}
rules:
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "system:podlab:volume-deleter"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:podlab:volume-deleter"}
subjects: [{kind: User, name: "podlab:volume-deleter"}]
