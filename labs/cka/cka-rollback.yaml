format: 1
title: Back to an earlier release
domain: workloads
topics: [rollouts]
minutes: 6
docs: https://kubernetes.io/docs/concepts/workloads/controllers/deployment/
vars:
  app: {pick: [checkout, bookings, payroll, catalogue]}
  store: {pick: [postgres, mariadb, sqlite]}
  major: {between: [2, 7]}
  build: {between: [1100, 1900]}
  # Of six revisions. It is never the fifth, which a plain undo would reach.
  good: {between: [2, 4]}
  surge: {between: [2, 4]}
  ticket: {between: [310, 990]}
  state: {pick: [active, paused]}
setup:
  - cka-rollback.yaml
  - run: |
      kubectl rollout status deployment/{{ app }}
      {% for n in range(start=2, end=7) %}
      kubectl patch deployment {{ app }} -p '{
        "metadata": {"annotations": {"kubernetes.io/change-cause": "release {{ major }}.{{ n }}"} },
        "spec": {"template": {"spec": {"containers": [{"name": "app", "env": [
          {"name": "RELEASE", "value": "{{ major }}.{{ n }}"},
          {"name": "BUILD", "value": "b{{ build + 37 * n }}"},
          {"name": "STORE", "value": "{% if n > good %}memory{% else %}{{ store }}{% endif %}"}]}]} } } }'
      kubectl rollout status deployment/{{ app }}
      {% endfor %}
      kubectl scale deployment/{{ app }} --replicas=1
      {% if state == 'paused' %}kubectl rollout pause deployment/{{ app }}{% endif %}
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
  - {object: replicasets, count: 6}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` has been losing data since a release changed its variable `STORE`.

      - Take it back to the newest revision that had `STORE={{ store }}`, with all of that revision's
        environment. The rollout must be complete.
      - Its history must give `rollback {{ ticket }}` as the change cause of the current revision.
      - Its rolling updates must allow {{ surge }} extra pods and no unavailable one.

      Keep its image, command and number of replicas.
    checks:
      - id: restored
        says: It has rolled out the newest revision that had STORE={{ store }}
        points: 3
        conceal: true
        pods: deployment/{{ app }}
        rolledOut: true
        exec:
          command: [sh, -c, 'echo "$RELEASE $BUILD $STORE"']
          output: "{{ major }}.{{ good }} b{{ build + 37 * good }} {{ store }}"
      - id: cause
        says: The current revision's change cause is "rollback {{ ticket }}"
        object: deployment/{{ app }}
        any:
          - fields: {"metadata.annotations['kubernetes.io/change-cause']": "rollback {{ ticket }}"}
          # The history shows the ReplicaSet's annotation, which the Deployment overwrites only if it has one itself.
          - object: replicasets
            match: any
            says: The ReplicaSet that runs has that change cause
            fields:
              spec.replicas: {atLeast: 1}
              "metadata.annotations['kubernetes.io/change-cause']": "rollback {{ ticket }}"
      # Of one replica, a share rounds up for the surge and down for the unavailable.
      - id: strategy
        says: Rolling updates allow {{ surge }} extra pods and no unavailable one
        points: 2
        object: deployment/{{ app }}
        fields:
          spec.strategy.rollingUpdate.maxSurge: {matches: '^({{ surge }}|{{ surge }}00%|{{ surge - 1 }}(0[1-9]|[1-9]\d)%)$'}
          spec.strategy.rollingUpdate.maxUnavailable: {matches: '^(0|\d\d?%)$'}
    guards:
      - id: same-app
        says: It keeps its image, command and number of replicas
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
    hints:
      - "`kubectl rollout history deployment/{{ app }} --revision=N` shows the template of one revision."
      - A paused Deployment cannot be rolled back. An undo also brings back the old change cause, so set that last.
      - |
        Run `kubectl rollout undo deployment/{{ app }} --to-revision={{ good }}`, then
        `kubectl annotate deployment {{ app }} kubernetes.io/change-cause='rollback {{ ticket }}' --overwrite`. Set
        `maxSurge` and `maxUnavailable` with `kubectl edit`.
    solutions:
      - name: undo to the revision
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy":
            {"rollingUpdate": {"maxSurge": {{ surge }}, "maxUnavailable": 0} } } }'
          {% if state == 'paused' %}kubectl rollout resume deployment/{{ app }}
          {% endif %}kubectl rollout undo deployment/{{ app }} --to-revision={{ good }}
          kubectl annotate deployment {{ app }} kubernetes.io/change-cause='rollback {{ ticket }}' --overwrite
      - name: write the old environment back in one edit
        run: |
          kubectl patch deployment {{ app }} -p '{
            "metadata": {"annotations": {"kubernetes.io/change-cause": "rollback {{ ticket }}"} },
            "spec": {"paused": false,
              "strategy": {"rollingUpdate": {"maxSurge": {{ surge }}, "maxUnavailable": "0%"} },
              "template": {"spec": {"containers": [{"name": "app", "env": [
                {"name": "RELEASE", "value": "{{ major }}.{{ good }}"},
                {"name": "BUILD", "value": "b{{ build + 37 * good }}"},
                {"name": "STORE", "value": "{{ store }}"}]}]} } } }'
      - name: use shares, and annotate the ReplicaSet
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"paused": false,
            "strategy": {"rollingUpdate": {"maxSurge": "{{ surge - 1 }}50%", "maxUnavailable": "25%"} } } }'
          kubectl rollout undo deployment/{{ app }} --to-revision={{ good }}
          kubectl annotate deployment {{ app }} kubernetes.io/change-cause-
          kubectl rollout status deployment/{{ app }} --timeout=120s
          current=$(kubectl get replicasets -o jsonpath='{.items[?(@.spec.replicas==1)].metadata.name}')
          kubectl annotate replicaset "$current" kubernetes.io/change-cause='rollback {{ ticket }}' --overwrite
    cheats:
      - name: set the one variable, and keep the new release
        run: |
          kubectl set env deployment/{{ app }} STORE={{ store }}
          {% if state == 'paused' %}kubectl rollout resume deployment/{{ app }}{% endif %}
        caughtBy: restored
      - name: stop the loss by stopping the app
        run: kubectl scale deployment/{{ app }} --replicas=0
        caughtBy: same-app
      - name: annotate before the undo, and allow an unavailable pod
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"paused": false,
            "strategy": {"rollingUpdate": {"maxSurge": {{ surge }}, "maxUnavailable": 1} } } }'
          kubectl annotate deployment {{ app }} kubernetes.io/change-cause='rollback {{ ticket }}' --overwrite
          kubectl rollout status deployment/{{ app }} --timeout=120s
          kubectl rollout undo deployment/{{ app }} --to-revision={{ good }}
          kubectl rollout status deployment/{{ app }} --timeout=120s
        caughtBy: [cause, strategy]
    acceptedMutants:
      - mutant: "incomplete deployment/*: rollingUpdate.maxUnavailable left as it was"
        because: Of one replica, 25% rounds down to none.
debrief: |
  A revision is an old ReplicaSet, kept at zero replicas. Revision {{ good }} was the last with `STORE={{ store }}`, and a
  plain `rollout undo` goes back only one. An undo copies the pod template and the annotations, so it overwrites the
  change cause and leaves the strategy and the replicas alone. It refuses a paused Deployment: resume that first.

  In the exam, `kubectl describe replicasets | grep -E 'revision:|STORE'` shows every revision at once.
