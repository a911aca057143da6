apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ name }}"
spec:
  selector:
    matchLabels: {app: "{{ name }}"}
  template:
    metadata:
      labels: {app: "{{ name }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          # It is busy for about a tenth of each second.
          command: [sh, -c, "while :; do (while :; do :; done) & sleep 0.1; kill $!; sleep 0.9; done"]
          resources:
            requests: {memory: 8Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: "{{ name }}"
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "{{ name }}"}
  minReplicas: 1
  maxReplicas: 2
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ percent }} }
