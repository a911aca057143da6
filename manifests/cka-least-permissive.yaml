apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: v1
kind: Service
metadata:
  name: "{{ server }}"
spec:
  selector: {app: "{{ server }}"}
  ports:
    - {port: 80, targetPort: {{ port }} }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ server }}"
spec:
  selector:
    matchLabels: {app: "{{ server }}"}
  template:
    metadata:
      labels: {app: "{{ server }}", tier: back}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              mkdir /tmp/www
              echo "{{ server }} is open" >/tmp/www/index.html
              httpd -p {{ port + 1 }} -h /tmp/www
              exec httpd -f -p {{ port }} -h /tmp/www
          ports:
            - {name: http, containerPort: {{ port }} }
            - {name: admin, containerPort: {{ port + 1 }} }
          resources:
            requests: {cpu: 5m, memory: 8Mi}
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
      labels: {app: "{{ client }}", tier: front}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
