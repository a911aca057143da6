# Cluster DNS, under the names that kubeadm gives it. Keyed by the collection that each object is posted to.
/api/v1/namespaces/kube-system/serviceaccounts:
  metadata: {name: coredns}
/apis/rbac.authorization.k8s.io/v1/clusterroles:
  metadata: {name: "system:coredns"}
  rules:
    - {apiGroups: [""], resources: [endpoints, services, pods, namespaces], verbs: [list, watch]}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
/apis/rbac.authorization.k8s.io/v1/clusterrolebindings:
  metadata: {name: "system:coredns"}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:coredns"}
  subjects: [{kind: ServiceAccount, name: coredns, namespace: kube-system}]
/api/v1/namespaces/kube-system/configmaps:
  metadata: {name: coredns}
  data:
    Corefile: |
      .:53 {
          ready
          kubernetes cluster.local in-addr.arpa {
              pods insecure
              ttl 5
          }
          reload
      }
/api/v1/namespaces/kube-system/services:
  metadata: {name: kube-dns, labels: {k8s-app: kube-dns}}
  spec:
    clusterIP: 10.96.0.10
    selector: {k8s-app: kube-dns}
    ports: [{name: dns, port: 53, protocol: UDP}, {name: dns-tcp, port: 53}]
/apis/apps/v1/namespaces/kube-system/deployments:
  metadata: {name: coredns, labels: {k8s-app: kube-dns}}
  spec:
    selector: {matchLabels: {k8s-app: kube-dns}}
    template:
      metadata: {labels: {k8s-app: kube-dns}}
      spec:
        serviceAccountName: coredns
        # It requests nothing, so that labs have the whole node, and no lab may evict it or keep it off the node.
        priorityClassName: system-node-critical
        nodeSelector: {kubernetes.io/hostname: node1}
        tolerations: [{operator: Exists}]
        dnsPolicy: Default
        terminationGracePeriodSeconds: 1
        volumes: [{name: config, configMap: {name: coredns}}]
        containers:
          - name: coredns
            image: podlab.local/coredns:1.8.4
            args: [-conf, /etc/coredns/Corefile]
            volumeMounts: [{name: config, mountPath: /etc/coredns}]
            # A readiness probe would cost emulated CPU time for as long as the cluster runs.
            startupProbe: {httpGet: {path: /ready, port: 8181}, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 600}
