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
      # Not nodeName: a pod that is bound to a dead node can neither start nor be deleted.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - {key: metadata.name, operator: In, values: ["{{ nodes[1].name }}"]}
      containers:
        - name: app
          image: busybox:1.37
          command: [sh, -c, "echo watching rack {{ rack }}; exec sleep infinity"]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
