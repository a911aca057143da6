apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
# podlab creates the Node, with the address at which the host reaches this kubelet.
registerNode: false
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
makeIPTablesUtilChains: false
clusterDNS: [10.96.0.10]
clusterDomain: cluster.local
staticPodPath: /etc/kubernetes/manifests
# Renewed every 5 s, so that a stopped kubelet can be noticed within half a minute.
nodeLeaseDurationSeconds: 20

tlsCertFile: /etc/kubernetes/pki/kubelet.crt
tlsPrivateKeyFile: /etc/kubernetes/pki/kubelet.key
authentication:
  anonymous: {enabled: false}
  webhook: {enabled: true}
  x509:
    clientCAFile: /etc/kubernetes/pki/ca.crt
authorization: {mode: Webhook}

systemReserved: {cpu: 100m, memory: 256Mi}
evictionHard:
  memory.available: 150Mi
  nodefs.available: 5%
  nodefs.inodesFree: 5%
  imagefs.available: 5%

# The next lab should not wait minutes for a back-off or a pressure taint to end.
evictionPressureTransitionPeriod: 5s
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 10s}

# The first lab's image should not wait behind that of CoreDNS.
serializeImagePulls: false
# Otherwise each pod of a large Deployment pulls and unpacks the same image at once, which goes on after its deletion.
maxParallelImagePulls: 3
