format: 1
title: Two replicas, one node
domain: workloads
topics: [scheduling]
minutes: 8
docs: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
needs: [two-nodes, cluster-wide]
vars:
  team: {pick: [orders, maps, chat, media, travel, claims]}
  part: {pick: [api, cache, gateway, web]}
  app: "{{ team }}-{{ part }}"
  label: {pick: [app, component, service]}
  pin: {pick: [nodeName, nodeSelector, nodeAffinity]}
  # The selectors of the hard rules that go by one label. A second label could leave a rule with no pod to count.
  perNode: "@.topologyKey=='kubernetes.io/hostname' && count(@.labelSelector.*.*)==1"
  repelled: "spec..podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[?{{ perNode }}].labelSelector"
  counted: "spec..topologySpreadConstraints[?{{ perNode }} && @.whenUnsatisfiable=='DoNotSchedule' && @.maxSkew==1].labelSelector"
learner:
  nodes: ["{{ node.name }}", "{{ nodes[1].name }}"]
  nodeLabels: [podlab/full]
  nodeTaints: [podlab/full]
setup: [cka-spread.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      Both pods of the Deployment `{{ app }}` run on `{{ node.name }}`, so one failure would stop both.

      - Give it a hard rule that spreads its pods, selected by their label `{{ label }}` alone, over
        `kubernetes.io/hostname`: pod anti-affinity, or a topology spread constraint with a skew of 1.
      - The scheduler must have placed its two pods on different nodes, with the rollout complete.
      - Its rolling updates must never add a third pod, and must keep one available.

      Keep its image, command and two replicas. Do not change the nodes: no label, taint or cordon.
    checks:
      - id: rule
        says: A hard rule spreads its own pods over the nodes
        points: 2
        object: deployment/{{ app }}
        any:
          - says: Required pod anti-affinity selects them by that label
            any:
              - fields: {"{{ repelled }}.matchLabels.{{ label }}": {includes: "{{ app }}"}}
              - fields: {"{{ repelled }}.matchExpressions[?@.key=='{{ label }}'].operator": {includes: Exists}}
              - fields: {"{{ repelled }}.matchExpressions[?@.key=='{{ label }}' && @.operator=='In'].values[*]": {includes: "{{ app }}"}}
            fields:
              "spec..podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[?@.namespaces && !@.namespaceSelector && !@.namespaces[?@=='{{ namespace }}']]":
                set: false
          - says: A spread constraint with a skew of 1 and DoNotSchedule selects them by that label
            any:
              - fields: {"{{ counted }}.matchLabels.{{ label }}": {includes: "{{ app }}"}}
              - fields: {"{{ counted }}.matchExpressions[?@.key=='{{ label }}'].operator": {includes: Exists}}
              - fields: {"{{ counted }}.matchExpressions[?@.key=='{{ label }}' && @.operator=='In'].values[*]": {includes: "{{ app }}"}}
      - id: apart
        says: The rollout is complete, with the two pods on different nodes
        points: 3
        pods: deployment/{{ app }}
        rolledOut: true
        scheduled: true
        placement: {distinctNodes: 2}
      # Of two replicas, every share below 100% comes to one pod when there is no surge.
      - id: strategy
        says: Rolling updates add no third pod, and keep one available
        object: deployment/{{ app }}
        fields:
          spec.strategy.rollingUpdate.maxSurge: 0
          spec.strategy.rollingUpdate.maxUnavailable: {matches: '^(1|[1-9]\d?%)$'}
    guards:
      - id: same-app
        says: It keeps its image, command and two replicas
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
      # Kubernetes' own taints follow a node's health, and podlab/reserved comes and goes with an exam.
      - id: same-nodes
        says: The nodes keep their labels and taints, and are not cordoned
        all:
          - unchanged:
              object: node/{{ node.name }}
              fields: &settings
                - metadata.labels
                - spec.unschedulable
                - "spec.taints[?!search(@.key,'^node[.]kubernetes[.]io/') && @.key!='podlab/reserved']"
          - unchanged: {object: "node/{{ nodes[1].name }}", fields: *settings}
    hints:
      - Something in the pod template ties the pods to one node. Read `kubectl get deployment {{ app }} -o yaml`.
      - when: apart
        text: A rule counts the old pods too during a rollout. If both new pods ended on one node, delete one of them.
      - |
        Run `kubectl edit deployment {{ app }}`. Remove `{{ pin }}`, set `maxSurge: 0` and `maxUnavailable: 1`, and add a
        required `podAntiAffinity` term for `{{ label }}: {{ app }}` with `topologyKey: kubernetes.io/hostname`.
    solutions:
      - name: pod anti-affinity
        run: |
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {
            "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1} },
            "template": {"spec": {"nodeName": null, "nodeSelector": null, "affinity": {"nodeAffinity": null,
              "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{
                "topologyKey": "kubernetes.io/hostname",
                "labelSelector": {"matchLabels": {"{{ label }}": "{{ app }}"} } }]} } } } } }'
      - name: a spread constraint that counts one revision
        run: |
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {
            "strategy": {"rollingUpdate": {"maxSurge": "0%", "maxUnavailable": "50%"} },
            "template": {"spec": {"nodeName": null, "nodeSelector": null, "affinity": null,
              "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname",
                "whenUnsatisfiable": "DoNotSchedule", "matchLabelKeys": ["pod-template-hash"],
                "labelSelector": {"matchExpressions": [{"key": "{{ label }}", "operator": "In", "values": ["{{ app }}"]}]} }]} } } }'
    cheats:
      - name: a soft rule, not rolled out
        run: |
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {"paused": true, "template": {"spec": {
            "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname",
              "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {"matchLabels": {"{{ label }}": "{{ app }}"} } }]} } } }'
        caughtBy: rule
      - name: one replica shares no node
        run: kubectl scale deployment {{ app }} --replicas=1
        caughtBy: same-app
      - name: a rule that selects no pod
        run: |
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {
            "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1} },
            "template": {"spec": {"nodeName": null, "nodeSelector": null, "affinity": {"nodeAffinity": null,
              "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{
                "topologyKey": "kubernetes.io/hostname",
                "labelSelector": {"matchLabels": {"{{ label }}": "{{ app }}", "tier": "front"} } }]} } } } } }'
        caughtBy: rule
      - name: taint the first node, to push pods off it
        run: kubectl taint node {{ node.name }} podlab/full=yes:PreferNoSchedule
        caughtBy: same-nodes
      - name: label the second node
        run: kubectl label node {{ nodes[1].name }} podlab/full=no
        caughtBy: same-nodes
      - name: leave the pods tied to their node, and let both be unavailable
        run: |
          kubectl patch deployment {{ app }} --type=merge -p '{"spec": {
            "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 2} },
            "template": {"spec": {"affinity": {
              "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{
                "topologyKey": "kubernetes.io/hostname",
                "labelSelector": {"matchLabels": {"{{ label }}": "{{ app }}"} } }]} } } } } }'
        caughtBy: [apart, strategy]
    acceptedMutants:
      - mutant: "incomplete deployment/*: rollingUpdate.maxUnavailable left as it was"
        because: With no surge, Kubernetes raises 25% of two replicas to one pod.
debrief: |
  The template's `{{ pin }}` tied both pods to one node, and no spreading rule overrides that.

  Required anti-affinity allows one pod on each node, so with as many replicas as nodes a surge pod has nowhere to
  go, and the default rollout stalls. `maxSurge: 0` makes room first. A spread constraint lets the surge pod in, but
  it counts old pods too and can leave both new ones on one node, unless it has `matchLabelKeys: [pod-template-hash]`.

  In the exam, make all the changes in one edit, and confirm with `kubectl get pods -o wide`.
