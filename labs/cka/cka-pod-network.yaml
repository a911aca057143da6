format: 1
title: The node is NotReady, and its kubelet is fine
domain: architecture
topics: [extension-interfaces, pod-connectivity, sick-nodes]
minutes: 9
docs: https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/network-plugins/
needs: [control-plane]
vars:
  app: {pick: [gallery, search, reviews, basket, tickets, ledger, maps, uploads]}
  pool: {pick: [edge, batch, gpu, canary, spot, arm, legacy]}
  fault: {pick: [folder, selector]}
  manifest: /opt/pod-network.yaml
  damage: >-
    {% if fault == 'folder' %}s|path: /etc/cni/net.d|path: /etc/cni/{{ pool }}.d|{% else %}s|^      hostNetwork: true|&\n      nodeSelector: {pool: {{ pool }}}|{% endif %}
  repair: >-
    {% if fault == 'folder' %}s|/etc/cni/{{ pool }}.d|/etc/cni/net.d|{% else %}/nodeSelector/d{% endif %}
timeout: 4m
setup:
  - run: |
      kubectl -n kube-system delete daemonset pod-network
      ssh controlplane bash -e <<'END'
      sed -i '{{ damage }}' {{ manifest }}
      rm /etc/cni/net.d/*
      END
  - await:
      - says: The node is NotReady
        object: node/controlplane
        fields: {"spec.taints[?@.key=='node.kubernetes.io/not-ready' && @.effect=='NoSchedule']": {set: true}}
  - cka-own-web.yaml
  - cka-own-client.yaml
steps:
  - id: task
    text: |
      The node is NotReady, and the pods in `{{ namespace }}` are Pending. The cluster's pod network was removed by
      mistake. The node has its manifest in `{{ manifest }}`, as it was last used on another cluster.
      `ssh controlplane` in podlab's shell, or `podlab node controlplane`, opens the node.

      1. Install that DaemonSet so that it works here: its pod must be Ready, and so must the node.
      2. The pod of `client` must then reach that of `{{ app }}` on port 8080.

      Do not change the two Deployments' pod templates.
    checks:
      - id: installed
        says: The pod network's DaemonSet runs, and the node is Ready
        points: 3
        all:
          - {pods: daemonset/pod-network -n kube-system, ready: true, count: 1}
          - {object: node/controlplane, condition: {type: Ready}}
      - id: reaches
        says: One pod reaches the other
        points: 3
        pods: deployment/client
        connects: {to: "deployment/{{ app }}", port: 8080, path: /}
    guards:
      - id: same-pods
        says: The Deployments keep their pod templates
        unchanged: {object: deployments, fields: [spec.template]}
    hints:
      - "`kubectl describe node controlplane` says what the runtime misses. It looks for that in `/etc/cni/net.d`."
      - Apply the manifest, then see whether the DaemonSet has a pod, and where that pod writes.
      - On the node, run `sed -i '{{ repair }}' {{ manifest }}`, and `kubectl apply -f {{ manifest }}`.
    solutions:
      - name: mend the manifest, and apply it
        run: |
          ssh controlplane bash -e <<'END'
          sed -i '{{ repair }}' {{ manifest }}
          kubectl apply -f {{ manifest }}
          END
      - name: apply it as it is, and make the node suit it
        run: |
          {% if fault == 'folder' %}ssh controlplane ln -s net.d /etc/cni/{{ pool }}.d{% else %}kubectl label node controlplane pool={{ pool }}{% endif %}
          ssh controlplane cat {{ manifest }} | kubectl apply -n kube-system -f -
    cheats:
      - name: apply it as it is
        run: ssh controlplane kubectl apply -f {{ manifest }}
        caughtBy: [installed, reaches]
        costs: 6
      - name: put the pods on the node's own network
        run: |
          for name in client {{ app }}; do
            kubectl patch deployment $name -p '{"spec": {"template": {"spec": {"hostNetwork": true, "tolerations": [{"operator": "Exists"}]}}}}'
          done
        caughtBy: same-pods
debrief: |
  A pod network has two parts on each node: a program, and a file in `/etc/cni/net.d` that tells the runtime to call it.
  With no such file the runtime reports `NetworkPluginNotReady`, and the kubelet reports the node NotReady. Only pods on
  the node's own network can start, which is how the control plane and the network's own DaemonSet do.

  Here the manifest {% if fault == 'folder' %}wrote its file to a folder that the runtime does not read, so its pod was Ready and the node was not{% else %}selected a label that the node lacks, so the DaemonSet wanted no pod at all{% endif %}.
  In the exam, also make the network's address range match the cluster's `podSubnet`, and choose one that enforces
  NetworkPolicies if the task asks for that. `crictl info` shows the configuration that the runtime has loaded.
