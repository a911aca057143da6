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
      containers:
        - name: web
          image: busybox:1.37
          command: [sh, -c, "echo {{ app }} >/tmp/index.html; exec httpd -f -p 8080 -h /tmp"]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: "{{ app }}"
spec:
  selector: {app: "{{ app }}"}
  ports: [{port: 80, targetPort: 8080}]
