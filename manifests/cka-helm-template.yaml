apiVersion: v1
kind: Service
metadata:
  name: charts
spec:
  selector: {app: charts}
  ports:
    - {port: 80, targetPort: 8080}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: charts
spec:
  replicas: 1
  selector:
    matchLabels: {app: charts}
  template:
    metadata:
      labels: {app: charts}
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{name: charts, configMap: {name: charts}}]
      containers:
        - name: app
          image: busybox:1.37
          command: [httpd, -f, -p, "8080", -h, /charts]
          volumeMounts: [{name: charts, mountPath: /charts}]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
