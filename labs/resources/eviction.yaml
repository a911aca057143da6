format: 1
title: The small pod pays for the big one
domain: troubleshooting
minutes: 12
order: 130
needs: [memory-limits, safe-to-fill, one-node, alone]
vars:
  app: {pick: [ledger, orders, invoices, payroll]}
  ceiling: {between: [300, 400], step: 50}
  held: {between: [180, 220], step: 10}
setup:
  - eviction.yaml
  # The importer sizes itself by what is left, so the other pod must have taken its memory first.
  - await:
      - pods: deployment/{{ app }}
        measured: {memory: {atLeast: "{{ held - 1 }}Mi"}}
  - eviction-importer.yaml
outcome:
  - pods: deployment/importer
    logs: {text: {contains: import finished}}
steps:
  - id: observe
    text: |
      `{{ app }}` holds a steady {{ held }}Mi. Whenever `importer` starts, it takes all the memory that it can find,
      and later gives it back. It has just done so. Now a pod of `{{ app }}` is dead, while `importer` is unharmed.

      Find out who ended that pod, and why it was chosen.

      ```sh
      kubectl get pods
      kubectl events --types=Warning
      kubectl logs deployment/importer
      kubectl describe nodes
      ```
    checks:
      - says: The kubelet evicts a pod of `{{ app }}`, because the node is low on memory
        pods: pods -l app={{ app }}
        match: any
        fields: {status.reason: Evicted, status.message: {contains: memory}}
      - ask: "`importer` used several times as much memory. Why did the kubelet choose `{{ app }}`?"
        choices:
          - It was the older pod
          - It was over its memory limit
          - It was using more than it requested, and the importer was not
          - The kubelet evicts the smallest pod first
        answer: It was using more than it requested, and the importer was not
        explain: "`{{ app }}` requests nothing, so all of its {{ held }}Mi was over. `importer` requests {{ node.freeMemory }}Mi."
    hints:
      - The dead pod is kept as a record. Its `Message` says what it used, and what it had asked for.
      - Run `kubectl describe nodes`, and compare the two pods' `Memory Requests`.
  - id: fix
    text: |
      Take `{{ app }}` out of the line of fire, and keep the node from running short again.

      - `{{ app }}` must request at least {{ held + 10 }}Mi, which is what it holds and a little more.
      - `importer` must have a memory limit of at most {{ ceiling }}Mi. It fits its work to its limit.
      - The import must finish, and `{{ app }}` must hold its data and stay up for 5 s.

      Keep the same images and commands, and at least one replica of each.
    checks:
      - id: request
        says: "`{{ app }}` requests at least {{ held + 10 }}Mi"
        pods: deployment/{{ app }}
        resources: {requests.memory: {atLeast: "{{ held + 10 }}Mi"}}
      - id: limit
        says: "`importer` has a memory limit of at most {{ ceiling }}Mi"
        pods: deployment/importer
        resources: {limits.memory: {atMost: "{{ ceiling }}Mi"}}
      - id: survives
        says: The import finishes within a limit, and `{{ app }}` holds its data for 5 s
        all:
          # Left alone, the node recovers after each import, which must earn nothing.
          - pods: deployment/importer
            resources: {limits.memory: {set: true}}
            ready: true
            logs: {text: {contains: import finished}}
          - pods: deployment/{{ app }}
            ready: true
            measured: {memory: {atLeast: "{{ held - 1 }}Mi"}}
        holds: 5s
    guards:
      - id: same-programs
        says: They are the same programs
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
          - unchanged: {object: deployment/importer, fields: [image, command, args]}
    hints:
      - See in `kubectl describe nodes` how much memory is left to request, and who has the rest.
      - {when: limit, text: "A request cannot be above its limit, so lower the importer's request in the same command."}
      - |
        Run `kubectl set resources deployment/importer --requests=memory=200Mi --limits=memory=200Mi`, then
        `kubectl set resources deployment/{{ app }} --requests=memory={{ held + 20 }}Mi`.
    solutions:
      - name: cap the importer, and request what the other holds
        run: |
          kubectl set resources deployment/importer --requests=memory=200Mi --limits=memory=200Mi
          kubectl set resources deployment/{{ app }} --requests=memory={{ held + 20 }}Mi
      - name: give both a limit, and let the importer go over its request
        run: |
          kubectl set resources deployment/importer --requests=memory=64Mi --limits=memory=128Mi
          kubectl set resources deployment/{{ app }} --requests=memory=256Mi --limits=memory=256Mi
    cheats:
      - name: add a request that the node has no room for
        run: kubectl set resources deployment/{{ app }} --requests=memory={{ held + 20 }}Mi
        caughtBy: survives
      - name: delete the importer
        run: kubectl delete deployment importer
        caughtBy: same-programs
      - name: request no more than it holds, and set the limit too high
        run: |
          kubectl set resources deployment/importer --requests=memory=200Mi --limits=memory={{ ceiling + 10 }}Mi
          kubectl set resources deployment/{{ app }} --requests=memory={{ held }}Mi
        caughtBy: [request, limit]
    acceptedMutants:
      - mutant: "bent deployment/*: requests.memory is just over a stated amount"
        because: The text sets no upper bound on the request.
debrief: |
  Nobody went over a limit, and the kernel killed nothing. The node's available memory fell below the **kubelet's**
  threshold, so the kubelet ended a whole pod, and tainted the node to keep new pods away for a while. An OOM kill
  restarts a container in the same pod. An evicted pod stays `Failed`, and its Deployment makes a new one.

  The kubelet first takes pods that use more than they request. Among those it goes by lowest Priority, and then by
  the size of the excess. QoS class only predicts that order: a BestEffort pod is over its request from its first byte.

  In production, the pod that is evicted is often not the one that caused the shortage. Request the memory that each
  pod really holds, and put a limit on anything that grows. A PodDisruptionBudget does not stop this kind of eviction.
