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
      initContainers:
        - name: "{{ first }}"
          image: "{{ firstImage }}"
          command: [echo, the schema is up to date]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
      containers:
        - name: "{{ main }}"
          image: "{{ mainImage }}"
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
