# The claimRef names a claim that does not exist, so the volume turns Released.
apiVersion: v1
kind: PersistentVolume
metadata:
  name: {{ volume }}
spec:
  storageClassName: {{ class }}
  capacity: {storage: "{{ size }}Mi"}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Retain
  hostPath: {path: "/tmp/{{ namespace }}/data", type: DirectoryOrCreate}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    namespace: "{{ namespace }}"
    name: "{{ claim }}"
    uid: 5d1c7a52-93be-4c0f-8a41-6e2f0b7d39c4
---
apiVersion: v1
kind: Namespace
metadata:
  name: "{{ namespace }}-x"
---
# It writes the file, and takes it off the node again when cleanup deletes the pod. It has a namespace of its own, so
# that a learner who deletes every pod does not lose the data.
apiVersion: v1
kind: Pod
metadata:
  name: disk
  namespace: "{{ namespace }}-x"
spec:
  nodeName: "{{ node.name }}"
  terminationGracePeriodSeconds: 20
  volumes:
    - name: tmp
      hostPath: {path: /tmp, type: Directory}
  containers:
    - name: app
      image: busybox:1.37
      command:
        - sh
        - -ec
        - |
          trap 'rm -rf /node/{{ namespace }}; exit' TERM
          mkdir -p /node/{{ namespace }}/data
          echo '{{ record }}' >/node/{{ namespace }}/data/{{ file }}
          sleep infinity &
          wait
      volumeMounts:
        - {name: tmp, mountPath: /node}
      resources:
        requests: {cpu: 5m, memory: 8Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 0
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      volumes:
        - name: data
          emptyDir: {}
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          volumeMounts:
            - {name: data, mountPath: "/srv/{{ app }}"}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
