format: 1
title: A worker was left out of the upgrade
domain: architecture
topics: [lifecycle, kubeadm]
minutes: 8
docs: https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/upgrading-linux-nodes/
needs: [control-plane, worker, node-tools]
vars:
  app: {pick: [thermometer, power-meter, fan-monitor, door-sensor, disk-watcher]}
  rack: {between: [10, 99]}
  sources: /etc/apt/sources.list.d/kubernetes.list
timeout: 5m
setup:
  - run: |
      kubectl label node node01 rack=r{{ rack }}
      ssh node01 bash -e <<'END'
      sed -i 's/v1.34/v1.33/' {{ sources }}
      dpkg -i /opt/podlab/packages/v1.33/kube{adm,let}_*.deb
      apt-mark hold kubeadm kubelet
      systemctl restart kubelet
      END
  - cka-own-agent.yaml
  - await: [{pods: "deployment/{{ app }}", ready: true}]
  - run: kubectl get pods -o 'jsonpath={.items[0].metadata.uid}' | ssh node01 'mkdir -p /var/lib/podlab && cat >/var/lib/podlab/first.uid'
outcome:
  - {object: node/node01, fields: {status.nodeInfo.kubeletVersion: {contains: v1.33}}}
steps:
  - id: task
    text: |
      The control plane runs v1.34.3, and the worker `node01` still runs 1.33. Its apt repository is a folder on the
      machine, with one subfolder for each minor version. `ssh node01` in podlab's shell, or `podlab node node01`, opens it.

      1. Bring its kubeadm and its kubelet to v1.34.3, and leave both packages held.
      2. Drain the node before its kubelet restarts. Afterwards it must be Ready and open to new pods, and a new pod of
         `{{ app }}`, in `{{ namespace }}`, must be Ready on it.
    checks:
      - id: kubelet
        says: The node runs kubelet v1.34.3, and is Ready
        points: 3
        object: node/node01
        condition: {type: Ready}
        fields: {status.nodeInfo.kubeletVersion: {contains: v1.34.3}}
      - id: held
        says: The two packages are held at 1.34.3
        script:
          node: node01
          run: dpkg-query -W -f '${Package} ${Version} ${db:Status-Want}, ' kubeadm kubelet
          output: {text: "kubeadm 1.34.3-1.1 hold, kubelet 1.34.3-1.1 hold,"}
      - id: drained
        says: The node was drained, and a new pod is Ready on it
        points: 2
        all:
          - {object: node/node01, fields: {spec.unschedulable: {set: false}}}
          - {pods: "deployment/{{ app }}", ready: true, placement: {node: node01}}
          - says: The first pod is gone
            script:
              node: node01
              run: |
                [ ! -d "/var/lib/kubelet/pods/$(cat /var/lib/podlab/first.uid)" ] || { echo "the node still has the first pod"; exit 1; }
    hints:
      - kubectl works where you are and on `controlplane`. apt, kubeadm and systemctl are for `node01`.
      - |
        On `node01`, put `v1.34` into `{{ sources }}`, install kubeadm and run `kubeadm upgrade node`. Then
        `kubectl drain node01 --ignore-daemonsets`, install and restart the kubelet, and `kubectl uncordon node01`.
    oneEndState: true
    solutions:
      - name: as the documentation has it
        run: |
          ssh node01 bash -e <<'END'
          sed -i 's/v1.33/v1.34/' {{ sources }}
          apt-get update
          apt-mark unhold kubeadm kubelet
          apt-get install -y kubeadm='1.34.3-*' </dev/null
          kubeadm upgrade node
          END
          kubectl drain node01 --ignore-daemonsets
          ssh node01 bash -e <<'END'
          apt-get install -y kubelet='1.34.3-*' </dev/null
          apt-mark hold kubeadm kubelet
          systemctl daemon-reload
          systemctl restart kubelet
          END
          kubectl uncordon node01
      - name: drain first, and install both at once
        run: |
          kubectl drain node01 --ignore-daemonsets
          ssh node01 bash -e <<'END'
          dpkg -i /opt/podlab/packages/v1.34/kube{adm,let}_*.deb
          apt-mark hold kubeadm kubelet
          kubeadm upgrade node
          systemctl restart kubelet
          END
          kubectl uncordon node01
    cheats:
      - name: install the packages, and restart nothing
        run: ssh node01 'dpkg -i /opt/podlab/packages/v1.34/kube{adm,let}_*.deb && apt-mark hold kubeadm kubelet'
        caughtBy: kubelet
        costs: 5
      - name: drain the node, and leave it cordoned
        run: kubectl drain node01 --ignore-daemonsets
        caughtBy: drained
      - name: upgrade the kubelet, and hold the old kubeadm
        run: ssh node01 'dpkg -i /opt/podlab/packages/v1.34/kubelet_*.deb && apt-mark hold kubeadm kubelet'
        caughtBy: held
debrief: |
  On a worker, `kubeadm upgrade node` only fetches the kubelet's new configuration. The version in `kubectl get nodes` is
  that of the running kubelet, so it changes at the restart and not at the install. Drain first: a kubelet of a new minor
  version may restart the containers that it finds.

  The slip to avoid in the exam is the wrong machine. `kubectl drain` needs an administrator's kubeconfig, which a worker
  does not have, and `apt-get` must run on the worker. Look at your prompt.
