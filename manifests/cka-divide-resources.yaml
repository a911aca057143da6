apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: {{ replicas }}
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: relay
          image: busybox:1.37
          restartPolicy: Always
          command: [sleep, infinity]
          resources:
            requests: {cpu: "{{ relayCpu }}m", memory: "{{ relayMemory }}Mi"}
        - name: prepare
          image: busybox:1.37
          command: [echo, prepared]
          resources:
            requests: {cpu: "{{ largestCpu // 1000 + 2 }}", memory: 256Mi}
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
