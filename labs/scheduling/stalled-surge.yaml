format: 1
title: The release that never arrives
domain: workloads
minutes: 10
order: 220
needs: [one-node, alone]
vars:
  app: {pick: [ledger, search, renderer, pricing]}
  old: {between: [3, 40]}
  new: "{{ old + 1 }}"
  share: {between: [55, 70]}
  cpu: "{{ node.freeCpu * share // 100 }}"
setup:
  - stalled-surge.yaml
  - await:
      - {object: "deployment/{{ app }}", rolledOut: true}
  - run: kubectl set env deployment/{{ app }} VERSION=v{{ new }}
steps:
  - id: observe
    text: |
      `{{ app }}` was updated from v{{ old }} to v{{ new }}. The new version requests no more than the old one, and
      the Deployment shows 1/1 ready. Yet v{{ old }} is still the one that runs.

      ```sh
      kubectl get replicasets,pods
      kubectl describe deployment {{ app }}
      kubectl events --types=Warning
      ```
    checks:
      - says: The old pod keeps the Deployment available
        object: deployment/{{ app }}
        condition: {type: Available}
        rolledOut: false
      - says: The new pod finds too little CPU left
        pods: deployment/{{ app }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: Insufficient cpu}}
      - ask: With one replica, how many pods does a `maxUnavailable` of 25% allow to be unavailable?
        answer: 0
        type: number
        explain: "`maxUnavailable` rounds down to 0, and `maxSurge` rounds up to 1. The new pod must come first."
    hints:
      - A quarter of a pod has to be rounded. What the rollout has done so far shows which way.
      - Run `kubectl explain deployment.spec.strategy.rollingUpdate.maxUnavailable`.
  - id: fix
    text: |
      The node has room for one copy of `{{ app }}`, and a short outage is acceptable. Change the Deployment's
      strategy so that this update, and every later one, can finish without room for a second pod.

      The rollout must complete, with a pod that the scheduler placed running v{{ new }}. Keep the same image,
      command and resources.
    checks:
      - id: strategy
        says: Its strategy lets the old pod go first
        object: deployment/{{ app }}
        any:
          - fields: {spec.strategy.type: Recreate}
          - fields: {spec.strategy.rollingUpdate.maxUnavailable: {matches: "^([1-9][0-9]*|100%)$"}}
          # When both figures come to zero, the controller allows one unavailable pod.
          - fields: {spec.strategy.rollingUpdate.maxSurge: {matches: "^0%?$"}}
      - id: released
        says: The rollout is complete, and v{{ new }} runs
        pods: deployment/{{ app }}
        rolledOut: true
        scheduled: true
        logs: {text: "running version v{{ new }}"}
    guards:
      - id: same-program
        says: It is the same program, with the same resources
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, resources]}
    hints:
      - Each pod waits for the other. `kubectl explain deployment.spec.strategy` lists the ways to break the tie.
      - {when: strategy, text: "Removing the old pod by hand helps once at best. The next update would stall again."}
      - |
        Run `kubectl edit deployment {{ app }}`, and set `maxSurge: 0` and `maxUnavailable: 1`.
    solutions:
      - name: no surge, one unavailable
        run: |
          kubectl patch deployment {{ app }} \
            -p '{"spec": {"strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}}}'
      - name: the Recreate strategy
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}}'
    cheats:
      - name: roll back
        run: kubectl rollout undo deployment/{{ app }}
        caughtBy: released
      - name: remove the old ReplicaSet by hand
        run: |
          kubectl delete replicaset "$(kubectl get replicasets \
            -o jsonpath='{.items[?(@.status.readyReplicas==1)].metadata.name}')"
        caughtBy: strategy
      - name: shrink the request until two fit
        run: kubectl set resources deployment/{{ app }} --requests=cpu=10m
        caughtBy: same-program
      - name: release a version whose name only starts the same
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null},
            "template": {"spec": {"containers": [{"name": "app", "env": [{"name": "VERSION", "value": "v{{ new }}0"}]}]}}}}'
        caughtBy: released
    acceptedMutants:
      - mutant: "incomplete deployment/*: rollingUpdate.max* left as it was"
        because: Either setting alone lets the old pod go first.
      - mutant: "bent deployment/*: rollingUpdate.maxUnavailable has a digit added"
        because: The text accepts an outage.
debrief: |
  By default a rolling update may add 25% more pods, rounded **up**, and take away 25%, rounded **down**. With one
  replica that is one extra pod and none missing. The old pod could not go until the new one was Ready, and the
  new one needed the old one's {{ cpu }}m.

  Nothing ends that wait. After `progressDeadlineSeconds`, ten minutes by default, the Deployment reports
  `ProgressDeadlineExceeded`, and does not roll back.

  In production the service stays up on the old version, so no alert fires. Have the pipeline run
  `kubectl rollout status`. Then either keep room for the surge, or allow an unavailable pod and run enough
  replicas to spare one.
