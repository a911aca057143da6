{% for track in [live, "preview"] %}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}{% if track == 'preview' %}-preview{% endif %}"
spec:
  replicas: {% if track == "preview" %}0{% else %}1{% endif %}
  selector:
    matchLabels: {app: "{{ app }}", track: "{{ track }}"}
  template:
    metadata:
      labels: {app: "{{ app }}", track: "{{ track }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              mkdir /tmp/web /tmp/stats
              echo "{{ app }} {{ track }} site" >/tmp/web/index.html
              echo "{{ app }} {{ track }} stats" >/tmp/stats/index.html
              httpd -p {{ stats_target }} -h /tmp/stats
              exec httpd -f -p {{ web_target }} -h /tmp/web
          ports:
            - {name: web, containerPort: {{ web_target }} }
            - {name: stats, containerPort: {{ stats_target }} }
          resources:
            requests: {cpu: 5m, memory: 8Mi}
{% endfor %}
