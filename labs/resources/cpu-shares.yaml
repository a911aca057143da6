format: 1
title: The batch job always wins
domain: workloads
minutes: 10
order: 100
needs: [cpu-limits, one-node, alone]
vars:
  api: {pick: [checkout, search, login]}
  batch: {pick: [reports, backfill, archiver]}
  share: {between: [160, 240], step: 20}
setup: [cpu-shares.yaml]
steps:
  - id: observe
    text: |
      `{{ api }}` serves customers, and `{{ batch }}` is a batch job that could wait. Both want all the CPU that they
      can get. They are pinned to the same core, which stands in for a busy node.

      Neither has a limit, yet `{{ batch }}` gets most of that core. Compare them:

      ```sh
      kubectl describe nodes
      kubectl exec deployment/{{ api }} -- cat /sys/fs/cgroup/cpu.weight
      kubectl exec deployment/{{ batch }} -- cat /sys/fs/cgroup/cpu.weight
      ```

      On a node with cgroup v1, that file is `/sys/fs/cgroup/cpu/cpu.shares`.
    checks:
      - says: "`{{ batch }}` gets over 1.5 times the CPU of `{{ api }}`"
        pods: deployment/{{ batch }}
        measured: {cpuRatio: {to: "deployment/{{ api }}", is: {above: 1.5}}}
      - says: "`{{ api }}` still gets the 40m that it requests"
        pods: deployment/{{ api }}
        measured: {cpu: {atLeast: 40m}}
      - ask: What does a CPU request guarantee to a container on a busy node?
        choices:
          - Nothing, since only the scheduler reads it
          - A share of the CPU, weighed against its neighbours' requests
          - A core that no other container may use
          - That it runs before every pod that started later
        answer: A share of the CPU, weighed against its neighbours' requests
        explain: Each request becomes a cgroup weight. Here 40m stands against {{ share }}m.
    hints:
      - The table of pods in `kubectl describe nodes` shows the one setting in which the two differ.
      - Run `kubectl describe nodes`, and compare `CPU Requests` with the two weights.
  - id: fix
    text: |
      Turn the order round: measured while both run, `{{ api }}` must get at least 1.5 times the CPU of `{{ batch }}`.

      Either should be free to use the whole core when the other is idle, so set no CPU limit. Both must keep a CPU
      request, the same image and command, and one replica.
    checks:
      - id: ahead
        says: "`{{ api }}` gets at least 1.5 times the CPU of `{{ batch }}`"
        pods: deployment/{{ api }}
        measured: {cpuRatio: {to: "deployment/{{ batch }}", is: {atLeast: 1.5}}, over: 8s}
    guards:
      - id: requests-only
        says: Both have a CPU request, and neither has a CPU limit
        all:
          - pods: deployment/{{ api }}
            resources: {requests.cpu: {set: true}, limits.cpu: {set: false}}
            fields: {spec.resources.limits.cpu: {set: false}}
          - pods: deployment/{{ batch }}
            resources: {requests.cpu: {set: true}, limits.cpu: {set: false}}
            fields: {spec.resources.limits.cpu: {set: false}}
      - id: same-programs
        says: They are the same programs, with one replica each
        all:
          - unchanged: {object: "deployment/{{ api }}", fields: [image, command, args, spec.replicas]}
          - unchanged: {object: "deployment/{{ batch }}", fields: [image, command, args, spec.replicas]}
    hints:
      - Look at the two requests. What counts is how they compare, so you can change either or both.
      - {when: requests-only, text: "A limit would hold `{{ batch }}` back even when the core is idle. Use requests alone."}
      - Weights are rounded, and runtimes work them out differently. Leave a wide margin, such as three to one.
      - Run `kubectl set resources deployment/{{ api }} --requests=cpu={{ share * 3 }}m`.
    solutions:
      - name: raise the service's request
        run: kubectl set resources deployment/{{ api }} --requests=cpu={{ share * 3 }}m
      - name: swap the two requests
        run: |
          kubectl set resources deployment/{{ api }} --requests=cpu={{ share }}m
          kubectl set resources deployment/{{ batch }} --requests=cpu=40m
    cheats:
      - name: equal requests
        run: kubectl set resources deployment/{{ api }} --requests=cpu={{ share }}m
        caughtBy: ahead
      - name: put a limit on the batch job
        run: kubectl set resources deployment/{{ batch }} --limits=cpu={{ share }}m
        caughtBy: requests-only
      - name: stop the batch job
        run: kubectl scale deployment/{{ batch }} --replicas=0
        caughtBy: same-programs
      - name: put a limit on the batch job's whole pod
        run: |
          kubectl patch deployment {{ batch }} -p '{"spec": {"template": {"spec": {
            "resources": {"limits": {"cpu": "{{ share }}m"} } } } } }'
        caughtBy: requests-only
debrief: |
  A request does not stop mattering once the pod is placed. It becomes the **weight** of the pod's cgroup, and when
  several want the same CPU, the kernel divides it by weight. `{{ batch }}` won because it had asked for more.

  The scheduler never lets the requests on a node add up to more than the node has. So a container's share of a busy
  node comes to about its request or more, whatever its neighbours do. That is the guarantee, and it needs no limit
  on anybody. When nobody competes, weights do nothing.

  In production, a small request looks harmless until the node is busy. Then the service that asked for least slows
  down most, with no throttling in `cpu.stat` and no event. A pod with no request gets the smallest weight of all.
