apiVersion: v1
kind: LimitRange
metadata:
  name: team
spec:
  limits:
    - type: Container
      default: {memory: "{{ memory * 2 }}Mi"}
      defaultRequest: {cpu: 5m, memory: "{{ memory }}Mi"}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
spec:
  hard:
    limits.memory: "{{ memory * 5 // 2 }}Mi"
