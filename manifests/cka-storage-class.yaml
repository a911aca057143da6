apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: "{{ old }}"
  labels: {team: "{{ team }}"}
provisioner: "{{ provisioner }}"
parameters:
  medium: "{{ medium }}"
reclaimPolicy: Delete
volumeBindingMode: Immediate
