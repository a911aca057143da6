# Each Deployment prefers the node that it should not be on.
{% for name in [app, guest] %}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ name }}"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ name }}"}
  template:
    metadata:
      labels: {app: "{{ name }}"}
    spec:
      terminationGracePeriodSeconds: 1
      tolerations:
        - {key: podlab/reserved, operator: Exists}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - key: kubernetes.io/hostname
                    operator: In
                    values: ["{% if name == app %}{{ node.name }}{% else %}{{ special }}{% endif %}"]
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
{% endfor %}
