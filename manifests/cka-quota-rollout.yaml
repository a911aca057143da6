apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 2
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          env:
            - {name: RELEASE, value: "{{ old }}"}
          resources:
            requests: {cpu: 5m, memory: "{{ memory }}Mi"}
            limits: {memory: "{{ memory }}Mi"}
