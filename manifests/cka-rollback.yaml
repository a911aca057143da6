# It starts with no replicas, so that the setup can write its history without starting a pod for each revision.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
  annotations:
    kubernetes.io/change-cause: release {{ major }}.1
spec:
  replicas: 0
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
            - {name: RELEASE, value: "{{ major }}.1"}
            - {name: BUILD, value: "b{{ build + 37 }}"}
            - {name: STORE, value: "{{ store }}"}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
