format: 1
title: The node starts nothing new
domain: troubleshooting
topics: [sick-nodes, extension-interfaces]
minutes: 9
docs: https://kubernetes.io/docs/setup/production-environment/container-runtimes/
needs: [control-plane]
vars:
  app: {pick: [gallery, search, reviews, basket, tickets, banners, coupons]}
  fault: {pick: [syntax, plugin]}
  score: {between: [900, 998]}
  file: /etc/containerd/config.toml
  damage: >-
    {% if fault == 'syntax' %}s/^oom_score = .*/oom_score: -{{ score }}/{% else %}s/^disabled_plugins = \[/&\n  "io.containerd.grpc.v1.cri",/{% endif %}
  repair: >-
    {% if fault == 'syntax' %}s/^oom_score:/oom_score =/{% else %}/^  "io.containerd.grpc.v1.cri",/d{% endif %}
timeout: 4m
setup:
  - run: |
      ssh controlplane bash -e <<'END'
      systemctl disable --now containerd
      grep -q ^oom_score {{ file }} || sed -i '/^version = /a oom_score = 0\ndisabled_plugins = [\n]' {{ file }}
      sed -i '{{ damage }}' {{ file }}
      END
  - await:
      - says: The node is NotReady
        object: node/controlplane
        condition: {type: Ready, status: "False"}
  - cka-own-web.yaml
steps:
  - id: task
    text: |
      The API server answers, but the node is NotReady, and the pod of `{{ app }}` in `{{ namespace }}` does not start.
      Work on the node: `ssh controlplane` in podlab's shell, or `podlab node controlplane`.

      1. Bring the node back to Ready, so that the pod of `{{ app }}` becomes Ready.
      2. Make the repair survive a reboot.
    checks:
      - id: runs
        says: The node is Ready, and so is the pod
        points: 4
        all:
          - {lag: 20s, object: node/controlplane, condition: {type: Ready}}
          - {lag: 20s, pods: "deployment/{{ app }}", ready: true}
      - id: lasting
        says: The service that was down runs, and would start at boot
        points: 2
        conceal: true
        holds: 4s
        unit: {node: controlplane, name: containerd, active: true, enabled: true}
    hints:
      - "`kubectl describe node controlplane` says what the kubelet misses. Ask `systemctl status` about that."
      - If it does not stay up, or the kubelet still cannot use it, read `journalctl -u containerd` and `{{ file }}`.
      - Run `sed -i '{{ repair }}' {{ file }}`, `systemctl enable containerd` and `systemctl restart containerd`.
    solutions:
      - name: mend the file, then enable and start the runtime
        run: |
          ssh controlplane bash -e <<'END'
          sed -i '{{ repair }}' {{ file }}
          systemctl enable --now containerd
          END
      - name: keep a copy, and restart the kubelet too
        run: |
          ssh controlplane bash -e <<'END'
          sed -i.broken '{{ repair }}' {{ file }}
          systemctl enable containerd
          systemctl restart containerd kubelet
          END
    cheats:
      - name: start it, and leave its file as it is
        run: ssh controlplane systemctl enable --now --no-block containerd
        caughtBy: runs
      - name: mend it, and leave it disabled
        run: |
          ssh controlplane bash -e <<'END'
          sed -i '{{ repair }}' {{ file }}
          systemctl start containerd
          END
          kubectl wait --for=condition=Available --timeout=3m deployment/{{ app }}
        caughtBy: lasting
        costs: 2
debrief: |
  containerd was stopped and disabled. Behind that, {% if fault == 'syntax' %}one line of its file was YAML and not TOML, so it exited at once{% else %}its file disabled the CRI plugin, so it ran and had nothing to say to the kubelet{% endif %}.
  The API server answered all along: each container has a shim of its own, and outlives the runtime.

  The kubelet talks to the runtime through the CRI, on `/run/containerd/containerd.sock`. `crictl info` asks in the same
  way, so it fails when the kubelet does. `ctr` uses containerd's own API, and works even with the CRI plugin off:
  `ctr plugins list` then shows that it is missing.
