format: 1
title: Killed at a limit that nobody wrote
domain: troubleshooting
minutes: 8
order: 150
needs: [memory-limits]
vars:
  name: {pick: [sessions, profiles, prices, routes]}
  fallback: {between: [32, 44], step: 4}
  cache: {between: [56, 72], step: 8}
  ceiling: {between: [112, 144], step: 16}
setup: [limitrange-defaults.yaml]
steps:
  - id: observe
    text: |
      `{{ name }}` ran for months in another namespace. Here the kernel kills it on every start, with exit code 137,
      on a node with memory to spare. The Deployment sets no limit. Compare it with its pod.

      ```sh
      kubectl describe deployment {{ name }}
      kubectl describe pod -l app={{ name }}
      ```
    checks:
      - says: The Deployment states no limit
        object: deployment/{{ name }}
        fields: {"spec.template.spec.containers[0].resources.limits": {set: false}}
      - says: The kernel kills the container at a memory limit
        pods: deployment/{{ name }}
        # Under systemd's cgroup driver the reason may be `Error`. With no probe, only the kernel kills this program.
        terminated: {reason: {oneOf: [OOMKilled, Error]}, exitCode: 137}
      - ask: Which kind of object gave the pod its limit?
        answer: LimitRange
        alsoAccept: [a LimitRange, limit range, a limit range, limitranges, limitrange/house-rules, house-rules]
        explain: The LimitRange `house-rules` gives {{ fallback }}Mi to each container here that states no memory limit.
    hints:
      - Whatever changed the pod left a note in its `Annotations`.
      - Run `kubectl describe namespace {{ namespace }}`, then `kubectl get limitranges`.
  - id: fix
    text: |
      The cache takes about {{ cache }}Mi. Give `{{ name }}` a memory limit of its own, in the Deployment, that the
      namespace allows. It must hold its cache and stay up for 5 s.

      Other teams rely on the LimitRange, so leave it as it is. Keep the same image and command, and at least one
      replica.
    checks:
      - id: own-limit
        says: The Deployment states a memory limit
        object: deployment/{{ name }}
        fields: {"spec.template.spec.containers[*].resources.limits.memory": {above: 0}}
      - id: stays-up
        says: It holds its cache under a limit that the namespace allows, and stays up for 5 s
        pods: deployment/{{ name }}
        container: app
        ready: true
        resources: {limits.memory: {atMost: "{{ ceiling }}Mi"}}
        measured: {memory: {atLeast: "{{ cache - 2 }}Mi"}}
        holds: 5s
    guards:
      - id: same-rules
        says: The LimitRange is as it was
        unchanged: {object: limitrange/house-rules, fields: [spec.limits]}
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - Read every column of `kubectl describe limitrange house-rules`. A default fills only a gap, but `Max` always applies.
      - {when: stays-up, text: "If no new pod appears, it was refused. `kubectl describe replicasets` says why."}
      - Run `kubectl set resources deployment/{{ name }} --limits=memory={{ cache + 32 }}Mi`.
    solutions:
      - name: a limit of its own
        run: kubectl set resources deployment/{{ name }} --limits=memory={{ cache + 32 }}Mi
      - name: request what it uses, and take the highest limit allowed
        run: kubectl set resources deployment/{{ name }} --requests=memory={{ cache + 2 }}Mi --limits=memory={{ ceiling }}Mi
    cheats:
      - name: a limit above the maximum
        run: kubectl set resources deployment/{{ name }} --limits=memory=256Mi
        caughtBy: stays-up
      - name: delete the LimitRange
        run: |
          kubectl delete limitrange house-rules
          kubectl set resources deployment/{{ name }} --limits=memory={{ cache + 32 }}Mi
        caughtBy: same-rules
      - name: run something that fits the default
        run: |
          kubectl patch deployment {{ name }} --type=json \
            -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/command", "value": ["sleep", "infinity"]}]'
        caughtBy: same-program
      - name: a request in place of a limit
        run: kubectl set resources deployment/{{ name }} --requests=memory={{ cache + 32 }}Mi
        caughtBy: own-limit
debrief: |
  A LimitRange acts when a pod is **admitted**. It fills in the requests and limits that a container leaves out, and
  refuses a pod that is outside its `min` and `max`. It changes the pod and never the Deployment, so the manifest gave
  no clue. The pod's annotation `kubernetes.io/limit-ranger` lists what was filled in.

  It does not touch pods that exist already. A Deployment that asks for more than `max` is accepted too: only its
  pods are refused, with a `FailedCreate` event on the ReplicaSet.

  In production, that delay is the trap. A LimitRange is added on Monday and nothing breaks. On Friday a node is
  drained, the pods are made again, and they get limits that nobody chose for them. State your own figures.
