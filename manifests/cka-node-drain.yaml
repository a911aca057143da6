apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ app }}
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}", maintenance: "m{{ ticket }}"}
    spec:
      terminationGracePeriodSeconds: 1
      # Only a preference, so that the pod can move once the node is cordoned.
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchFields:
                  - {key: metadata.name, operator: In, values: ["{{ worker }}"]}
      tolerations:
        - {key: podlab/reserved, operator: Exists}
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
{%- if scratch == "emptyDir" %}
          volumeMounts:
            - {name: scratch, mountPath: /scratch}
      volumes:
        - {name: scratch, emptyDir: {} }
{%- endif %}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ app }}
spec:
  minAvailable: {{ floor }}
  selector:
    matchLabels: {app: "{{ app }}"}
