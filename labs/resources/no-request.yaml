format: 1
title: Running on a node that has no room
domain: scheduling
minutes: 8
order: 70
needs: [one-node, alone]
vars:
  name: {pick: [mailer, notifier, exporter, indexer]}
  tenant: {pick: [renderer, encoder, simulator]}
  percent: {between: [10, 25], step: 5}
  need: "{{ node.freeCpu * percent // 1000 * 10 }}"
  keep: "{{ node.freeCpu // 20 * 10 }}"
setup: [no-request.yaml]
steps:
  - id: observe
    text: |
      `{{ tenant }}` has requested all the CPU that the node had left, to the last millicore. Yet the scheduler put
      `{{ name }}` there too, and it runs. See how the node's books add up.

      ```sh
      kubectl get pods
      kubectl describe node {{ node.name }}
      ```
    checks:
      - says: "`{{ tenant }}` holds all the CPU that was free"
        pods: deployment/{{ tenant }}
        ready: true
        resources: {requests.cpu: "{{ node.freeCpu }}m"}
      - says: "`{{ name }}` was placed all the same, and is Ready"
        pods: deployment/{{ name }}
        scheduled: true
        ready: true
      - ask: How much CPU is set aside for `{{ name }}`?
        choices:
          - 100m, the default
          - As much as it has used so far
          - None
          - An equal share of the node
        answer: None
        explain: It states no request, and that counts as zero. Zero fits on a node that is full.
    hints:
      - The node's description lists each pod with its requests, under `Non-terminated Pods`.
      - Run `kubectl describe node {{ node.name }}`, and read `CPU Requests` in the row of `{{ name }}`.
  - id: fix
    text: |
      Whenever `{{ tenant }}` gets busy, `{{ name }}` will be left with next to no CPU. Give `{{ name }}` a CPU request
      of at least {{ need }}m, and find the room for it. `{{ tenant }}` must keep a request of at least {{ keep }}m.

      The scheduler must place both, and both must be Ready. Keep their images and commands.
    checks:
      - id: request
        says: "`{{ name }}` requests at least {{ need }}m of CPU"
        pods: deployment/{{ name }}
        resources: {requests.cpu: {atLeast: "{{ need }}m"}}
      - id: placed
        says: "`{{ name }}` is placed with its request, and is Ready"
        pods: deployment/{{ name }}
        resources: {requests.cpu: {set: true}}
        scheduled: true
        ready: true
      - id: tenant
        says: "`{{ tenant }}` is placed with at least {{ keep }}m, and is Ready"
        pods: deployment/{{ tenant }}
        resources: {requests.cpu: {atLeast: "{{ keep }}m"}}
        scheduled: true
        ready: true
    guards:
      - id: same-programs
        says: They are the same programs
        unchanged: {object: deployments, fields: [image, command, args]}
    hints:
      - Look at `Allocated resources` in `kubectl describe node`. What one pod gains, the other must give up.
      - {when: placed, text: "A pod with a request needs room. Together, the two may request {{ node.freeCpu }}m."}
      - |
        Run `kubectl set resources deployment/{{ tenant }} --requests=cpu={{ keep }}m`, then
        `kubectl set resources deployment/{{ name }} --requests=cpu={{ need }}m`.
    solutions:
      - name: give each what it needs
        run: |
          kubectl set resources deployment/{{ tenant }} --requests=cpu={{ keep }}m
          kubectl set resources deployment/{{ name }} --requests=cpu={{ need }}m
      - name: ask first, then free just enough
        run: |
          kubectl set resources deployment/{{ name }} --requests=cpu={{ need }}m
          kubectl set resources deployment/{{ tenant }} --requests=cpu={{ node.freeCpu - need }}m
    cheats:
      - name: add the request, and make no room
        run: kubectl set resources deployment/{{ name }} --requests=cpu={{ need }}m
        caughtBy: placed
      - name: delete the neighbour
        run: |
          kubectl delete deployment {{ tenant }}
          kubectl set resources deployment/{{ name }} --requests=cpu={{ need }}m
        caughtBy: tenant
      - name: request too little, for another program
        run: |
          kubectl set resources deployment/{{ tenant }} --requests=cpu={{ keep }}m
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "command": ["sleep", "1d"], "resources": {"requests": {"cpu": "{{ need - 10 }}m"} } }]} } } }'
        caughtBy: [request, same-programs]
    acceptedMutants:
      - mutant: "bent deployment/*: requests.cpu is one more"
        because: The text sets only lower bounds, and both pods still fit.
debrief: |
  Kubernetes has no default request. A container that states neither a request nor a limit counts as **zero**,
  unless a LimitRange in its namespace fills one in. The 100m that you may have read about comes from a LimitRange
  that some providers have shipped.

  Zero always fits, and it promises nothing. The request also sets a container's CPU weight, so on a busy node a pod
  without one gets the smallest share. With no memory request, all that it uses is above its request, which puts it
  among the first to be evicted.

  In production, such pods pile up on nodes that are already busy, and an autoscaler that waits for Pending pods sees
  no reason to add a node. Adding honest requests can then leave pods Pending: the shortage was there all along.
