# `cluster` covers kubelets, Services, pods and APIServices, and `controlplane` covers a webhook's URL.
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: $SOCKET}}}
  - name: controlplane
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: $SOCKET}}}
