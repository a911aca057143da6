format: 1
title: The new release never arrived
domain: troubleshooting
topics: [rollouts]
minutes: 6
docs: https://kubernetes.io/docs/concepts/workloads/controllers/deployment/
vars:
  app: {pick: [search, mailer, renderer, scorer, uploader]}
  major: {between: [2, 7]}
  minor: {between: [1, 8]}
  old: "v{{ major }}.{{ minor }}"
  new: "v{{ major }}.{{ minor + 1 }}"
  fault: {pick: [selector, request, affinity]}
setup:
  - cka-stuck-rollout.yaml
  - await:
      - {object: "deployment/{{ app }}", rolledOut: true}
  - run: |
      kubectl patch deployment {{ app }} -p '{
        "metadata": {"annotations": {"kubernetes.io/change-cause": "release {{ new }}"}},
        "spec": {"template": {"spec": {
          {% if fault == 'selector' %}"nodeSelector": {"podlab/retired-pool": "blue"},{% endif %}
          {% if fault == 'affinity' %}"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
            {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "retired-cache"}}}]}},{% endif %}
          "containers": [{"name": "app",
            {% if fault == 'request' %}"resources": {"requests": {"cpu": "500"}},{% endif %}
            "env": [{"name": "RELEASE", "value": "{{ new }}"}]}]}}}}'
  - await:
      - {pods: "deployment/{{ app }}", scheduled: false}
  - run: kubectl rollout pause deployment/{{ app }}
outcome:
  - pods: deployment/{{ app }}
    scheduled: false
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` was updated to release `{{ new }}`, but `{{ old }}` is still serving.
      A release is the value of the variable `RELEASE`. Nothing else in that update has to be kept.

      Finish the rollout. A pod of `{{ new }}` must be Ready, no other revision may have a pod left,
      and the Deployment must be left so that later changes roll out by themselves.

      Keep its image, command and number of replicas. Correct the Deployment: do not label a node, or add
      a pod, to give the update what it asks for.
    checks:
      - id: resumed
        says: Later changes will roll out by themselves
        object: deployment/{{ app }}
        fields: {spec.paused: {set: false}}
      - id: released
        says: A pod of {{ new }} is Ready
        points: 3
        pods: deployment/{{ app }}
        ready: true
        exec: {command: [sh, -c, 'echo "$RELEASE"'], output: {text: "{{ new }}"}}
      - id: complete
        says: The rollout of {{ new }} is complete
        points: 2
        pods: deployment/{{ app }}
        rolledOut: true
        exec: {command: [sh, -c, 'echo "$RELEASE"'], output: {text: "{{ new }}"}}
    guards:
      - id: same-program
        says: It keeps its image, command and number of replicas
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
      # It goes by the pods, since a label that an earlier attempt left on a node is no slip in this one.
      - id: no-workaround
        says: No node was labelled, and no pod added, to suit the update
        all:
          - {object: pods -l app=retired-cache, absent: true}
          - says: No pod that asks for the retired pool was given a node
            object: pods -l app={{ app }}
            any:
              - not:
                  fields: {"spec.nodeSelector['podlab/retired-pool']": {set: true}, spec.nodeName: {set: true}}
              - count: 0
    hints:
      - Read the events of the newer pod, and `Conditions` in `kubectl describe deployment {{ app }}`.
      - "`kubectl rollout history deployment/{{ app }} --revision=1` shows the template that worked."
      - |
        Run `kubectl edit deployment {{ app }}`, and
        {% if fault == 'selector' %}remove the `nodeSelector`{% elif fault == 'request' %}set the CPU request back to `5m`{% else %}remove the `affinity`{% endif %}.
        Then run `kubectl rollout resume deployment/{{ app }}`.
    solutions:
      - name: correct the template, and resume
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec":
            {% if fault == 'selector' %}{"nodeSelector": null}{% elif fault == 'affinity' %}{"affinity": null}{% else %}{"containers": [{"name": "app", "resources": {"requests": {"cpu": "5m"}}}]}{% endif %} }}}'
          kubectl rollout resume deployment/{{ app }}
      - name: roll back, then release again with the old pod stopped first
        run: |
          kubectl rollout resume deployment/{{ app }}
          kubectl rollout undo deployment/{{ app }} --to-revision=1
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}}}'
          kubectl set env deployment/{{ app }} RELEASE={{ new }}
    cheats:
      - name: roll back, and stop there
        run: |
          kubectl rollout resume deployment/{{ app }}
          kubectl rollout undo deployment/{{ app }} --to-revision=1
        caughtBy: [released, complete]
      - name: get rid of the old pod by scaling to zero
        run: kubectl scale deployment/{{ app }} --replicas=0
        caughtBy: same-program
      - name: add the pod that the update wants beside it
        run: |
          kubectl run cache --image=busybox:1.37 -l app=retired-cache \
            --overrides='{"spec": {"terminationGracePeriodSeconds": 1}}' --command -- sleep infinity
          kubectl rollout resume deployment/{{ app }}
        caughtBy: no-workaround
      - name: correct the template, and leave it paused
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"nodeSelector": null, "affinity": null,
            "containers": [{"name": "app", "resources": {"requests": {"cpu": "5m"} } }]} } } }'
        caughtBy: resumed
debrief: |
  The update also {% if fault == 'selector' %}added a `nodeSelector` that no node matches{% elif fault == 'request' %}requested `500` CPUs, with no `m`{% else %}demanded a place beside a pod that does not exist{% endif %}, so the new pod
  stayed Pending. A rolling update of one replica keeps the old pod until the new one is available, and never
  rolls back by itself.

  The Deployment had then been paused. A paused Deployment accepts changes to its template, and makes no pod from
  them until it is resumed.

  In the exam, `kubectl get replicasets,pods` shows where a rollout stands. Describe the newest pod, or its
  ReplicaSet if it has none. Confirm the repair with `kubectl rollout status`.
