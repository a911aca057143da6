format: 1
title: A node has gone quiet
domain: troubleshooting
topics: [sick-nodes]
minutes: 5
docs: https://kubernetes.io/docs/tasks/debug/debug-cluster/
needs: [two-nodes, node-shell, cluster-wide]
vars:
  app: {pick: [thermometer, power-meter, fan-monitor, door-sensor, disk-watcher]}
  rack: {between: [10, 99]}
learner:
  nodes: ["{{ nodes[1].name }}"]
timeout: 4m
setup:
  - run: |
      kubectl cordon {{ nodes[1].name }}
      podlab node {{ nodes[1].name }} -- systemctl stop kubelet
  # The scheduler goes by the taint, which follows the condition.
  - await:
      - says: The node is NotReady
        object: node/{{ nodes[1].name }}
        condition: {type: Ready, status: Unknown}
        fields: {"spec.taints[?@.key=='node.kubernetes.io/unreachable' && @.effect=='NoSchedule']": {set: true}}
  - cka-node-not-ready.yaml
outcome:
  - pods: deployment/{{ app }}
    scheduled: false
steps:
  - id: task
    text: |
      The node `{{ nodes[1].name }}` is NotReady. The Deployment `{{ app }}` watches rack {{ rack }} and can
      run only there, so its pod is Pending. `podlab node {{ nodes[1].name }}` gives you a root shell on
      the node.

      Bring the node back into service. It must be Ready and open to new pods, and the pod of
      `{{ app }}` must be Ready on it.

      Do not change the Deployment's pod template.
    checks:
      - id: node-ready
        says: The node is Ready
        points: 3
        object: node/{{ nodes[1].name }}
        condition: {type: Ready}
      - id: schedulable
        says: The node is open to new pods
        object: node/{{ nodes[1].name }}
        fields: {spec.unschedulable: {set: false}}
      - id: runs
        says: The pod is Ready on that node
        points: 2
        pods: deployment/{{ app }}
        placement: {node: "{{ nodes[1].name }}"}
        ready: true
    guards:
      - id: same-pods
        says: The Deployment keeps its pod template
        unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
    hints:
      - "`Conditions` in `kubectl describe node {{ nodes[1].name }}` says who stopped reporting. Ask `systemctl` about it."
      - Run `podlab node {{ nodes[1].name }} -- systemctl start kubelet`, then `kubectl uncordon {{ nodes[1].name }}`.
    oneEndState: true
    solutions:
      - name: start the kubelet, and uncordon the node
        run: |
          podlab node {{ nodes[1].name }} -- systemctl start kubelet
          kubectl uncordon {{ nodes[1].name }}
      - name: patch the node's spec, and restart the kubelet
        run: |
          kubectl patch node {{ nodes[1].name }} -p '{"spec": {"unschedulable": false}}'
          podlab node {{ nodes[1].name }} -- systemctl restart kubelet
    cheats:
      - name: uncordon the node, and leave it down
        run: kubectl uncordon {{ nodes[1].name }}
        caughtBy: node-ready
      - name: let the pod run elsewhere
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"affinity": null}}}}'
        caughtBy: [same-pods, runs]
      - name: start the kubelet, and leave the cordon
        run: |
          podlab node {{ nodes[1].name }} -- systemctl start kubelet
          kubectl wait node/{{ nodes[1].name }} --for=condition=Ready --timeout=120s
        caughtBy: [schedulable, runs]
debrief: |
  Someone had cordoned the node and stopped its kubelet. With no heartbeat, the node controller set every
  condition to `Unknown` and tainted the node `node.kubernetes.io/unreachable`. That taint goes by itself once the
  kubelet reports again. The cordon stays until you lift it.

  In the exam, `Kubelet stopped posting node status` sends you to the node, and to `systemctl status kubelet`. If
  it is inactive, start it, and use `systemctl enable --now kubelet` where the repair must survive a reboot. If it
  will not stay up, read `journalctl -u kubelet`. Leave the node's shell before the next task.
