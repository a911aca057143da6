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
        - name: app
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              mkdir /tmp/www
              echo "{{ app }} is open" >/tmp/www/index.html
              exec httpd -f -p {{ target }} -h /tmp/www
          # The check that dials the node reads these.
          env:
            - name: NODE_IP
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
            - name: NODE_PORT
              valueFrom:
                configMapKeyRef: {name: firewall, key: open-port}
          ports:
            - {name: http, containerPort: {{ target }} }
          resources:
            requests: {cpu: 5m, memory: 8Mi}
