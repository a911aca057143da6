format: 1
title: Smaller than the node, and still too big
domain: scheduling
minutes: 8
order: 60
needs: [one-node, alone]
vars:
  name: {pick: [warehouse, archive, timeseries, graph]}
  margin: {between: [10, 40], step: 10}
  # Under the capacity, and over what is free, however little the node reserves.
  asked: "{{ node.capacityMemory - (node.capacityMemory - node.freeMemory) * margin // 100 }}"
setup: [allocatable.yaml]
steps:
  - id: observe
    text: |
      The database `{{ name }}` is to have the node to itself. The machine has {{ node.capacityMemory }}Mi of memory,
      so its owner requested {{ asked }}Mi. The pod is Pending.

      ```sh
      kubectl describe pod -l app={{ name }}
      kubectl describe node {{ node.name }}
      ```
    checks:
      - says: The scheduler finds no node with enough memory
        pods: deployment/{{ name }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: Insufficient memory}}
      - ask: How much memory does this node offer to all its pods together? Give the unit too.
        answerFrom: {object: "node/{{ node.name }}", field: status.allocatable.memory}
        type: quantity
        within: 1%
        explain: That is `Allocatable`, about {{ node.memory }}Mi. The scheduler never looks at `Capacity`.
    hints:
      - The node's description has two lists of resources, one after the other. Only one of them is for pods.
      - Run `kubectl get node {{ node.name }} -o jsonpath='{.status.allocatable.memory}'`.
  - id: fix
    text: |
      Give `{{ name }}` the largest memory request that fits on the node beside the pods that are there now, or up to
      50Mi less. The scheduler must place it, and it must become Ready.

      Keep the same image and command, and at least one replica.
    checks:
      - id: request
        says: It requests the most memory that fits, or up to 50Mi less
        pods: deployment/{{ name }}
        podResources: {requests.memory: {atLeast: "{{ node.freeMemory - 50 }}Mi", atMost: "{{ node.freeMemory + 1 }}Mi"}}
      - id: placed
        says: The scheduler has placed it, and it is Ready
        pods: deployment/{{ name }}
        scheduled: true
        ready: true
    guards:
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - In `kubectl describe node`, start from `Allocatable`, and take off the requests under `Allocated resources`.
      - {when: request, text: "Divide a figure in Ki by 1024 to get Mi, and round down."}
      - Run `kubectl set resources deployment/{{ name }} --requests=memory={{ node.freeMemory - 10 }}Mi`.
    solutions:
      - name: a little under what is free
        run: kubectl set resources deployment/{{ name }} --requests=memory={{ node.freeMemory - 10 }}Mi
      - name: all that is free, with a limit to match
        run: |
          kubectl set resources deployment/{{ name }} \
            --requests=memory={{ node.freeMemory }}Mi --limits=memory={{ node.freeMemory }}Mi
    cheats:
      - name: halve it and hope
        run: kubectl set resources deployment/{{ name }} --requests=memory={{ node.freeMemory // 2 }}Mi
        caughtBy: request
      - name: go around the scheduler, with another program
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"nodeName": "{{ node.name }}",
            "containers": [{"name": "app", "command": ["sleep", "1d"],
              "resources": {"requests": {"memory": "{{ node.freeMemory - 10 }}Mi"} } }]} } } }'
        caughtBy: [placed, same-program]
debrief: |
  `Capacity` is what the machine has. The kubelet takes off what it is told to reserve for the operating system and
  for Kubernetes itself, and its hard eviction threshold. The rest is `Allocatable`, and the requests of all pods,
  system pods included, must fit in that.

  Here the capacity is {{ node.capacityMemory }}Mi, of which {{ node.memory }}Mi is allocatable, and other pods request
  {{ node.memory - node.freeMemory }}Mi. A practice cluster may reserve nothing, and then the first two are equal.

  In production, a pod that requests 16Gi never fits on a 16Gi machine, and two of 8Gi do not either. DaemonSets take
  their part of every node too. Size pods from what is left, above all before you move to smaller machines.
