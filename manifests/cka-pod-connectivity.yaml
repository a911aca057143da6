apiVersion: v1
kind: Service
metadata:
  name: "{{ app }}"
spec:
  selector: {app: "{{ app }}"}
  ports:
    - {port: 80, targetPort: web}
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
        - name: site
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              mkdir /tmp/www
              echo "{{ app }} is open" >/tmp/www/index.html
              echo "listening on $BIND:{{ sitePort }}, with the cache at $CACHE_URL"
              exec httpd -f -p "$BIND:{{ sitePort }}" -h /tmp/www
          env:
            - {name: BIND, value: 127.0.0.1}
            - name: CACHE_URL
              value: {% if urlFault == "host" %}http://cache:{{ cachePort }}/{% else %}http://127.0.0.1:{{ sitePort }}/{% endif %}
          ports:
{%- if portFault == "number" %}
            - {name: web, containerPort: 8080}
{%- else %}
            - {name: http, containerPort: {{ sitePort }} }
{%- endif %}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
        - name: cache
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              mkdir /tmp/www
              echo "cached sessions" >/tmp/www/index.html
              echo "listening on $BIND:{{ cachePort }}"
              exec httpd -f -p "$BIND:{{ cachePort }}" -h /tmp/www
          env:
            - {name: BIND, value: 0.0.0.0}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: client
spec:
  replicas: 1
  selector:
    matchLabels: {app: client}
  template:
    metadata:
      labels: {app: client}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
