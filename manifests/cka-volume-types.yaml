apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ app }}"
data:
  settings: |
    screen={{ code }}
  banner: |
    Welcome to {{ app }} {{ code }}
---
apiVersion: v1
kind: Secret
metadata:
  name: "{{ app }}"
stringData:
  token: tk-{{ code }}
  signing-key: not-for-this-pod
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
{%- for name in ["app", "viewer"] %}
        - name: {{ name }}
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
{%- endfor %}
