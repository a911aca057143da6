apiVersion: v1
kind: Service
metadata:
  name: "{{ app }}"
spec:
  selector: {app: "{{ app }}"}
  ports:
    - name: web
      port: 80
      targetPort: {% if webFault == "number" %}8080{% elif webFault == "name" %}http{% else %}{{ webPort }}{% endif %}
      protocol: {% if webFault == "protocol" %}UDP{% else %}TCP{% endif %}
    - name: metrics
{%- if metricsFault == "swapped" %}
      port: {{ metricsPort }}
      targetPort: {{ published }}
{%- else %}
      port: {{ published }}
      targetPort: {{ webPort }}
{%- endif %}
---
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
              mkdir /tmp/site /tmp/metrics
              echo "Welcome to {{ app }}" >/tmp/site/index.html
              echo "requests_total 0" >/tmp/metrics/index.html
              echo "site on port $SITE_PORT, metrics on port $METRICS_PORT"
              httpd -f -p "$METRICS_PORT" -h /tmp/metrics &
              exec httpd -f -p "$SITE_PORT" -h /tmp/site
          env:
            - {name: SITE_PORT, value: "{{ webPort }}"}
            - {name: METRICS_PORT, value: "{{ metricsPort }}"}
          ports:
            - {name: site, containerPort: {{ webPort }} }
            - {name: metrics, containerPort: {{ metricsPort }} }
          resources:
            requests: {cpu: 5m, memory: 8Mi}
