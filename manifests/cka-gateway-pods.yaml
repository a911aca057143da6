# One pod stands in for the three programs, and answers with the name of the one that was asked.
apiVersion: v1
kind: ConfigMap
metadata:
  name: backends
data:
  default.conf: |
    server { listen 3001; return 200 "stable\n"; }
    server { listen 3002; return 200 "canary\n"; }
    server { listen 3003; return 200 "api\n"; }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "backends"
spec:
  selector:
    matchLabels: {app: "backends"}
  template:
    metadata:
      labels: {app: "backends"}
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{name: config, configMap: {name: backends}}]
      containers:
        - name: app
          image: nginx:1.29-alpine
          volumeMounts: [{name: config, mountPath: /etc/nginx/conf.d}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "client"
spec:
  selector:
    matchLabels: {app: "client"}
  template:
    metadata:
      labels: {app: "client"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: curlimages/curl:8.16.0
          command: [sleep, infinity]
