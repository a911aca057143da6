format: 1
title: New pods stay Pending, with no event
domain: troubleshooting
topics: [sick-components]
minutes: 6
docs: https://kubernetes.io/docs/tasks/debug/debug-cluster/
needs: [control-plane]
vars:
  app: {pick: [gallery, search, reviews, basket, tickets, banners, coupons]}
  fault: {pick: [kubeconfig, command, indent]}
  suffix: {pick: [config, cfg, yaml, conf.old]}
  manifest: /etc/kubernetes/manifests/kube-scheduler.yaml
  damage: >-
    {% if fault == 'kubeconfig' %}/- --kubeconfig=/s/scheduler.conf$/scheduler.{{ suffix }}/{% elif fault == 'command' %}s/- kube-scheduler$/- kube-schedular/{% else %}s/^  hostNetwork:/   hostNetwork:/{% endif %}
  repair: >-
    {% if fault == 'kubeconfig' %}/- --kubeconfig=/s/scheduler.{{ suffix }}$/scheduler.conf/{% elif fault == 'command' %}s/- kube-schedular$/- kube-scheduler/{% else %}s/^   hostNetwork:/  hostNetwork:/{% endif %}
timeout: 4m
setup:
  # The kubelet keeps the old pod of a manifest that it cannot read, so that pod goes first.
  - run: |
      ssh controlplane bash -e <<'END'
      mv {{ manifest }} /tmp/manifest
      while pgrep -x kube-scheduler >/dev/null; do sleep 1; done
      sed -i '{{ damage }}' /tmp/manifest
      mv /tmp/manifest {{ manifest }}
      END
  - cka-own-web.yaml
outcome:
  - {pods: "deployment/{{ app }}", fields: {spec.nodeName: {set: false}}}
  - says: The scheduler no longer shows Ready
    any:
      - {object: pods -l component=kube-scheduler -n kube-system, absent: true}
      - {pods: pods -l component=kube-scheduler -n kube-system, ready: false}
steps:
  - id: task
    text: |
      The pod of the Deployment `{{ app }}`, in the namespace `{{ namespace }}`, is Pending on an idle cluster. So is
      every other new pod. `ssh controlplane` in podlab's shell, or `podlab node controlplane`, opens the node.

      Mend the component that is at fault, so that its pod in `kube-system` is Ready again. It must then place the
      pod of `{{ app }}`, and that must be Ready.

      Do not change the Deployment's pod template.
    checks:
      - id: component
        says: The component that was at fault is Ready
        points: 3
        conceal: true
        pods: pods -l component=kube-scheduler -n kube-system
        ready: true
      - id: placed
        says: The cluster has placed the pod, and it is Ready
        points: 3
        pods: deployment/{{ app }}
        ready: true
        event: {reason: Scheduled}
    guards:
      - id: same-pods
        says: The Deployment keeps its pod template
        unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
    hints:
      - A pod that does not fit has a `FailedScheduling` event. This one has none, so nobody has looked at it.
      - |
        `kubectl -n kube-system get pods` shows the scheduler, or its absence. Its log, its events or
        `journalctl -u kubelet` on the node say why.
      - On the node, run `sed -i '{{ repair }}' {{ manifest }}`.
    oneEndState: true
    solutions:
      - name: mend the manifest in place
        run: |
          ssh controlplane bash -e <<'END'
          sed -i '{{ repair }}' {{ manifest }}
          END
      - name: mend a copy, put it in place, and replace the pod
        run: |
          ssh controlplane bash -e <<'END'
          sed '{{ repair }}' {{ manifest }} >/root/scheduler.yaml
          cp /root/scheduler.yaml {{ manifest }}
          END
          kubectl delete pods -l app={{ app }}
    cheats:
      - name: bind the pod by hand
        run: |
          pod=$(kubectl get pods -l app={{ app }} -o name)
          echo "{apiVersion: v1, kind: Binding, metadata: {name: ${pod#pod/}}, target: {kind: Node, name: controlplane}}" >binding.yaml
          (echo ---; cat binding.yaml) | kubectl create -f -
        caughtBy: [component, placed]
        costs: 6
      - name: bind the pod by hand, and mend the scheduler afterwards
        run: |
          pod=$(kubectl get pods -l app={{ app }} -o name)
          echo "{apiVersion: v1, kind: Binding, metadata: {name: ${pod#pod/}}, target: {kind: Node, name: controlplane}}" >binding.yaml
          (echo ---; cat binding.yaml) | kubectl create -f -
          ssh controlplane bash -e <<'END'
          sed -i '{{ repair }}' {{ manifest }}
          END
          until kubectl -n kube-system wait pods -l component=kube-scheduler --for=condition=Ready; do sleep 2; done
        caughtBy: placed
        costs: 3
      - name: name the node in the template
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"nodeName": "controlplane"}}}}'
        caughtBy: same-pods
debrief: |
  {% if fault == 'kubeconfig' %}The scheduler was told to read a kubeconfig that does not exist, and its log said so.{% elif fault == 'command' %}The scheduler's command was misspelt. The container never started, so it had no log, and only its events told.{% else %}One line of the scheduler's manifest was indented wrongly. There was no pod at all, and only the kubelet's journal told.{% endif %}
  A Pending pod with no event has not been considered by any scheduler. Running pods do not notice.

  The three places to look are the pod's log, its events, and `journalctl -u kubelet`. Editing the pod through the API
  does nothing: it only mirrors the file. In the exam, `crictl ps -a` on the node also shows a container that has exited.
