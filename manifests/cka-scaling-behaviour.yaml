{% for name in [app, worker] %}
---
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
          command: [sleep, infinity]
          resources:
            requests: {cpu: 20m, memory: 8Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: "{{ name }}"
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "{{ name }}"}
  minReplicas: 1
  maxReplicas: {% if name == app %}12{% else %}4{% endif %}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 400m}
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 20
      selectPolicy: {% if choice == "Min" %}Max{% else %}Min{% endif %}
      policies:
        - {type: Percent, value: 300, periodSeconds: 15}
    scaleDown:
      stabilizationWindowSeconds: 10
      policies:
        - {type: Percent, value: 100, periodSeconds: 15}
{% endfor %}
