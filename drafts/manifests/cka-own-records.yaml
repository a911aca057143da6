apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ app }}-records"
data:
  entries: "{{ entries }}"
