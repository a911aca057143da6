apiVersion: v1
kind: ServiceAccount
metadata: {name: traefik, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:podlab:traefik"}
rules:
  - {apiGroups: [""], resources: [configmaps, namespaces, nodes, pods, secrets, services], verbs: [get, list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [networking.k8s.io], resources: [ingressclasses, ingresses], verbs: [get, list, watch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [update]}
  - {apiGroups: [gateway.networking.k8s.io], resources: ["*"], verbs: [get, list, watch]}
  - {apiGroups: [gateway.networking.k8s.io], resources: ["*/status"], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "system:podlab:traefik"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:podlab:traefik"}
subjects: [{kind: ServiceAccount, name: traefik, namespace: kube-system}]
---
apiVersion: v1
kind: Secret
metadata: {name: traefik, namespace: kube-system}
data:
  fallback.pem: $CERTIFICATE
stringData:
  tls.yaml: |
    tls:
      stores:
        default:
          defaultCertificate: {certFile: /config/fallback.pem, keyFile: /config/fallback.pem}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: traefik, namespace: kube-system}
spec:
  selector: {matchLabels: {podlab/add-on: ingress}}
  template:
    metadata: {labels: {podlab/add-on: ingress, app.kubernetes.io/name: traefik}}
    spec:
      serviceAccountName: traefik
      # It requests nothing, so that labs have the whole node, and no lab may evict it or keep it off the node.
      priorityClassName: system-cluster-critical
      tolerations: [{operator: Exists}]
      # On the first node, since tasks drain and break the second.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
              - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node1]}]
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsUser: 65532
        sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "0"}]
      volumes: [{name: config, secret: {secretName: traefik}}]
      containers:
        - name: traefik
          image: $IMAGE
          # One thread costs an emulated CPU much less.
          env: [{name: GOMAXPROCS, value: "1"}]
          args:
            - --global.checknewversion=false
            - --entrypoints.web.address=:80
            - --entrypoints.websecure.address=:443
            - --entrypoints.websecure.http.tls=true
            - --entrypoints.web-alt.address=:8080
            - --entrypoints.traefik.address=:9000
            - --ping
            - --providers.providersthrottleduration=200ms
            - --providers.file.filename=/config/tls.yaml
            - --providers.file.watch=false
            - --providers.kubernetesingress.ingressendpoint.ip=$ADDRESS
            # Otherwise the prefix /api also takes /apiary.
            - --providers.kubernetesingress.strictprefixmatching=true
            # Otherwise a path whose Service has no pods goes to the next best rule, where it should fail.
            - --providers.kubernetesingress.allowemptyservices=true
            - --providers.kubernetesgateway.statusaddress.ip=$ADDRESS
          volumeMounts: [{name: config, mountPath: /config}]
          # A readiness probe would cost emulated CPU time for as long as the cluster runs.
          startupProbe: {httpGet: {path: /ping, port: 9000}, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 600}
