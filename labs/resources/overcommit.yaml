format: 1
title: More memory than the node has
domain: workloads
minutes: 10
order: 110
needs: [memory-limits]
vars:
  app: {pick: [catalog, gazette, wiki, atlas]}
  big: {between: [70, 90], step: 5}
  small: {between: [8, 16], step: 2}
  budget: "{{ big + small + 40 }}"
  percent: {between: [70, 90], step: 5}
  limit: "{{ largestMemory * percent // 100 }}"
setup: [overcommit.yaml]
steps:
  - id: observe
    text: |
      A capacity report says that `{{ app }}` has been allowed {{ limit * 2 }}Mi of memory. No node here can give
      pods more than {{ largestMemory }}Mi. Still, its pod was scheduled at once, and both its containers run.

      Compare the `Requests` and `Limits` columns under `Allocated resources`:

      ```sh
      kubectl describe nodes
      kubectl describe pod -l app={{ app }}
      ```
    checks:
      - says: The pod is Ready, with memory limits that add up to more than its node has
        pods: deployment/{{ app }}
        ready: true
        podResources: {limits.memory: {above: "{{ largestMemory }}Mi"}}
      - ask: What would happen if both containers grew towards their limits?
        choices:
          - The scheduler would move the pod to a bigger node
          - The kubelet would lower the limits until they fit
          - The node would run out first, and something would be evicted or killed
          - Nothing, since the memory under a limit is reserved
        answer: The node would run out first, and something would be evicted or killed
        explain: The scheduler counted only the 8Mi that the pod requests. Nothing checks that limits can be met.
    hints:
      - Read the note in brackets under `Allocated resources`.
      - Run `kubectl describe nodes`. Which of the two memory figures is over 100%?
  - id: fix
    text: |
      Bring the promises in line with the facts. The container `index` holds {{ big }}Mi, and `web` holds {{ small }}Mi.

      - Each must request at least the memory that it holds.
      - Each must have a memory limit, and the two may add up to {{ budget }}Mi at most.
      - Both must hold their data and stay up for 5 s.

      Keep the same images and commands, and at least one replica.
    checks:
      - id: requests
        says: Each container requests at least what it holds
        pods: deployment/{{ app }}
        all:
          - {container: index, resources: {requests.memory: {atLeast: "{{ big }}Mi"}}}
          - {container: web, resources: {requests.memory: {atLeast: "{{ small }}Mi"}}}
      - id: limits
        says: Each has a memory limit, and they add up to {{ budget }}Mi at most
        pods: deployment/{{ app }}
        resources: {limits.memory: {set: true}}
        podResources: {limits.memory: {atMost: "{{ budget }}Mi"}}
      - id: stays-up
        says: Both hold their data, and stay up for 5 s
        pods: deployment/{{ app }}
        ready: true
        all:
          - {container: index, measured: {memory: {atLeast: "{{ big - 1 }}Mi"}}}
          - {container: web, measured: {memory: {atLeast: "{{ small - 1 }}Mi"}}}
        holds: 5s
    guards:
      - id: same-programs
        says: They are the same programs
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - Look at each container by itself. `kubectl set resources` changes all of them unless you name one with `-c`.
      - {when: limits, text: "No limit makes the node's total look smaller, but lets the container take everything."}
      - An even split is too little for `index`. Give each what it holds, and share out the 40Mi that is left.
      - |
        Run `kubectl set resources deployment/{{ app }} -c index --requests=memory={{ big + 5 }}Mi --limits=memory={{ big + 20 }}Mi`,
        then the same for `web` with {{ small + 5 }}Mi and {{ small + 20 }}Mi.
    solutions:
      - name: leave a little room above each request
        run: |
          kubectl set resources deployment/{{ app }} -c index --requests=memory={{ big + 5 }}Mi --limits=memory={{ big + 20 }}Mi
          kubectl set resources deployment/{{ app }} -c web --requests=memory={{ small + 5 }}Mi --limits=memory={{ small + 20 }}Mi
      - name: overcommit nothing, with requests equal to the limits
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "index", "resources": {"requests": {"memory": "{{ big + 18 }}Mi"}, "limits": {"memory": "{{ big + 18 }}Mi"} } },
            {"name": "web", "resources": {"requests": {"memory": "{{ small + 18 }}Mi"}, "limits": {"memory": "{{ small + 18 }}Mi"} } }]} } } }'
    cheats:
      - name: split the budget evenly
        run: kubectl set resources deployment/{{ app }} --limits=memory={{ budget // 2 }}Mi
        caughtBy: stays-up
      - name: remove the limits
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "remove", "path": "/spec/template/spec/containers/0/resources/limits"},
            {"op": "remove", "path": "/spec/template/spec/containers/1/resources/limits"}]'
        caughtBy: limits
      - name: drop the big container
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "remove", "path": "/spec/template/spec/containers/0"}]'
        caughtBy: same-programs
      - name: forget the small container's request
        run: |
          kubectl set resources deployment/{{ app }} -c index \
            --requests=memory={{ big + 5 }}Mi --limits=memory={{ big + 20 }}Mi
          kubectl set resources deployment/{{ app }} -c web --limits=memory={{ small + 20 }}Mi
        caughtBy: requests
debrief: |
  The scheduler adds up requests, and never limits. So the limits on a node can come to any multiple of its memory,
  and the node is then **overcommitted**: a bet that its containers will not all peak at once.

  With CPU, losing that bet slows things down. With memory, the kubelet evicts a pod or the kernel kills a container,
  and the victim may be well under its own limit. Only memory up to the request has been set aside.

  In production, peaks come together: a rush of traffic or a cold cache hits every replica in the same minute. Keep
  memory requests at what you have measured, and limits close above them. A LimitRange with `maxLimitRequestRatio`
  can hold a namespace to that.
