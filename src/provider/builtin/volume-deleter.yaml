# What `delete-volumes` on the nodes may do. Keyed by the collection that each object is posted to.
/apis/rbac.authorization.k8s.io/v1/clusterroles:
  metadata: {name: "system:podlab:volume-deleter"}
  rules:
    - {apiGroups: [""], resources: [persistentvolumes], verbs: [watch]}
/apis/rbac.authorization.k8s.io/v1/clusterrolebindings:
  metadata: {name: "system:podlab:volume-deleter"}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:podlab:volume-deleter"}
  subjects: [{kind: User, name: "podlab:volume-deleter"}]
