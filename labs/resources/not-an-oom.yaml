format: 1
title: Exit code 137, again
domain: troubleshooting
minutes: 8
order: 140
vars:
  app: {pick: [storefront, gateway, portal, helpdesk]}
  limit: {between: [128, 224], step: 32}
  port: {between: [8010, 8990], step: 10}
setup: [not-an-oom.yaml]
steps:
  - id: observe
    text: |
      The small web server `{{ app }}` keeps ending with exit code 137. A colleague has doubled its memory limit
      twice, to {{ limit }}Mi, and wants to double it again. Read the whole record first.

      ```sh
      kubectl describe pod -l app={{ app }}
      kubectl logs deployment/{{ app }}
      ```
    checks:
      - says: The container ends with exit code 137
        pods: deployment/{{ app }}
        terminated: {exitCode: 137}
      - ask: Who had the container killed?
        choices:
          - The kernel, at the container's memory limit
          - The kubelet, because the node was short of memory
          - The kubelet, because a health check failed
          - The scheduler, to make room for another pod
        answer: The kubelet, because a health check failed
        explain: A `Killing` event names the liveness probe. A kill by the kernel leaves no such event.
    hints:
      - The reason `Error` does not say who sent the signal. The events do.
      - Run `kubectl events --types=Warning`.
  - id: fix
    text: |
      Stop the kills. The HTTP liveness probe of `{{ app }}` must ask the port that the server listens on, and the
      container must stay up for 15 s in a pod that has never restarted it.

      Keep the probe's path and timing, and a memory limit of at most {{ limit }}Mi. Keep the same image and command,
      and at least one replica.
    checks:
      - id: probe
        says: The liveness probe asks the server's port
        pods: deployment/{{ app }}
        fields: {"spec.containers[0].livenessProbe.httpGet.port": {oneOf: ["{{ port }}", http]}}
      - id: stays-up
        says: It stays up for 15 s
        pods: deployment/{{ app }}
        ready: true
        # A busy kubelet can take longer than 15 s to report the next kill.
        restarts: 0
        holds: 15s
    guards:
      - id: no-more-memory
        says: Its memory limit is still at most {{ limit }}Mi
        object: deployment/{{ app }}
        fields: {"spec.template.spec.containers[0].resources.limits.memory": {above: 0, atMost: "{{ limit }}Mi"}}
      - id: same-program
        says: It is the same program, and the probe has the same path and timing
        unchanged:
          object: deployment/{{ app }}
          fields:
            - image
            - command
            - args
            - livenessProbe.httpGet.path
            - livenessProbe.initialDelaySeconds
            - livenessProbe.periodSeconds
            - livenessProbe.timeoutSeconds
            - livenessProbe.failureThreshold
    hints:
      - Compare the address in the `Unhealthy` event with the first line of the log.
      - {when: no-more-memory, text: "The server uses about 1Mi. Memory was never the problem."}
      - Run `kubectl edit deployment/{{ app }}`, and set `port` under `livenessProbe` to {{ port }}.
    solutions:
      - name: probe the right port
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "replace",
            "path": "/spec/template/spec/containers/0/livenessProbe/httpGet/port", "value": {{ port }} }]'
      - name: probe the port by name, and give the memory back
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": {"httpGet": {"port": "http"} }, "resources": {"limits": {"memory": "32Mi"} } }]} } } }'
    cheats:
      - name: double the memory again
        run: kubectl set resources deployment/{{ app }} --limits=memory={{ limit * 2 }}Mi
        caughtBy: no-more-memory
      - name: set a limit of zero, which is none
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "resources": {"requests": {"memory": "0"}, "limits": {"memory": "0"} } }]} } } }'
        caughtBy: no-more-memory
      - name: remove the probe
        run: |
          kubectl patch deployment {{ app }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/livenessProbe"}]'
        caughtBy: probe
      - name: scale to zero
        run: kubectl scale deployment/{{ app }} --replicas=0
        caughtBy: stays-up
      - name: the right port, and an hour to answer
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": {"httpGet": {"port": "http"}, "timeoutSeconds": 3600} }]} } } }'
        caughtBy: same-program
debrief: |
  137 is 128 + 9. It says that the process got SIGKILL, or chose to exit with that code, and nothing about who sent
  the signal. Here the probe failed, and the kubelet sent SIGTERM. A program that runs as PID 1 ignores SIGTERM unless
  it has a handler, so when the grace period ran out, SIGKILL followed.

  Tell the cases apart by the **reason** and the **events**. A failed probe says `Error`, with `Unhealthy` and
  `Killing` events. A kill at the memory limit has neither event, and usually says `OOMKilled`. Where systemd manages
  the cgroups, as on kind and minikube, it can say `Error` too, so the events decide. An eviction marks the whole pod
  `Evicted`.

  In production, "137, so add memory" is a costly reflex. The limit goes up, the restarts go on, and nobody dares to
  lower it again.
