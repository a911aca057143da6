apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
nodeRegistration:
  # The control plane's node also takes pods.
  taints: []
patches:
  directory: /etc/kubeadm/patches
# An emulated CPU on a busy host may take this long.
timeouts:
  controlPlaneComponentHealthCheck: 15m
  kubeletHealthCheck: 15m
  kubernetesAPICall: 5m
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: set when the packages are installed
# On an emulated CPU, handshakes with the default RSA keys take minutes.
encryptionAlgorithm: ECDSA-P256
# The machine may be suspended for years, and could renew nothing meanwhile.
certificateValidityPeriod: 876000h
caCertificateValidityPeriod: 876000h
networking:
  podSubnet: 10.244.0.0/16
# With one of each, an election would only delay every restart.
controllerManager:
  extraArgs:
    - {name: leader-elect, value: "false"}
    - {name: cluster-signing-duration, value: 876000h}
scheduler:
  extraArgs: [{name: leader-elect, value: "false"}]
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
makeIPTablesUtilChains: false
serializeImagePulls: false
# A mended container should not wait minutes for its next start.
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 10s}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: nftables
conntrack: {maxPerCore: 0}
