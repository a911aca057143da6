format: 1
title: A node did not come back after a change
domain: troubleshooting
topics: [sick-nodes]
minutes: 8
docs: https://kubernetes.io/docs/tasks/administer-cluster/kubelet-config-file/
needs: [two-nodes, node-shell, cluster-wide]
vars:
  app: {pick: [link-monitor, smoke-sensor, ups-watcher, cable-tester, leak-sensor]}
  rack: {between: [10, 99]}
  typo: {pick: [Webhok, WebHook, Webhooks]}
  # Not clientCAFile: with that line deleted the node is Ready and refuses the API server, which no check can fail.
  fault: {pick: [mode, apiVersion, maxPods]}
  damage: >-
    {% if fault == 'mode' %}s/mode: Webhook/mode: {{ typo }}/{% elif fault == 'apiVersion' %}/^apiVersion:/s/v1beta1/v2beta1/{% else %}$a maxPods: "110"{% endif %}
  repair: >-
    {% if fault == 'mode' %}s/mode: {{ typo }}/mode: Webhook/{% elif fault == 'apiVersion' %}s/v2beta1/v1beta1/{% else %}/^maxPods: "110"/d{% endif %}
learner:
  nodes: ["{{ nodes[1].name }}"]
timeout: 4m
setup:
  - run: |
      podlab node {{ nodes[1].name }} -- sed -i '{{ damage }}' /var/lib/kubelet/config.yaml
      podlab node {{ nodes[1].name }} -- systemctl restart kubelet || true
  # The scheduler goes by the taint, which follows the condition.
  - await:
      - says: The node is NotReady
        object: node/{{ nodes[1].name }}
        condition: {type: Ready, status: Unknown}
        fields: {"spec.taints[?@.key=='node.kubernetes.io/unreachable' && @.effect=='NoSchedule']": {set: true}}
  # Its errors are in the journal by now, and restarting it for a whole exam would cost the other tasks CPU.
  - run: podlab node {{ nodes[1].name }} -- systemctl stop kubelet
  - cka-node-after-change.yaml
outcome:
  - pods: deployment/{{ app }}
    scheduled: false
steps:
  - id: task
    text: |
      A colleague changed a file on the node `{{ nodes[1].name }}`, saw it turn NotReady, and gave up.
      The Deployment `{{ app }}` can run only there. `podlab node {{ nodes[1].name }}` gives you a
      root shell on the node.

      1. Repair the node. It must be Ready, and the pod of `{{ app }}` must be Ready on it.
      2. Record the name of the field that was wrong, as the file spells it, under the key `field`
         of a new ConfigMap, `incident`.

      Do not change the Deployment's pod template.
    checks:
      - id: node-ready
        says: The node is Ready
        points: 3
        object: node/{{ nodes[1].name }}
        condition: {type: Ready}
      - id: runs
        says: The pod is Ready on that node
        points: 2
        pods: deployment/{{ app }}
        placement: {node: "{{ nodes[1].name }}"}
        ready: true
      - id: recorded
        says: The ConfigMap `incident` names the field that was wrong
        conceal: true
        object: configmap/incident
        fields: {data.field: {matches: '(?i)\A\s*({% if fault == "mode" %}authorization|authorization\.mode|{% endif %}{{ fault }})\s*\z'}}
    guards:
      - id: same-pods
        says: The Deployment keeps its pod template
        unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
    hints:
      - Starting the kubelet is not enough. On the node, `journalctl -u kubelet` says why it exits.
      - |
        Its settings are in `/var/lib/kubelet/config.yaml`, and it reads them only when it starts. If the node has no
        editor, `podlab node {{ nodes[1].name }} --edit /var/lib/kubelet/config.yaml` opens the file in yours.
      - |
        On the node, run `sed -i '{{ repair }}' /var/lib/kubelet/config.yaml` and `systemctl restart kubelet`.
        Then, outside it, run `kubectl create configmap incident --from-literal=field={{ fault }}`.
    solutions:
      - name: correct the file in place, and restart the kubelet
        run: |
          podlab node {{ nodes[1].name }} -- sed -i '{{ repair }}' /var/lib/kubelet/config.yaml
          podlab node {{ nodes[1].name }} -- systemctl restart kubelet
          kubectl create configmap incident --from-literal=field={{ fault }}
      - name: correct a copy, put it back, and start the kubelet
        run: |
          podlab node {{ nodes[1].name }} -- cat /var/lib/kubelet/config.yaml >broken.yaml
          sed '{{ repair }}' broken.yaml >config.yaml
          podlab node {{ nodes[1].name }} -- tee /var/lib/kubelet/config.yaml <config.yaml >/dev/null
          podlab node {{ nodes[1].name }} -- systemctl start kubelet
          echo {{ fault }} >field
          kubectl create configmap incident --from-file=field
    cheats:
      - name: name every likely field, and repair nothing
        run: kubectl create configmap incident --from-literal=field='apiVersion mode maxPods'
        caughtBy: recorded
      - name: let the pod run elsewhere
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"affinity": null}}}}'
        caughtBy: [same-pods, runs]
      - name: correct the file, and leave the kubelet stopped
        run: |
          podlab node {{ nodes[1].name }} -- sed -i '{{ repair }}' /var/lib/kubelet/config.yaml
          kubectl create configmap incident --from-literal=field={{ fault }}
        caughtBy: [node-ready, runs]
debrief: |
  In `/var/lib/kubelet/config.yaml`, `{{ fault }}`
  {% if fault == 'mode' %}under `authorization` was `{{ typo }}`, and must be `Webhook`. `AlwaysAllow` starts too, but opens the kubelet to everyone who can sign in{% elif fault == 'apiVersion' %}named a version that the kubelet does not know{% else %}was in quotes, which makes it text where a number is needed{% endif %}.
  The kubelet exited at each start, before it reported anything, so the cluster showed only silence.

  In the exam, run `systemctl restart kubelet`, then `journalctl -u kubelet | tail`. The last error names the file
  or the field. On a kubeadm node, the other places to look are `/etc/kubernetes/kubelet.conf`, for the API server's
  address and the credentials, and the unit's files, which `systemctl cat kubelet` shows.
