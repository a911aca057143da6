# One pod stands in for the three programs, and answers with the name of the one that was asked. Its curl is the client.
apiVersion: v1
kind: ConfigMap
metadata:
  name: backends
data:
  default.conf: |
    server { listen 3001; return 200 "pages\n"; }
    server { listen 3002; return 200 "media\n"; }
    server { listen 3003; return 200 "login\n"; }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backends
spec:
  selector:
    matchLabels: {app: backends}
  template:
    metadata:
      labels: {app: backends}
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{name: config, configMap: {name: backends}}]
      containers:
        - name: app
          image: nginx:1.29-alpine
          volumeMounts: [{name: config, mountPath: /etc/nginx/conf.d}]
          resources:
            requests: {cpu: 5m, memory: 16Mi}
