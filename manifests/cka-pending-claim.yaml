apiVersion: v1
kind: PersistentVolume
metadata:
  name: {{ volume }}
spec:
  storageClassName: {{ class }}
  capacity: {storage: "{{ capacity }}"}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Delete
  hostPath: {path: "/tmp/{{ namespace }}/data", type: DirectoryOrCreate}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ claim }}
spec:
  storageClassName: {{ class }}
  accessModes: [{% if fault == "mode" %}ReadWriteMany{% else %}ReadWriteOnce{% endif %}]
  resources:
    requests: {storage: "{% if fault == 'size' %}{{ size + 3 }}{% else %}{{ size }}{% endif %}Gi"}
