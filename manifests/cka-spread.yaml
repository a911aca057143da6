apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 2
  selector:
    matchLabels: {"{{ label }}": "{{ app }}"}
  template:
    metadata:
      labels: {"{{ label }}": "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
{%- if pin == "nodeName" %}
      nodeName: "{{ node.name }}"
{%- elif pin == "nodeSelector" %}
      nodeSelector: {kubernetes.io/hostname: "{{ node.name }}"}
{%- else %}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
{%- endif %}
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
