apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ api }}-settings"
data:
{%- if readyFault == "value" %}
  MODE: maintenance
{%- else %}
  mode: serve
{%- endif %}
---
apiVersion: v1
kind: Service
metadata:
  name: "{{ api }}"
spec:
  selector:
    app: "{{ api }}"
    release: {% if serviceFault == "selector" %}previous{% else %}current{% endif %}
  ports:
    - port: 80
      targetPort: {% if serviceFault == "target" %}web{% else %}http{% endif %}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "{{ api }}"
spec:
  podSelector:
    matchLabels: {app: "{{ api }}"}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { {% if policyFault == "source" %}name{% else %}app{% endif %}: "{{ front }}"}
      ports:
        - port: {% if policyFault == "port" %}80{% else %}{{ port }}{% endif %}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ api }}"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ api }}"}
  template:
    metadata:
      labels: {app: "{{ api }}", release: current}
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
              echo "{{ api }} is open" >/tmp/www/index.html
              if [ "$MODE" = serve ]; then
                echo ok >/tmp/www/ready
              else
                echo "MODE is '$MODE', and not 'serve': reporting not ready"
              fi
              echo "listening on port {{ port }}"
              exec httpd -f -p {{ port }} -h /tmp/www
          envFrom:
            - configMapRef: {name: "{{ api }}-settings"}
          ports:
            - {name: http, containerPort: {{ port }} }
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 5m, memory: 8Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ front }}"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ front }}"}
  template:
    metadata:
      labels: {app: "{{ front }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
