apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: "{{ claim }}"
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: {{ size }}Mi}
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
      terminationGracePeriodSeconds: 1
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: "{{ claim }}"}
      containers:
        - name: app
          image: busybox:1.37
          command: [httpd, -f, -p, "{{ port }}", -h, /data]
          volumeMounts: [{name: data, mountPath: /data}]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
