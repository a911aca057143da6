format: 1
title: Killed with memory to spare
domain: workloads
minutes: 10
order: 330
vars:
  app: {pick: [geocoder, spellcheck, suggest]}
  port: {between: [8000, 8900], step: 100}
  seconds: {between: [12, 15]}
setup: [startup.yaml]
steps:
  - id: observe
    text: |
      `{{ app }}` loads an index before it opens its port. Since the index grew, it has never got that far: it
      exits with code 137 and starts over. It has no memory limit.

      ```sh
      kubectl logs deployment/{{ app }}
      kubectl describe pod -l app={{ app }}
      ```
    checks:
      - says: The container is killed, and started again
        pods: deployment/{{ app }}
        terminated: {exitCode: 137}
        event: {reason: Killing}
      - ask: What kills the container?
        choices:
          - The kernel, because the node is out of memory
          - The kubelet, because a probe failed
          - The scheduler, to make room for another pod
          - The Deployment, because its rollout took too long
        answer: The kubelet, because a probe failed
        explain: Two failed liveness probes, 2 s apart, are enough, and loading takes {{ seconds }} s.
    hints:
      - 137 says only that something sent SIGKILL. The pod's events say who.
      - Run `kubectl events --types=Warning`, then read the `Liveness` line in `kubectl describe pod`.
  - id: fix
    text: |
      The liveness probe is right for a server that has started, so leave it as it is. Add a startup probe that
      fails while the index loads, and passes afterwards. `{{ app }}` must finish loading and stay Ready for
      5 s, with no restart.

      A start that hangs must still be caught: use no initial delay, a `periodSeconds` of at most 5, and a
      `failureThreshold` of at most 30. Keep the same image and command.
    checks:
      - id: probe
        says: Its startup probe fails during loading, and would give up in time
        pods: deployment/{{ app }}
        fields:
          "spec.containers[*].startupProbe.periodSeconds": {atMost: 5}
          "spec.containers[*].startupProbe.failureThreshold": {atMost: 30}
          "spec.containers[*].startupProbe.initialDelaySeconds": {set: false}
        event: {reason: Unhealthy, message: {contains: Startup probe}}
      - id: starts
        says: It finishes loading, and stays Ready for 5 s with no restart
        pods: deployment/{{ app }}
        ready: true
        restarts: 0
        logs: {text: {contains: listening on port}}
        holds: 5s
    guards:
      - id: same-liveness
        says: It is the same program, with the same liveness probe
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, livenessProbe]}
    settle: 25s
    hints:
      - See `kubectl explain pod.spec.containers.startupProbe`. It can ask the same question as the liveness probe.
      - {when: starts, text: "The time allowed is `periodSeconds` times `failureThreshold`. Make it well over {{ seconds }} s."}
      - |
        Run `kubectl edit deployment {{ app }}`, and add this beside `livenessProbe`:
        `startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 30}`.
    solutions:
      - name: a minute for /healthz to answer
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "startupProbe": {"httpGet": {"path": "/healthz", "port": "http"},
              "periodSeconds": 2, "failureThreshold": 30, "timeoutSeconds": 5}}]}}}}'
      - name: wait for the port to open
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "startupProbe": {"tcpSocket": {"port": {{ port }}},
              "periodSeconds": 3, "failureThreshold": 20, "timeoutSeconds": 3}}]}}}}'
    cheats:
      - name: remove the liveness probe
        run: |
          kubectl patch deployment {{ app }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/livenessProbe"}]'
        caughtBy: same-liveness
      - name: a startup probe that cannot fail
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "startupProbe": {"exec": {"command": ["true"]}, "periodSeconds": 1, "timeoutSeconds": 5}}]}}}}'
        caughtBy: [probe, starts]
      - name: a startup probe that never gives up
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "startupProbe": {"tcpSocket": {"port": "http"}, "periodSeconds": 2, "failureThreshold": 100000}}]}}}}'
        caughtBy: probe
    acceptedMutants:
      - mutant: "*: startupProbe.timeoutSeconds *"
        because: The text leaves the probe's timeout open.
debrief: |
  A liveness probe cannot tell a program that is starting from one that is stuck. The kubelet sent SIGTERM, then
  SIGKILL after the grace period, hence 137 with the reason `Error`. Each restart threw the loading away.

  A startup probe holds the liveness and readiness probes off until its first success, and then stops. It allows
  up to `periodSeconds` times `failureThreshold`. Unlike a long `initialDelaySeconds`, it hands over as soon as
  the program is up.

  In production, start-up time creeps up with the data, and jumps on a busy node or under a CPU limit. A
  service that has run for months can then fail to come back. Size the startup probe for the worst start.
