format: 1
title: A new machine waits to join
domain: architecture
topics: [kubeadm, preparing-machines]
minutes: 9
docs: https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/adding-linux-nodes/
needs: [control-plane, unjoined-worker]
vars:
  app: {pick: [thermometer, power-meter, fan-monitor, door-sensor, disk-watcher]}
  rack: {between: [10, 99]}
  fault: {pick: [forwarding, runtime]}
  remedy: "{% if fault == 'forwarding' %}sysctl -w net.ipv4.ip_forward=1{% else %}systemctl enable --now containerd{% endif %}"
timeout: 5m
setup:
  - run: |
      ssh node01 "{% if fault == 'forwarding' %}sysctl -w net.ipv4.ip_forward=0{% else %}systemctl disable --now containerd{% endif %}"
      kubectl -n kube-system delete secrets --field-selector type=bootstrap.kubernetes.io/token
  - cka-own-agent.yaml
steps:
  - id: task
    text: |
      The machine `node01` has kubeadm, and is not yet part of the cluster. It was not prepared quite right, and the
      token from the cluster's first day is gone. `ssh controlplane` and `ssh node01` in podlab's shell, or
      `podlab node NAME`, open the two machines.

      1. Join it to the cluster. It must be Ready, and forward the pods' packets.
      2. Label it `rack=r{{ rack }}`, so that the pod of `{{ app }}`, in `{{ namespace }}`, becomes Ready on it.

      Do not change the Deployment's pod template.
    checks:
      - id: joined
        says: The machine has joined, is Ready, and forwards packets
        points: 4
        all:
          - {object: node/node01, condition: {type: Ready}}
          - {pods: daemonset/kube-proxy -n kube-system, count: 2, ready: true}
          - {says: It forwards packets, script: {node: node01, run: sysctl net.ipv4.ip_forward, output: {text: net.ipv4.ip_forward = 1}}}
      - id: runs
        says: The pod is Ready on that node
        points: 2
        pods: deployment/{{ app }}
        placement: {node: node01}
        ready: true
    guards:
      - id: same-pods
        says: The Deployment keeps its pod template
        unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
    hints:
      - On `controlplane`, `kubeadm token create --print-join-command` prints the command to run on `node01`.
      - Its preflight check names what is wrong with the machine. Run `{{ remedy }}` there, and join again.
    solutions:
      - name: with a new token
        run: |
          join=$(ssh controlplane kubeadm token create --print-join-command)
          ssh node01 "{{ remedy }} && $join"
          kubectl wait --for=create --timeout=3m node/node01
          kubectl label node node01 rack=r{{ rack }}
      - name: with a discovery file, and the label in the kubelet's flags
        run: |
          ssh controlplane cat /etc/kubernetes/admin.conf | ssh node01 'cat >/root/discovery.conf'
          ssh node01 bash -e <<'END'
          {{ remedy }}
          echo KUBELET_EXTRA_ARGS=--node-labels=rack=r{{ rack }} >/etc/default/kubelet
          kubeadm join --discovery-file /root/discovery.conf
          rm /root/discovery.conf
          END
    cheats:
      - name: create the Node by hand
        run: |
          printf 'apiVersion: v1\nkind: Node\nmetadata: {name: node01, labels: {rack: r{{ rack }}, kubernetes.io/hostname: node01}}\n' | kubectl create -f -
        caughtBy: [joined, runs]
        costs: 6
      - name: let the pod run on the control plane
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"nodeSelector": null}}}}'
        caughtBy: same-pods
debrief: |
  {% if fault == 'forwarding' %}The machine did not forward packets{% else %}The machine's container runtime was not running{% endif %}, and kubeadm's preflight check said so.
  Mend what such a check names, and do not pass `--ignore-preflight-errors` to get past it.

  A bootstrap token lasts 24 hours. It lets the new kubelet ask for a certificate of its own, and the hash in the command
  lets the machine trust the cluster in turn. The node is Ready only once the pod network's DaemonSet has reached it. After
  a join that failed halfway, run `kubeadm reset` before the next.
