format: 1
title: A Ready node that gets no pods
domain: troubleshooting
topics: [sick-nodes]
minutes: 4
docs: https://kubernetes.io/docs/concepts/architecture/nodes/
needs: [two-nodes, cluster-wide]
vars:
  app: {pick: [transcoder, packager, profiler, crawler, sampler]}
  pool: {pick: [batch, media, analytics]}
  ticket: {between: [1100, 1999]}
nodes:
  - name: "{{ nodes[1].name }}"
    labels: {podlab/pool: "{{ pool }}"}
    taints: ["podlab/maintenance=ticket-{{ ticket }}:NoSchedule"]
learner:
  nodes: ["{{ nodes[1].name }}"]
  nodeLabels: [podlab/pool]
  nodeTaints: [podlab/maintenance]
setup:
  - run: kubectl cordon {{ nodes[1].name }}
  - cka-idle-node.yaml
outcome:
  - pods: deployment/{{ app }}
    scheduled: false
steps:
  - id: task
    text: |
      Maintenance on the node `{{ nodes[1].name }}` is over, but it gets no new pods. The Deployment
      `{{ app }}` can run only there, and its pod is Pending.

      Undo everything that the maintenance left on the node to keep pods away. The pod of `{{ app }}`
      must become Ready on that node.

      Do not change the Deployment's pod template. A taint `podlab/reserved`, if the node has one,
      belongs to the exam and is not part of this task.
    checks:
      - id: schedulable
        says: The node is not marked unschedulable
        points: 2
        object: node/{{ nodes[1].name }}
        fields: {spec.unschedulable: {set: false}}
      - id: untainted
        says: Nothing else from the maintenance keeps pods away
        points: 2
        conceal: true
        object: node/{{ nodes[1].name }}
        fields: {"spec.taints[?@.key=='podlab/maintenance']": {set: false}}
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
      - Read `Unschedulable` and `Taints` in `kubectl describe node {{ nodes[1].name }}`.
      - Run `kubectl uncordon {{ nodes[1].name }}` and `kubectl taint node {{ nodes[1].name }} podlab/maintenance-`.
    oneEndState: true
    solutions:
      - name: uncordon the node, and remove the taint
        run: |
          kubectl uncordon {{ nodes[1].name }}
          kubectl taint node {{ nodes[1].name }} podlab/maintenance-
      - name: remove the taint, and patch the node's spec
        run: |
          kubectl taint node {{ nodes[1].name }} podlab/maintenance:NoSchedule-
          kubectl patch node {{ nodes[1].name }} -p '{"spec": {"unschedulable": false}}'
    cheats:
      - name: uncordon, and look no further
        run: kubectl uncordon {{ nodes[1].name }}
        caughtBy: [untainted, runs]
      - name: tolerate everything
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"tolerations": [{"operator": "Exists"}]}}}}'
        caughtBy: same-pods
      - name: remove both taints, and leave the cordon
        run: kubectl taint node {{ nodes[1].name }} podlab/maintenance- node.kubernetes.io/unschedulable-
        caughtBy: schedulable
debrief: |
  The node was cordoned, and also had the taint `podlab/maintenance`. `kubectl get nodes` shows a cordon as
  `SchedulingDisabled`, and shows no taints. The scheduler's event gives only the first reason for each node, so
  the second appears once the first is gone.

  `kubectl cordon` and `kubectl drain` set `spec.unschedulable`, and a controller mirrors it as the taint
  `node.kubernetes.io/unschedulable`. Removing that taint achieves nothing: use `kubectl uncordon`.

  In the exam, read the top of `kubectl describe node` once, and confirm with `kubectl get pods -o wide`.
