apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ store }}"
spec:
  selector:
    matchLabels: {app: "{{ store }}"}
  template:
    metadata:
      labels: {app: "{{ store }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sh, -c, "hostname >/var/www/index.html; exec httpd -f -p {{ port }} -h /var/www"]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ client }}"
spec:
  selector:
    matchLabels: {app: "{{ client }}"}
  template:
    metadata:
      labels: {app: "{{ client }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "other"
spec:
  selector:
    matchLabels: {app: "other"}
  template:
    metadata:
      labels: {app: "other"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
