apiVersion: v1
kind: PersistentVolume
metadata:
  name: {{ spare }}
spec:
  storageClassName: {{ class }}
  capacity: {storage: "{{ request }}Mi"}
  accessModes: ["{{ mode }}"]
  persistentVolumeReclaimPolicy: Retain
  hostPath: {path: "/tmp/{{ namespace }}/spare", type: DirectoryOrCreate}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
