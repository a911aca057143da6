apiVersion: v1
kind: Service
metadata:
  name: "{{ service }}"
spec:
  selector: {app: "{{ service }}-server"}
  ports:
    - {port: 80, targetPort: {{ port }} }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ service }}-server"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ service }}-server"}
  template:
    metadata:
      labels: {app: "{{ service }}-server"}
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
              echo "{{ service }} for today" >/tmp/www/index.html
              exec httpd -f -p {{ port }} -h /tmp/www
          resources:
            requests: {cpu: 5m, memory: 8Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ client }}"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ client }}"}
  template:
    metadata:
      labels: {app: "{{ client }}"}
    spec:
      terminationGracePeriodSeconds: 1
{%- if resolverFault == "policy" %}
      dnsPolicy: Default
{%- else %}
      # The pod's own loopback refuses at once, so a lookup fails without a timeout.
      dnsPolicy: None
      dnsConfig:
        nameservers: [127.0.0.53]
{%- endif %}
      containers:
        - name: app
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              wget -q -T 4 -O- "http://$BACKEND_HOST/"
              exec sleep infinity
          env:
            - {name: BACKEND_HOST, value: "{{ wrongName }}"}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
