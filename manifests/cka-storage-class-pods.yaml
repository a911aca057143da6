apiVersion: apps/v1
kind: Deployment
metadata:
  name: "writer"
spec:
  selector:
    matchLabels: {app: "writer"}
  template:
    metadata:
      labels: {app: "writer"}
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{name: data, persistentVolumeClaim: {claimName: "{{ claim }}"}}]
      containers:
        - name: app
          image: busybox:1.37
          command: [sh, -c, "echo written >/data/proof && exec sleep infinity"]
          volumeMounts: [{name: data, mountPath: /data}]
