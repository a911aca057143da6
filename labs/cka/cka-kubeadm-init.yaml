format: 1
title: A bare machine needs a cluster
domain: architecture
topics: [preparing-machines, kubeadm, extension-interfaces]
minutes: 13
docs: https://kubernetes.io/docs/setup/production-environment/tools/kubeadm/create-cluster-kubeadm/
needs: [control-plane, node-tools]
vars:
  range: {between: [97, 140]}
  name: {pick: [harbour, orchard, meadow, quarry]}
  services: 10.{{ range }}.0.0/16
  configuration: /etc/kubeadm/init.yaml
  admin: kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout=20s
  edit: >-
    sed -i -e 's|^  podSubnet: .*|&\n  serviceSubnet: {{ services }}|' -e 's|^kind: ClusterConfiguration|&\nclusterName: {{ name }}|' {{ configuration }}
timeout: 10m
setup:
  - run: |
      ssh controlplane bash -e <<'END'
      systemctl stop kubelet
      pkill -KILL -x 'etcd|kube-apiserver|kube-controller|kube-scheduler|kube-proxy|coredns'
      kubeadm reset --force
      rm -rf /root/.kube /etc/cni/net.d/*
      nft flush ruleset
      mkdir -p /etc/sysctl.d
      sysctl -w net.ipv4.ip_forward=0
      END
steps:
  - id: task
    text: |
      The machine `controlplane` has containerd, kubeadm and no cluster. Do all of this on it: `ssh controlplane` in
      podlab's shell, or `podlab node controlplane`. The kubectl outside will not know the new cluster.

      1. Have the machine forward IPv4 packets: now, and through a file in `/etc/sysctl.d` after a reboot.
      2. Make a cluster with kubeadm. Start from `{{ configuration }}`, whose settings suit this machine. Call the cluster
         `{{ name }}`, and give its Services the range `{{ services }}`.
      3. Make plain `kubectl` work for root.
      4. Install the pod network from `/opt/pod-network.yaml`, so that the node is Ready and CoreDNS runs.
    checks:
      - id: forwards
        says: The machine forwards packets, now and after a reboot
        script:
          node: controlplane
          run: |
            grep -qsE '^\s*net[./]ipv4[./]ip_forward\s*=\s*1\s*$' /etc/sysctl.d/*.conf || { echo "no .conf file in /etc/sysctl.d sets it"; exit 1; }
            sysctl net.ipv4.ip_forward
          output: {text: net.ipv4.ip_forward = 1}
      - id: cluster
        says: The cluster runs, with that name and that range
        points: 2
        script:
          node: controlplane
          run: |
            [ -f /etc/kubernetes/admin.conf ] || { echo "there is no cluster"; exit 1; }
            {{ admin }} get service kubernetes -o 'jsonpath=its first Service is at {.spec.clusterIP}, '
            grep -q '^  name: {{ name }}$' /etc/kubernetes/admin.conf && echo "and it is called {{ name }}" || echo "and it has another name"
          output: {text: "its first Service is at 10.{{ range }}.0.1, and it is called {{ name }}"}
      - id: kubectl
        says: Plain `kubectl` works for root
        script:
          node: controlplane
          run: |
            [ -f /etc/kubernetes/admin.conf ] || { echo "there is no cluster"; exit 1; }
            bash -lc 'kubectl --request-timeout=20s get namespace default -o name'
      - id: network
        says: The node is Ready, and CoreDNS runs
        points: 2
        script:
          node: controlplane
          run: |
            [ -f /etc/kubernetes/admin.conf ] || { echo "there is no cluster"; exit 1; }
            {{ admin }} -n kube-system get node/controlplane deployment/coredns -o json | jq -r '.items |
              "Ready is \(.[0].status.conditions[] | select(.type == "Ready") | .status), and \(if .[1].status.readyReplicas > 0 then "a" else "no" end) CoreDNS pod is ready"'
          output: {text: "Ready is True, and a CoreDNS pod is ready"}
    hints:
      - Put `net.ipv4.ip_forward = 1` in `/etc/sysctl.d/k8s.conf`, and run `sysctl --system`.
      - |
        Flags such as `--service-cidr` cannot be mixed with `--config`. `kubeadm config print init-defaults` shows where
        `clusterName` and `serviceSubnet` go.
      - Run `kubeadm init --config {{ configuration }}`. It ends by printing the commands for kubectl.
    solutions:
      - name: edit the configuration, and copy the kubeconfig
        run: |
          ssh controlplane bash -e <<'END'
          echo 'net.ipv4.ip_forward = 1' >/etc/sysctl.d/k8s.conf
          sysctl --system
          {{ edit }}
          kubeadm init --config {{ configuration }}
          mkdir -p ~/.kube
          cp /etc/kubernetes/admin.conf ~/.kube/config
          kubectl apply -f /opt/pod-network.yaml
          END
      - name: set KUBECONFIG in root's profile
        run: |
          ssh controlplane bash -e <<'END'
          sysctl -w net.ipv4.ip_forward=1 | tee /etc/sysctl.d/99-forward.conf
          {{ edit }}
          kubeadm init --config {{ configuration }} --skip-token-print
          echo 'export KUBECONFIG=/etc/kubernetes/admin.conf' >>~/.profile
          kubectl --kubeconfig /etc/kubernetes/admin.conf create -f /opt/pod-network.yaml
          END
    cheats:
      - name: forward packets only until the next boot
        run: ssh controlplane 'sysctl -w net.ipv4.ip_forward=1 | tee /etc/sysctl.d/k8s.txt'
        caughtBy: forwards
      - name: write kubeadm's files, and start nothing
        run: |
          ssh controlplane bash -e <<'END'
          sysctl -w net.ipv4.ip_forward=1 | tee /etc/sysctl.d/k8s.conf
          {{ edit }}
          kubeadm init phase certs ca --config {{ configuration }}
          kubeadm init phase kubeconfig admin --config {{ configuration }}
          END
        caughtBy: cluster
        costs: 5
      - name: export KUBECONFIG in one shell only, and install no pod network
        run: |
          ssh controlplane bash -e <<'END'
          sysctl -w net.ipv4.ip_forward=1 | tee /etc/sysctl.d/k8s.conf
          {{ edit }}
          kubeadm init --config {{ configuration }}
          export KUBECONFIG=/etc/kubernetes/admin.conf
          END
        caughtBy: [kubectl, network]
debrief: |
  `kubeadm init` checks the machine, makes the certificates and kubeconfigs, writes four static pods, and waits for the
  kubelet to run them. It then installs kube-proxy and CoreDNS. It installs no pod network, so the node stays NotReady and
  CoreDNS stays Pending until you do.

  The two ranges cannot easily be changed afterwards, and must overlap neither each other nor the machines' own network.
  A real machine also needs its swap off, or a kubelet that tolerates it, and the same cgroup driver in the kubelet and the
  runtime. `crictl info` shows whether the runtime is ready, and so does `ctr version`.
