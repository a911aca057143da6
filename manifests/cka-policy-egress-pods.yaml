apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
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
---
# It has the right label, in the wrong namespace.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ peer }}"
spec:
  selector:
    matchLabels: {app: "{{ peer }}"}
  template:
    metadata:
      labels: {app: "{{ peer }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sh, -c, "hostname >/var/www/index.html; exec httpd -f -p {{ port }} -h /var/www"]
