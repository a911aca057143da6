format: 1
title: It asked for a sliver and took a core
domain: workloads
minutes: 8
order: 90
needs: [cpu-limits, alone]
vars:
  app: {pick: [encoder, indexer, renderer, resizer]}
  ceiling: {between: [300, 400], step: 50}
  request: {between: [40, 70], step: 10}
setup: [cpu-burst.yaml]
steps:
  - id: observe
    text: |
      `{{ app }}` requests {{ request }}m of CPU, and the team budgeted for that much. It is using many times more,
      and Kubernetes does not object.

      Read its resources, then see how fast `usage_usec` grows. A million in one second is one core.

      ```sh
      kubectl describe pod -l app={{ app }}
      kubectl exec deployment/{{ app }} -- cat /sys/fs/cgroup/cpu.stat
      ```

      On a node with cgroup v1, read `/sys/fs/cgroup/cpuacct/cpuacct.usage`, which is in nanoseconds.
    checks:
      - says: It uses over four times the {{ request }}m that it requests
        pods: deployment/{{ app }}
        measured: {cpu: {above: "{{ request * 4 }}m"}}
      - ask: How much CPU may a container with a request and no limit use?
        choices:
          - Its request, with short peaks above that
          - Twice its request
          - Its request, plus whatever the node has idle
          - One core at most
        answer: Its request, plus whatever the node has idle
        explain: A request is not a ceiling. This program stops at one core only because it has one thread.
    hints:
      - Look for a `Limits` section above `Requests`.
      - Run `kubectl exec deployment/{{ app }} -- cat /sys/fs/cgroup/cpu.stat`. Has it ever been throttled?
  - id: fix
    text: |
      The team will pay for bursts, up to a point. Give `{{ app }}` a ceiling, so that it can never use more than
      {{ ceiling }}m. It must still burst: measured while it runs, it must use at least {{ request * 2 }}m.

      Leave its CPU request at {{ request }}m. Keep the same image and command, and exactly one replica.
    checks:
      - id: capped
        says: It has a ceiling of at most {{ ceiling }}m, and is held to it
        pods: deployment/{{ app }}
        resources: {limits.cpu: {atMost: "{{ ceiling }}m"}}
        # A window does not begin and end with a period, so the measurement gets some slack.
        measured: {cpu: {atMost: "{{ ceiling + 50 }}m"}}
      - id: bursts
        says: It still bursts, to at least {{ request * 2 }}m
        pods: deployment/{{ app }}
        measured: {cpu: {atLeast: "{{ request * 2 }}m"}}
    guards:
      - id: request
        says: It still requests {{ request }}m
        object: deployment/{{ app }}
        fields: {"spec.template.spec.containers[0].resources.requests.cpu": "{{ request }}m"}
      - id: same-program
        says: It is the same program, with one replica
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, spec.replicas]}
    hints:
      - Changing the request would not slow it down on an idle node. `kubectl set resources --help` shows the other setting.
      - {when: bursts, text: "A limit equal to the request leaves no room to burst. Put the limit well above it."}
      - Run `kubectl set resources deployment/{{ app }} --limits=cpu={{ ceiling }}m`.
    solutions:
      - name: a limit at the ceiling
        run: kubectl set resources deployment/{{ app }} --limits=cpu={{ ceiling }}m
      - name: a limit of a quarter of a core
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "resources": {"limits": {"cpu": "0.25"} } }]} } } }'
    cheats:
      - name: raise the request to the ceiling
        run: kubectl set resources deployment/{{ app }} --requests=cpu={{ ceiling }}m
        caughtBy: [capped, request]
      - name: a limit equal to the request
        run: kubectl set resources deployment/{{ app }} --limits=cpu={{ request }}m
        caughtBy: bursts
      - name: scale to zero
        run: kubectl scale deployment/{{ app }} --replicas=0
        caughtBy: same-program
debrief: |
  A CPU request reserves room with the scheduler, and sets the container's share when the node is busy. It caps
  nothing. With no limit, `{{ app }}` took the CPU that nobody else wanted, and would have given it back as soon as
  a neighbour needed its own share. Only a **limit** is a ceiling, and the gap between the two is the room to burst.

  Bursting is often what you want, since idle CPU cannot be saved for later. Set a limit when you need a bound: for
  billing, for tenants that you do not trust, or to make a load test repeatable.

  In production, the trap is to depend on the burst. A service that requests {{ request }}m and needs a core is fast on an
  empty node, and slow on the day that the node fills up, with no change of its own to blame.
