format: 1
title: The wrong pod on the special node
domain: workloads
topics: [scheduling]
minutes: 8
docs: https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
needs: [two-nodes, cluster-wide]
vars:
  special: "{{ nodes[1].name }}"
  app: {pick: [renderer, solver, transcoder]}
  guest: {pick: [newsletter, wiki, surveys]}
  team: {pick: [imaging, physics, broadcast]}
  hardware: {pick: [gpu, fpga, nvme]}
  terms: spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
nodes:
  - {name: "{{ node.name }}", labels: {podlab/hardware: plain}}
  - {name: "{{ nodes[1].name }}", labels: {podlab/hardware: "{{ hardware }}"}}
learner:
  nodes: ["{{ node.name }}", "{{ nodes[1].name }}"]
  nodeLabels: [podlab/hardware]
  nodeTaints: [podlab/tenant]
setup: [cka-taints-affinity.yaml]
outcome:
  - {pods: "deployment/{{ app }}", placement: {node: "{{ node.name }}"}}
  - {pods: "deployment/{{ guest }}", placement: {node: "{{ special }}"}}
steps:
  - id: task
    text: |
      The node labelled `podlab/hardware={{ hardware }}` was bought for the Deployment `{{ app }}`, but `{{ guest }}` runs
      there in its place.

      - Taint that node with `podlab/tenant={{ team }}`, so that no new pod is placed there unless it tolerates the
        taint. The taint must not evict pods that run there already.
      - Have `{{ app }}` tolerate that taint by its key and value, and not by a toleration of every taint.
      - Give `{{ app }}` a node affinity that allows only nodes with that label and value. Its rollout must be complete,
        with a Ready pod on that node.
      - `{{ guest }}` must have a Ready pod on another node. Do not change its pod template.

      Keep the images, commands and replicas, and the nodes' labels. Leave no node cordoned.
    checks:
      - id: tainted
        says: The node has the taint, which keeps new pods off and evicts none
        conceal: true
        object: node/{{ special }}
        fields:
          "spec.taints[?@.key=='podlab/tenant'].value": "{{ team }}"
          "spec.taints[?@.key=='podlab/tenant'].effect": NoSchedule
      - id: tolerates
        says: "{{ app }} tolerates the taint by its key and value"
        object: deployment/{{ app }}
        fields:
          "spec.template.spec.tolerations[?@.key=='podlab/tenant' && @.value=='{{ team }}' && (@.effect=='NoSchedule' || !@.effect)].key":
            set: true
          "spec.template.spec.tolerations[?!@.key].operator": {set: false}
      - id: drawn
        says: A node affinity holds {{ app }} to that hardware, and its pod is Ready there
        points: 2
        all:
          - says: Every term of its required node affinity allows that label and value alone
            object: deployment/{{ app }}
            fields:
              "{{ terms }}": {set: true}
              "{{ terms }}[?!@.matchExpressions[?@.key=='podlab/hardware' && @.operator=='In' && !@.values[?@!='{{ hardware }}']]]":
                set: false
          - says: Its rollout is complete, with a Ready pod on the node
            once: [tainted, tolerates]
            pods: deployment/{{ app }}
            rolledOut: true
            ready: true
            placement: {node: "{{ special }}"}
      - id: moved
        says: "{{ guest }} is Ready on another node"
        points: 2
        pods: deployment/{{ guest }}
        ready: true
        placement: {node: {not: "{{ special }}"}}
    guards:
      - id: same-rest
        says: The programs, the replicas, the template of {{ guest }} and the nodes' labels are as they were, and no node is cordoned
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
          - unchanged: {object: "deployment/{{ guest }}", fields: [spec.template, spec.replicas]}
          - unchanged: {object: "node/{{ node.name }}", fields: [metadata.labels, spec.unschedulable]}
          - unchanged: {object: "node/{{ special }}", fields: [metadata.labels, spec.unschedulable]}
    hints:
      - Run `kubectl get nodes -L podlab/hardware` and `kubectl get pods -o wide`. A toleration permits, and an affinity attracts.
      - {when: moved, text: "`NoSchedule` leaves running pods where they are. A pod that replaces one is scheduled afresh."}
      - |
        Run `kubectl taint node {{ special }} podlab/tenant={{ team }}:NoSchedule`. Add `tolerations` and a required
        `nodeAffinity` with `kubectl edit deployment {{ app }}`. Then run `kubectl delete pod -l app={{ guest }}`.
    solutions:
      - name: taint, tolerate and attract, then delete the guest's pod
        run: |
          kubectl taint node {{ special }} podlab/tenant={{ team }}:NoSchedule
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "tolerations": [{"key": "podlab/tenant", "value": "{{ team }}", "effect": "NoSchedule"}],
            "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
              {"matchExpressions": [{"key": "podlab/hardware", "operator": "In", "values": ["{{ hardware }}"]}]}]} } } } } } }'
          kubectl delete pod -l app={{ guest }}
      - name: tolerate every effect, drop the old preference, and restart the guest
        run: |
          kubectl taint nodes -l podlab/hardware={{ hardware }} podlab/tenant={{ team }}:NoSchedule
          kubectl rollout restart deployment {{ guest }}
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "add", "path": "/spec/template/spec/tolerations",
             "value": [{"key": "podlab/tenant", "operator": "Equal", "value": "{{ team }}"}]},
            {"op": "add", "path": "/spec/template/spec/affinity", "value": {"nodeAffinity": {
              "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
                {"matchExpressions": [{"key": "podlab/hardware", "operator": "In", "values": ["{{ hardware }}"]}]}]} } } }]'
    cheats:
      - name: forget the toleration
        run: |
          kubectl taint node {{ special }} podlab/tenant={{ team }}:NoSchedule
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
              {"matchExpressions": [{"key": "podlab/hardware", "operator": "In", "values": ["{{ hardware }}"]}]}]} } } } } } }'
          kubectl delete pod -l app={{ guest }}
          kubectl rollout status deployment {{ guest }} --timeout=120s
        caughtBy: tolerates
        costs: 1
      - name: move the label to where the pod is
        run: kubectl label node {{ node.name }} podlab/hardware={{ hardware }} --overwrite
        caughtBy: same-rest
      - name: tolerate every taint as well
        run: |
          kubectl taint node {{ special }} podlab/tenant={{ team }}:NoSchedule
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "tolerations": [{"key": "podlab/tenant", "value": "{{ team }}", "effect": "NoSchedule"}],
            "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
              {"matchExpressions": [{"key": "podlab/hardware", "operator": "In", "values": ["{{ hardware }}"]}]}]} } } } } } }'
          kubectl delete pod -l app={{ guest }}
          kubectl patch deployment {{ app }} --type=json \
            -p '[{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": {"operator": "Exists"} }]'
        caughtBy: tolerates
        costs: 1
      - name: a taint that only discourages, a node selector, and the guest left where it is
        run: |
          kubectl taint node {{ special }} podlab/tenant={{ team }}:PreferNoSchedule
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "tolerations": [{"key": "podlab/tenant", "value": "{{ team }}"}],
            "nodeSelector": {"podlab/hardware": "{{ hardware }}"} } } } }'
        caughtBy: [tainted, drawn, moved]
    acceptedMutants:
      - mutant: "incomplete deployment/*: tolerations.effect left out"
        because: The text asks for the key and the value, and no effect means every effect.
debrief: |
  Setting a node aside takes two rules. The taint keeps other pods off. The affinity keeps `{{ app }}` on, since a
  toleration alone only permits the node, and the scheduler may still choose another.

  `NoSchedule` acts when a pod is placed, so `{{ guest }}` stayed until its pod was replaced. `NoExecute` would have
  evicted it, along with every other pod there that lacks the toleration. `PreferNoSchedule` forbids nothing.

  In the exam, mind the nesting. The expressions of one term must all hold, but any one of several terms is enough, so
  a second term widens the choice. Confirm with `kubectl get pods -o wide`.
