# No pod runs, so the requests and images cost the node nothing.
{% for name in [a, b, c, d, e] %}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ name }}"
  labels:
    example.com/owner: {% if name == a or name == b %}{{ team }}{% else %}platform{% endif %}
{%- if name != e %}
  annotations:
    example.com/owner: {% if name == b or name == d %}{{ team }}{% elif name == c %}{{ team }}-legacy{% else %}platform{% endif %}
{%- endif %}
spec:
  replicas: 0
  selector:
    matchLabels: {app: "{{ name }}"}
  template:
    metadata:
      labels: {app: "{{ name }}"}
    spec:
{%- if name == c %}
      initContainers:
        - {name: prepare, image: "busybox:1.35", command: ["true"]}
{%- endif %}
      containers:
{%- if name == a %}
        - {name: app, image: "busybox:1.37", resources: {requests: {memory: 64Mi} } }
{%- elif name == b %}
        - {name: app, image: "nginx:1.{{ minor }}", resources: {requests: {memory: 96Mi} } }
        - {name: helper, image: "busybox:1.36", resources: {requests: {memory: 256Mi} } }
{%- elif name == c %}
        - {name: app, image: "httpd:2.4", resources: {requests: {memory: 200Mi} } }
{%- elif name == d %}
        - {name: app, image: "redis:7.2", resources: {requests: {memory: 768Mi} } }
        - {name: helper, image: "nginx:1.{{ minor + 1 }}", resources: {requests: {memory: 32Mi} } }
{%- else %}
        - {name: app, image: "redis:7.4", resources: {requests: {memory: 1Gi} } }
{%- endif %}
---
apiVersion: v1
kind: Service
metadata:
  name: "{{ name }}"
spec:
  selector: {app: "{{ name }}"}
  ports:
{%- if name != b %}
    - {name: main, port: 80}
{%- endif %}
{%- if name != d %}
    - name: {{ portName }}{% if name == c %}-old{% endif %}
      port: {{ port + loop.index }}
      targetPort: {{ port + 50 }}
{%- endif %}
{% endfor %}
