apiVersion: v1
kind: Service
metadata:
  name: "{{ app }}-api"
spec:
  selector:
    {% if selectorFault == "key" %}name{% else %}app{% endif %}: "{{ app }}"
    tier: "{{ tier }}{% if selectorFault == 'value' %}-v2{% endif %}"
{%- if selectorFault == "extra" %}
    track: stable
{%- endif %}
  ports:
    - {port: 80, targetPort: http}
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
      labels: {app: "{{ app }}", tier: "{{ tier }}"}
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
              echo ok >/tmp/www{{ path }}
              echo "listening on port {{ port }}, readiness at {{ path }}"
              exec httpd -f -p {{ port }} -h /tmp/www
          ports:
            - {name: http, containerPort: {{ port }} }
          readinessProbe:
            httpGet:
              path: {% if probeFault == "path" %}/healthz{% else %}{{ path }}{% endif %}
              port: {% if probeFault == "port" %}8080{% else %}{{ port }}{% endif %}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 5m, memory: 8Mi}
