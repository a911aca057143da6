format: 1
title: Healthy, and ten times too slow
domain: troubleshooting
minutes: 10
order: 20
demo: true
needs: [cpu-limits]
setup: [cpu-throttle.yaml]
steps:
  - id: observe
    text: |
      `cpu-throttle` does 300 ms of work in each round, and logs how long the round took. The pod is Running,
      with no restart and no warning, yet the rounds take seconds.

      Read its log, then the kernel's own count of what it did to the container:

      ```sh
      kubectl logs deployment/cpu-throttle
      kubectl exec deployment/cpu-throttle -- cat /sys/fs/cgroup/cpu.stat
      ```

      On a node with cgroup v1, that file is `/sys/fs/cgroup/cpu/cpu.stat`.
    checks:
      - says: The container is running, and has never restarted
        pods: deployment/cpu-throttle
        running: true
        restarts: 0
      - says: The kernel throttles it in most periods
        pods: deployment/cpu-throttle
        measured: {throttled: {above: 50%}}
      - ask: What happens to a container that reaches its CPU limit?
        choices:
          - It is killed and restarted
          - It is paused until the next period
          - It is moved to a bigger node
          - It borrows whatever CPU is idle
        answer: It is paused until the next period
        explain: A limit of 100m is 10 ms of CPU in each 100 ms period. Once that is spent, the container waits.
    hints:
      - Compare `nr_throttled` with `nr_periods`, then look at the RESTARTS column of `kubectl get pods`.
      - Run `kubectl exec deployment/cpu-throttle -- cat /sys/fs/cgroup/cpu.stat` twice, and see what grows.
  - id: fix
    text: |
      Let `cpu-throttle` work at full speed: under 10% of its periods may be throttled, measured while it
      runs. It must keep a CPU request.

      Keep the same image and command, and at least one replica.
    checks:
      - id: request
        says: It keeps a CPU request
        pods: deployment/cpu-throttle
        container: app
        resources: {requests.cpu: {set: true}}
      - id: unthrottled
        says: Under 10% of its periods are throttled
        pods: deployment/cpu-throttle
        container: app
        measured: {throttled: {below: 10%}}
    guards:
      - id: same-program
        says: It is the same program
        unchanged: {object: deployment/cpu-throttle, fields: [image, command, args]}
    hints:
      - The request does not slow anything down. Which other number does the container have?
      - {when: request, text: "With no request, the pod is last in line on a busy node. Put `requests.cpu` back."}
      - While it works, the program keeps one whole core busy. Any limit under a core throttles it.
      - Run `kubectl set resources deployment/cpu-throttle --limits=cpu=1500m`, or remove the limit.
    solutions:
      - name: a limit above its peak
        run: kubectl set resources deployment/cpu-throttle --limits=cpu=1500m
      - name: no CPU limit
        run: |
          kubectl patch deployment cpu-throttle --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/resources/limits"}]'
    cheats:
      - name: a slightly higher limit
        run: kubectl set resources deployment/cpu-throttle --limits=cpu=150m
        caughtBy: unthrottled
      - name: remove the request too
        run: |
          kubectl patch deployment cpu-throttle --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/resources"}]'
        caughtBy: request
      - name: scale to zero
        run: kubectl scale deployment/cpu-throttle --replicas=0
        caughtBy: unthrottled
      - name: do no work
        run: |
          kubectl patch deployment cpu-throttle --type=json \
            -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/command", "value": ["sleep", "infinity"]}]'
        caughtBy: same-program
    acceptedMutants:
      - mutant: "bent deployment/*: limits.cpu has a digit added"
        because: The text sets no upper bound, and even allows no limit.
debrief: |
  CPU time can be withheld, so going over a CPU limit never kills anything. The kernel gives the container a
  quota in each 100 ms period, and stops it when the quota is spent, even on an idle node. At 100m, 300 ms of
  work needs 30 periods: three seconds.

  Kubernetes raises no event for this, and the pod stays Ready. Only `cpu.stat` and your latency show it.

  In production, an average hides throttling: a service can use a third of its limit over a minute, and still
  hit it in every burst. Size a CPU limit for the bursts, or leave it out. Keep the request either way, since
  that sets the container's share when the node is busy.
