format: 1
title: An update that makes no pod
domain: troubleshooting
topics: [rollouts, scheduling]
minutes: 10
docs: https://kubernetes.io/docs/concepts/policy/resource-quotas/
vars:
  app: {pick: [ledger, routing, notices, vouchers]}
  build: {between: [120, 880]}
  old: "r{{ build }}"
  new: "r{{ build + 1 }}"
  memory: {between: [24, 40], step: 4}
  behind: {pick: [defaults, disk]}
setup:
  - cka-quota-rollout-policy.yaml
  # A quota refuses every pod until its controller has counted what is in use.
  - await:
      - {object: resourcequota/team, fields: {"status.used['limits.memory']": {set: true}}}
  - cka-quota-rollout.yaml
  - await:
      - {object: "deployment/{{ app }}", rolledOut: true}
  - run: |
      kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
        "containers": [{"name": "app",
          "resources": {% if behind == 'defaults' %}null{% else %}{"requests": {"ephemeral-storage": "500Ti"} }{% endif %},
          "env": [{"name": "RELEASE", "value": "{{ new }}"}]}]} } } }'
outcome:
  - object: deployment/{{ app }}
    condition: {type: ReplicaFailure, reason: FailedCreate}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` was updated to release `{{ new }}`, and both its pods still run `{{ old }}`. A release is
      the value of the variable `RELEASE`. Nothing else in that update has to be kept.

      - Complete the rollout of `{{ new }}`, with two Ready pods. Each needs a memory request and a memory limit of at
        least {{ memory }}Mi.
      - Later updates of pods of that size must get through by themselves too, and keep one pod available.

      The namespace's ResourceQuota and LimitRange must stay as they are. Keep the image, command and two replicas.
    checks:
      - id: released
        says: The rollout of {{ new }} is complete, with two Ready pods that have at least {{ memory }}Mi each
        points: 4
        pods: deployment/{{ app }}
        rolledOut: true
        ready: true
        resources:
          requests.memory: {atLeast: "{{ memory }}Mi"}
          limits.memory: {atLeast: "{{ memory }}Mi"}
        exec: {command: [sh, -c, 'echo "$RELEASE"'], output: {text: "{{ new }}"}}
      # A share is rounded down, but comes to one pod when there is no surge.
      - id: repeatable
        says: Later updates get through by themselves, and keep one pod available
        points: 2
        conceal: true
        object: deployment/{{ app }}
        fields: {spec.paused: {set: false}}
        any:
          - fields: {spec.strategy.rollingUpdate.maxUnavailable: {matches: '^(1|[5-9]\d%)$'}}
          - fields:
              spec.strategy.rollingUpdate.maxSurge: 0
              spec.strategy.rollingUpdate.maxUnavailable: {matches: '^[1-9]\d?%$'}
    guards:
      - id: same-rules
        says: The quota and the LimitRange are as they were, and the Deployment keeps its image, command and replicas
        all:
          - unchanged: {object: resourcequota/team, fields: [spec]}
          - unchanged: {object: limitrange/team, fields: [spec]}
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
    hints:
      - A pod that was refused leaves its trace on its ReplicaSet. Describe the newest one, then the quota and the LimitRange.
      - The quota has no room for a third pod, so an old one must go first. That is not the only fault in the update.
      - when: released
        text: A ReplicaSet that was refused often waits long before it tries again. With no surge, `kubectl rollout restart` ends the wait.
      - |
        Run `kubectl edit deployment {{ app }}`. Set `maxSurge: 0` and `maxUnavailable: 1`, and
        {% if behind == 'defaults' %}give the container a memory request and limit of {{ memory }}Mi again{% else %}remove the request for `ephemeral-storage`{% endif %}.
    solutions:
      - name: make room first, and correct the template
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {
            "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1} },
            "template": {"spec": {"containers": [{"name": "app", "resources":
              {% if behind == 'disk' %}{"requests": {"ephemeral-storage": null} }{% else %}{"requests": {"memory": "{{ memory }}Mi"}, "limits": {"memory": "{{ memory }}Mi"} }{% endif %} }]} } } }'
      - name: roll back, forbid the surge, and release again
        run: |
          kubectl rollout undo deployment/{{ app }} --to-revision=1
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy": {"rollingUpdate": {"maxSurge": "0%"} } } }'
          kubectl set env deployment/{{ app }} RELEASE={{ new }}
    cheats:
      - name: delete the quota
        run: kubectl delete resourcequota team
        caughtBy: same-rules
      - name: stop both old pods at once
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null},
            "template": {"spec": {"containers": [{"name": "app", "resources": {
              "requests": {"memory": "{{ memory }}Mi", "ephemeral-storage": null}, "limits": {"memory": "{{ memory }}Mi"} } }]} } } }'
          kubectl rollout status deployment {{ app }} --timeout=150s
        caughtBy: repeatable
        costs: 2
      - name: mend only the strategy
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1} } } }'
        caughtBy: released
        costs: 4
debrief: |
  The quota has room for two pods of {{ memory }}Mi, and not for three. With two replicas the default strategy adds a
  pod before it removes one, so the update could not begin. A refused pod never exists: the error is a `FailedCreate`
  event on the ReplicaSet. `maxUnavailable: 1` lets an old pod go first. Set `maxSurge: 0` too: a ReplicaSet that is
  refused again and again waits longer each time, up to about 17 minutes.

  {% if behind == 'defaults' -%}
  The update had also dropped the container's resources. The LimitRange then filled in its default limit of
  {{ memory * 2 }}Mi, and two such pods never fit the quota.
  {%- else -%}
  The update had also requested 500Ti of ephemeral storage. The quota does not count that, so the pod was admitted once
  there was room, and then no node could take it.
  {%- endif %}

  In the exam, compare the revisions with `kubectl rollout history --revision`, and do not stop at the first fault:
  wait for `kubectl rollout status` to succeed.
