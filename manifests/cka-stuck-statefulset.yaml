apiVersion: v1
kind: Service
metadata:
  name: "{{ app }}"
spec:
  clusterIP: None
  selector: {app: "{{ app }}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: "{{ app }}"
spec:
  serviceName: "{{ app }}"
  replicas: 1
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {fsGroup: {{ user }} }
      containers:
        - name: app
          image: busybox:1.37
          command: [sh, -c, "echo opened >>{{ home }}/log && exec sleep infinity"]
          securityContext:
            runAsUser: {{ user }}
            runAsNonRoot: true
            readOnlyRootFilesystem: true
          volumeMounts:
{%- if behind == "readOnly" %}
            - {name: data, mountPath: "{{ home }}", readOnly: true}
{%- else %}
            - {name: data, mountPath: "/var/{{ app }}"}
{%- endif %}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        storageClassName: "{{ retired }}"
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: "{{ size }}Mi"}
