# The cluster's pod network. Its plugin is in /opt/cni on every node, and this tells each runtime to use it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: pod-network
  namespace: kube-system
spec:
  selector:
    matchLabels: {k8s-app: pod-network}
  template:
    metadata:
      labels: {k8s-app: pod-network}
    spec:
      # It has to start on a node that has no pod network yet, and so is not Ready.
      hostNetwork: true
      tolerations: [{operator: Exists}]
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      containers:
        - name: configure
          image: busybox:1.37
          command:
            - sh
            - -ec
            - |
              echo '{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "pod-network"}]}' >/net.d/10-pods.conflist
              exec sleep infinity
          volumeMounts: [{name: configuration, mountPath: /net.d}]
      volumes:
        - name: configuration
          hostPath: {path: /etc/cni/net.d, type: DirectoryOrCreate}
