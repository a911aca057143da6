apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: "{{ claim }}"
spec:
  storageClassName: "{{ old }}"
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: "{{ size }}Mi"}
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
        - name: scratch
          persistentVolumeClaim: {claimName: "{{ claim }}"}
      containers:
        - name: app
          image: busybox:1.37
          command: [sh, -c, "echo started >/scratch/state && exec sleep infinity"]
          volumeMounts:
            - {name: scratch, mountPath: /scratch}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
