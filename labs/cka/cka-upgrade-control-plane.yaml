format: 1
title: The control plane is a version behind
domain: architecture
topics: [lifecycle, kubeadm]
minutes: 14
docs: https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/kubeadm-upgrade/
needs: [control-plane, kubernetes-1.33, node-tools]
vars:
  app: {pick: [gallery, search, reviews, basket, tickets]}
  entries: {between: [1000, 9999]}
  sources: /etc/apt/sources.list.d/kubernetes.list
timeout: 12m
setup: [cka-own-records.yaml]
steps:
  - id: task
    text: |
      This cluster runs Kubernetes 1.33. Its apt repository is a folder on the node, with one subfolder for each minor
      version. Work on the node: `ssh controlplane` in podlab's shell, or `podlab node controlplane`.

      1. Upgrade the control plane and kube-proxy to v1.34.3 with kubeadm.
      2. Upgrade the node's kubelet and kubectl to the same version. The node must end up Ready and open to new pods.
      3. Leave the packages kubeadm, kubelet and kubectl held, at that version.

      Keep what the cluster holds, such as the ConfigMap `{{ app }}-records` in `{{ namespace }}`. If an emulated node is
      too slow for kubeadm's check `CreateJob`, pass `--ignore-preflight-errors=CreateJob`.
    checks:
      - id: control-plane
        says: The control plane and kube-proxy run v1.34.3, and kubeadm has recorded it
        points: 3
        all:
          - {pods: "pods -l tier=control-plane,component!=etcd -n kube-system", count: 3, ready: true, fields: {"spec.containers[0].image": {contains: ":v1.34.3"}}}
          - {object: daemonset/kube-proxy -n kube-system, fields: {"spec.template.spec.containers[0].image": {contains: ":v1.34.3"}}}
          - {object: configmap/kubeadm-config -n kube-system, fields: {data.ClusterConfiguration: {contains: "kubernetesVersion: v1.34.3"}}}
      - id: kubelet
        says: The node runs kubelet v1.34.3, and is Ready and open to new pods
        points: 2
        object: node/controlplane
        condition: {type: Ready}
        fields: {status.nodeInfo.kubeletVersion: {contains: v1.34.3}, spec.unschedulable: {set: false}}
      - id: held
        says: The three packages are held at 1.34.3
        script:
          node: controlplane
          run: dpkg-query -W -f '${Package} ${Version} ${db:Status-Want}, ' kubeadm kubectl kubelet
          output: {text: "kubeadm 1.34.3-1.1 hold, kubectl 1.34.3-1.1 hold, kubelet 1.34.3-1.1 hold,"}
    guards:
      - id: data
        says: The cluster keeps what it holds
        unchanged: {object: "configmap/{{ app }}-records", fields: [metadata.uid]}
    hints:
      - "`apt-cache madison kubeadm` shows only 1.33 until `{{ sources }}` names `v1.34`. kubeadm is upgraded first."
      - |
        Run `apt-mark unhold kubeadm`, `apt-get install -y kubeadm='1.34.3-*'` and `kubeadm upgrade apply v1.34.3`. Then
        install kubelet and kubectl in the same way, restart the kubelet, and hold all three again.
    oneEndState: true
    solutions:
      - name: as the documentation has it
        run: |
          ssh controlplane bash -e <<'END'
          sed -i 's/v1.33/v1.34/' {{ sources }}
          apt-get update
          apt-mark unhold kubeadm kubelet kubectl
          apt-get install -y kubeadm='1.34.3-*' </dev/null
          kubeadm upgrade apply -y v1.34.3 --ignore-preflight-errors=CreateJob
          kubectl drain controlplane --ignore-daemonsets
          apt-get install -y kubelet='1.34.3-*' kubectl='1.34.3-*' </dev/null
          apt-mark hold kubeadm kubelet kubectl
          systemctl daemon-reload
          systemctl restart kubelet
          kubectl uncordon controlplane
          END
      - name: install all three at once, and leave etcd as it is
        run: |
          ssh controlplane bash -e <<'END'
          dpkg -i /opt/podlab/packages/v1.34/*.deb
          apt-mark hold kubeadm kubelet kubectl
          kubeadm upgrade apply -y v1.34.3 --etcd-upgrade=false --ignore-preflight-errors=CreateJob
          systemctl daemon-reload
          systemctl restart kubelet
          END
    cheats:
      - name: upgrade only the packages
        run: |
          ssh controlplane bash -e <<'END'
          dpkg -i /opt/podlab/packages/v1.34/*.deb
          apt-mark hold kubeadm kubelet kubectl
          END
        caughtBy: [control-plane, kubelet]
        costs: 5
      - name: write the new version into kubeadm's record, and tidy up
        run: |
          kubectl -n kube-system get configmap kubeadm-config -o yaml | sed 's/v1.33.4/v1.34.3/' | kubectl replace -f -
          kubectl delete configmap {{ app }}-records
        caughtBy: data
      - name: install the packages, and hold only two again
        run: |
          ssh controlplane bash -e <<'END'
          apt-mark unhold kubeadm kubelet kubectl
          dpkg -i /opt/podlab/packages/v1.34/*.deb
          apt-mark hold kubelet kubectl
          END
        caughtBy: held
debrief: |
  The order is kubeadm, then the control plane, then the kubelet, since a kubelet may be older than its API server and
  never newer. `kubeadm upgrade apply` replaces the static pods one by one, renews their certificates, and updates
  kube-proxy and CoreDNS. It leaves the kubelet alone, so `kubectl get nodes` shows the old version until that restarts.

  Each minor version has a repository of its own, so a version that apt cannot find means that the list was not changed.
  Go up one minor version at a time. Further control-plane nodes, like workers, run `kubeadm upgrade node`.
