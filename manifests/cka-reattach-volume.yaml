# Each claimRef names a claim that does not exist, so the volumes turn Released.
{% for number in [1, 2] %}
apiVersion: v1
kind: PersistentVolume
metadata:
  name: "{{ class }}-{{ number }}"
spec:
  storageClassName: "{{ class }}"
  capacity: {storage: "{{ size }}Mi"}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Retain
  hostPath: {path: "/tmp/{{ namespace }}/{{ number }}", type: DirectoryOrCreate}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: kubernetes.io/hostname, operator: In, values: ["{{ node.name }}"]}
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    namespace: "{% if number == ours %}{{ namespace }}{% else %}{{ app }}-rehearsal{% endif %}"
    name: "{{ app }}-data"
    uid: 7b40e2c6-1f5a-4d83-b6a9-0c52d8e31f7{{ number }}
---
{% endfor %}
apiVersion: v1
kind: Namespace
metadata:
  name: "{{ namespace }}-x"
---
# It writes the files, and takes them off the node again when cleanup deletes the pod.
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
          mkdir -p /node/{{ namespace }}/1/{{ folder }} /node/{{ namespace }}/2/{{ folder }}
          echo '{{ rows }} rows' >/node/{{ namespace }}/{{ ours }}/{{ folder }}/records.db
          echo '12 rows' >/node/{{ namespace }}/{{ 3 - ours }}/{{ folder }}/records.db
          sleep infinity &
          wait
      volumeMounts:
        - {name: tmp, mountPath: /node}
      resources:
        requests: {cpu: 5m, memory: 8Mi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: spill
spec:
  storageClassName: "{{ class }}"
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 200Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      volumes:
        - name: store
          persistentVolumeClaim: {claimName: "{{ claim }}"}
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          volumeMounts:
            - {name: store, mountPath: "/var/lib/{{ app }}"}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
