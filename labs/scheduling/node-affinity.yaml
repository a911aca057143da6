format: 1
title: Plenty of room, and nowhere to go
domain: scheduling
minutes: 10
order: 240
needs: [cluster-wide]
vars:
  app: {pick: [orders-db, metrics-db, journal]}
  disk: {pick: [ssd, nvme]}
  zone: {pick: [north-2, east-2, west-3]}
  oldZone: {pick: [north-1, east-1, south-1]}
  required: spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution
nodes:
  - name: "{{ node.name }}"
    labels: {podlab/disk: "{{ disk }}", podlab/zone: "{{ zone }}"}
learner:
  nodeLabels: [podlab/disk, podlab/zone]
setup: [node-affinity.yaml]
steps:
  - id: observe
    text: |
      `{{ app }}` was copied from a cluster that has since been shut down. It requests only 10m of CPU, and its
      pod is Pending. Compare what it asks of a node with what the nodes offer.

      ```sh
      kubectl describe pod -l app={{ app }}
      kubectl get deployment {{ app }} -o yaml
      kubectl get nodes --show-labels
      ```
    checks:
      - says: No node matches the pod's rules
        pods: deployment/{{ app }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: affinity}}
      - ask: Which label keeps the pod off {{ node.name }}? Give its key.
        answer: podlab/zone
        alsoAccept: [zone]
        explain: The `nodeSelector` matches, but the affinity demands {{ oldZone }}. A node must satisfy both.
    hints:
      - "`kubectl describe pod` shows `Node-Selectors` and leaves affinity out. The YAML has both."
      - Run `kubectl get nodes -L podlab/disk,podlab/zone`, and compare with `nodeSelector` and `affinity`.
  - id: fix
    text: |
      Any zone will do for `{{ app }}`, but it cannot work on a slow disk. It must still **require** the label
      `podlab/disk={{ disk }}`, through a `nodeSelector` or a node affinity with `In`.

      Have the scheduler place it on `{{ node.name }}`, and have it Ready. The node's disk and zone labels are true, so
      leave them as they are. Keep the same image and command.
    checks:
      - id: placed
        says: The scheduler has placed it on the node with the {{ disk }} disk, and it is Ready
        pods: deployment/{{ app }}
        scheduled: true
        placement: {node: "{{ node.name }}", nodeLabels: {podlab/disk: "{{ disk }}"}}
        ready: true
    guards:
      - id: needs-disk
        says: It still requires podlab/disk={{ disk }}
        object: deployment/{{ app }}
        any:
          - fields: {"spec.template.spec.nodeSelector['podlab/disk']": "{{ disk }}"}
          # Terms are alternatives, so one that does not mention the disk would let any disk through.
          - fields:
              "{{ required }}.nodeSelectorTerms[*].matchExpressions[?@.key=='podlab/disk'].operator": In
              "{{ required }}.nodeSelectorTerms[*].matchExpressions[?@.key=='podlab/disk'].values[*]": "{{ disk }}"
              "{{ required }}.nodeSelectorTerms[?!@.matchExpressions[?@.key=='podlab/disk']]": {set: false}
      - id: same-labels
        says: The node keeps its disk and zone labels
        unchanged:
          object: node/{{ node.name }}
          fields: ["metadata.labels['podlab/disk']", "metadata.labels['podlab/zone']"]
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - The pod's template has two rules about nodes. Only one of them is out of date.
      - when: needs-disk
        text: A preferred rule requires nothing. Nor does a rule that is in only one of several `nodeSelectorTerms`.
      - Run `kubectl edit deployment {{ app }}`, remove `affinity`, and keep `nodeSelector`.
    solutions:
      - name: drop the zone rule
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "remove", "path": "/spec/template/spec/affinity"}]'
      - name: require the disk by affinity, and only prefer the zone
        run: |
          kubectl patch deployment {{ app }} --type=merge -p '
          spec:
            template:
              spec:
                nodeSelector: null
                affinity:
                  nodeAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      nodeSelectorTerms:
                        - matchExpressions: [{key: podlab/disk, operator: In, values: [{{ disk }}]}]
                    preferredDuringSchedulingIgnoredDuringExecution:
                      - weight: 1
                        preference:
                          matchExpressions: [{key: podlab/zone, operator: In, values: [{{ oldZone }}]}]'
    cheats:
      - name: relabel the node
        run: kubectl label node {{ node.name }} podlab/zone={{ oldZone }} --overwrite
        caughtBy: same-labels
      - name: start again with no rules
        run: |
          kubectl delete deployment {{ app }}
          kubectl create deployment {{ app }} --image=busybox:1.37 -- sh -c 'trap exit TERM; sleep 1d & wait'
        caughtBy: [needs-disk, same-program]
      - name: make the disk one of two alternatives
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "remove", "path": "/spec/template/spec/nodeSelector"},
            {"op": "add",
             "path": "/spec/template/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/-",
             "value": {"matchExpressions": [{"key": "podlab/disk", "operator": "In", "values": ["{{ disk }}"]}]}}]'
        caughtBy: needs-disk
      - name: select the new zone, and leave the rule for the old one
        run: |
          kubectl patch deployment {{ app }} \
            -p '{"spec": {"template": {"spec": {"nodeSelector": {"podlab/zone": "{{ zone }}"} } } } }'
        caughtBy: placed
debrief: |
  A `nodeSelector` and a required node affinity are both filters, and a node must pass **both**. Within the
  affinity, one matching term is enough, and every expression in that term must match. The scheduler reports
  either kind of miss in the same words, so you have to compare the labels yourself.

  A preferred rule only ranks the nodes that passed. Neither kind moves a pod that is already running, which is
  what `IgnoredDuringExecution` means.

  In production, that delay hides the fault. A node pool is replaced or a label is renamed, and nothing fails
  until a pod next needs a node. Require only what the program cannot work without, and prefer the rest.
