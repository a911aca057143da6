apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ busy }}"
spec:
  selector:
    matchLabels: {app: "{{ busy }}"}
  template:
    metadata:
      labels: {app: "{{ busy }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sh, -c, "while :; do :; done"]
          resources:
            requests: {cpu: 10m}
            limits: {cpu: "{{ used }}m"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ idle }}"
spec:
  selector:
    matchLabels: {app: "{{ idle }}"}
  template:
    metadata:
      labels: {app: "{{ idle }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: "{{ reserved }}m"}
