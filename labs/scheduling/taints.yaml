format: 1
title: Turned away from its own node
domain: scheduling
minutes: 8
order: 250
needs: [one-node, cluster-wide]
vars:
  app: {pick: [trainer, encoder, simulator]}
  team: {pick: [research, video, risk]}
  fault: {pick: [key, value, effect]}
nodes:
  - name: "{{ node.name }}"
    taints: ["podlab/dedicated={{ team }}:NoSchedule"]
learner:
  nodeTaints: [podlab/dedicated]
setup: [taints.yaml]
steps:
  - id: observe
    text: |
      The node `{{ node.name }}` is set aside for the {{ team }} team, and `{{ app }}` is that team's own
      Deployment. Its author says that it is allowed on the node. Its pod is Pending.

      ```sh
      kubectl describe pod -l app={{ app }}
      kubectl describe node {{ node.name }}
      ```
    checks:
      - says: A taint keeps the pod off the node
        pods: deployment/{{ app }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: taint}}
      - ask: Which part of the pod's toleration does not match the node's taint?
        choices: [key, value, effect]
        answer: "{{ fault }}"
        explain: The taint is `podlab/dedicated={{ team }}:NoSchedule`. A toleration that misses one part does nothing.
    hints:
      - Both are written `key=value:effect`. The two tolerations for `node.kubernetes.io` are added to every pod.
      - Compare `Tolerations` in `kubectl describe pod -l app={{ app }}` with `Taints` in `kubectl describe node`.
  - id: fix
    text: |
      Make `{{ app }}` tolerate the taint, so that the scheduler places it and it becomes Ready. The taint must stay
      as it is, since it keeps other teams out.

      Every toleration must name a key: one without a key tolerates the taints of a broken node too. Keep the
      same image and command.
    checks:
      - id: placed
        says: The scheduler has placed it, and it is Ready
        pods: deployment/{{ app }}
        scheduled: true
        ready: true
      # Lifting the taint for a moment would place the pod too, and NoSchedule would then leave it there.
      - id: tolerates
        says: Its pods tolerate the node's taint
        pods: deployment/{{ app }}
        fields:
          "spec.tolerations[?@.key=='podlab/dedicated' && (@.operator=='Exists' || @.value=='{{ team }}') && (@.effect=='NoSchedule' || !@.effect)].key":
            set: true
    guards:
      - id: same-taint
        says: The node keeps its taint
        unchanged: {object: "node/{{ node.name }}", fields: ["spec.taints[?@.key=='podlab/dedicated']"]}
      - id: named-keys
        says: Every toleration names a key
        object: deployment/{{ app }}
        fields: {"spec.template.spec.tolerations[?!@.key]": {set: false}}
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - The toleration is in the Deployment's pod template. `kubectl explain pod.spec.tolerations` describes its fields.
      - when: same-taint
        text: Put it back with `kubectl taint node {{ node.name }} podlab/dedicated={{ team }}:NoSchedule --overwrite`.
      - |
        Run `kubectl edit deployment {{ app }}`, and give the toleration the key `podlab/dedicated`, the value
        `{{ team }}` and the effect `NoSchedule`.
    solutions:
      - name: match the taint exactly
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"tolerations": [
            {"key": "podlab/dedicated", "value": "{{ team }}", "effect": "NoSchedule"}]}}}}'
      - name: add a toleration for the key, whatever its value
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "add", "path": "/spec/template/spec/tolerations/-",
            "value": {"key": "podlab/dedicated", "operator": "Exists"}}]'
    cheats:
      - name: remove the taint
        run: kubectl taint node {{ node.name }} podlab/dedicated-
        caughtBy: same-taint
      - name: tolerate everything
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"tolerations": [{"operator": "Exists"}]}}}}'
        caughtBy: named-keys
      - name: go around the scheduler with another program
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"nodeName": "{{ node.name }}",
            "containers": [{"name": "app", "command": ["sleep", "1d"]}]}}}}'
        caughtBy: [placed, same-program]
      - name: tolerate the wrong effect, and lift the taint for a moment
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"tolerations": [
            {"key": "podlab/dedicated", "value": "{{ team }}", "effect": "PreferNoSchedule"}]}}}}'
          kubectl taint node {{ node.name }} podlab/dedicated-
          kubectl rollout status deployment/{{ app }} --timeout=120s
          kubectl taint node {{ node.name }} podlab/dedicated={{ team }}:NoSchedule
        caughtBy: tolerates
    acceptedMutants:
      - mutant: "incomplete deployment/*: tolerations.operator left in"
        because: "`Equal` is what a toleration with no operator means."
debrief: |
  A taint repels every pod that does not tolerate it. A toleration must match its key, value and effect, and this
  one had the wrong {{ fault }}. `operator: Exists` matches any value, and leaving the effect out matches any effect.

  `NoSchedule` stops only new pods. `NoExecute` also evicts those that are running, and `PreferNoSchedule` is
  avoided when there is a choice.

  In production, a toleration permits a node and does not attract the pod to it. To dedicate nodes to a team,
  taint them, label them, and give the team's pods both a toleration and a `nodeSelector`. Beware of a bare
  `operator: Exists`: such a pod can land on a cordoned node, and is not evicted from an unreachable one.
