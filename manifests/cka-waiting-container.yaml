apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ app }}-settings"
data:
  {{ setting }}: "{{ place }}"
  LOG_LEVEL: info
{%- if secretFault == "key" %}
---
apiVersion: v1
kind: Secret
metadata:
  name: "{{ app }}-db"
stringData:
  username: "{{ app }}"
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
          command: [sleep, infinity]
          env:
            - name: "{{ setting }}"
              valueFrom:
                configMapKeyRef:
                  name: "{{ app }}-{% if referenceFault == 'name' %}config{% else %}settings{% endif %}"
                  key: "{{ setting }}{% if referenceFault == 'key' %}_NAME{% endif %}"
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef: {name: "{{ app }}-db", key: "{{ key }}"}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
