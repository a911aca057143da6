apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ board }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ deployer }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: read-only
rules:
  - apiGroups: [""]
    resources: [pods, {% if fault == "secrets" %}secrets, {% endif %}services]
    verbs: [{% if fault == "verbs" %}"*"{% else %}get, list, watch{% endif %}]
{%- if fault == "exec" %}
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
{%- endif %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: read-only
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: read-only}
subjects:
  - {kind: ServiceAccount, name: "{{ board }}", namespace: "{{ namespace }}"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podlab-release
rules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, update, patch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: releases
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podlab-release}
subjects:
  - {kind: ServiceAccount, name: "{{ deployer }}", namespace: "{{ namespace }}"}
{%- if route == "group" %}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:{{ namespace }}"}
{%- else %}
  - {kind: ServiceAccount, name: "{{ board }}", namespace: "{{ namespace }}"}
{%- endif %}
