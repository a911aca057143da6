# No class here preempts, so that the task cannot evict the pods of another.
{% for colour in [top, second, third] %}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: "{{ prefix }}-{{ colour }}"
  labels: {team: "{{ team }}"}
value: {% if colour == top %}{{ highest }}{% elif colour == second %}{{ middle }}{% else %}9500{% endif %}
preemptionPolicy: Never
---
{% endfor %}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: podlab-rank-platform
  labels: {team: platform}
value: {{ highest + 300000 }}
preemptionPolicy: Never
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
      priorityClassName: "{{ prefix }}-{{ third }}"
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
