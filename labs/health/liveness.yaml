format: 1
title: Running, and doing nothing
domain: workloads
minutes: 10
order: 310
vars:
  app: {pick: [mailer, uploader, billing]}
  port: {between: [8000, 8900], step: 100}
  path: {pick: [/healthz, /livez, /alive]}
setup: [liveness.yaml]
steps:
  - id: observe
    text: |
      The worker inside `{{ app }}` gets stuck soon after a pod starts, and `{{ path }}` then returns an error.
      Restarting the container would cure it. The pod has a liveness probe, and has never been restarted.

      ```sh
      kubectl logs deployment/{{ app }}
      kubectl exec deployment/{{ app }} -- wget -qO- 127.0.0.1:{{ port }}{{ path }}
      kubectl describe pod -l app={{ app }}
      ```
    checks:
      - says: The worker is stuck, and the pod is Ready with no restart
        pods: deployment/{{ app }}
        logs: {text: {contains: the worker is stuck}}
        ready: true
        restarts: 0
      - ask: Why does the kubelet leave the container alone?
        choices:
          - A liveness probe runs only until its first success
          - A failed liveness probe only takes the pod out of its Services
          - The probe only opens a connection, and that still works
          - The kubelet restarts a container only when its process exits
        answer: The probe only opens a connection, and that still works
        explain: A TCP probe passes while anything listens on the port. It never asks the program how it is.
    hints:
      - Compare what the probe tests with what is broken.
      - Read the `Liveness` line in `kubectl describe pod -l app={{ app }}`.
  - id: fix
    text: |
      Give `{{ app }}` an HTTP liveness probe for `{{ path }}`, on port {{ port }}. The new pod will get stuck too.
      The kubelet must notice and restart the container, and `{{ path }}` must then answer for 10 s with no
      further restart.

      Keep the same image and command, and at least one replica.
    checks:
      - id: probe
        says: Its liveness probe asks for {{ path }}
        pods: deployment/{{ app }}
        fields:
          "spec.containers[*].livenessProbe.httpGet.path": "{{ path }}"
          "spec.containers[*].livenessProbe.httpGet.port": {oneOf: ["{{ port }}", http]}
      - id: recovers
        says: The probe has restarted it, and it then answers for 10 s
        pods: deployment/{{ app }}
        event: {reason: Killing, message: {contains: liveness}}
        restarts: {atLeast: 1}
        connects: {to: "deployment/{{ app }}", port: "{{ port }}", path: "{{ path }}"}
        holds: 10s
    guards:
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    settle: 20s
    hints:
      - See `kubectl explain pod.spec.containers.livenessProbe`. A probe has exactly one handler, so `tcpSocket` must go.
      - when: recovers
        text: The kubelet waits for `failureThreshold` failures, `periodSeconds` apart. Watch with `kubectl get pods -w`.
      - |
        Run `kubectl edit deployment {{ app }}`, change `tcpSocket` to `httpGet`, and add `path: {{ path }}` beside
        its `port`.
    solutions:
      - name: swap the probe's handler
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": {"tcpSocket": null, "httpGet": {"path": "{{ path }}", "port": "http"}}}]}}}}'
      - name: a new probe, with its own timing
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "replace",
            "path": "/spec/template/spec/containers/0/livenessProbe",
            "value": {"httpGet": {"path": "{{ path }}", "port": {{ port }}}, "periodSeconds": 4, "timeoutSeconds": 4}}]'
    cheats:
      - name: a probe that never gives up
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": {"tcpSocket": null, "httpGet": {"path": "{{ path }}", "port": "http"},
              "failureThreshold": 100000}}]}}}}'
        caughtBy: recovers
      - name: no probe, and a program that cannot get stuck
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "livenessProbe": null, "command": ["sleep", "infinity"]}]}}}}'
        caughtBy: same-program
      - name: an HTTP probe with no path
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": {"tcpSocket": null, "httpGet": {"port": "http"}, "periodSeconds": 10}}]}}}}'
        caughtBy: probe
debrief: |
  The kubelet knows only whether a process exists and what its probes report. This server kept its port open while
  its worker was stuck, so the TCP probe passed every time. The HTTP probe asked the program itself. After
  `failureThreshold` failures in a row, the kubelet killed the container and started it again in the same pod.

  An HTTP probe passes on any status from 200 to 399.

  In production, a liveness probe should fail only when a restart would help. If it also tests the database, one
  slow database restarts every replica at once. If its timeout is tight, a busy service is killed for being busy.
