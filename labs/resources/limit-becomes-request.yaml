format: 1
title: It asks for nothing, and does not fit
domain: troubleshooting
minutes: 6
order: 80
vars:
  name: {pick: [thumbnails, importer, reports, converter]}
  extra: {between: [2, 6]}
  limit: "{{ largestMemory // 1024 + extra }}"
setup: [limit-becomes-request.yaml]
steps:
  - id: observe
    text: |
      `{{ name }}` runs well on production's big nodes. Here it is Pending for lack of memory, although the
      Deployment has no request at all. Compare the Deployment with the pod that was made from it.

      ```sh
      kubectl describe deployment {{ name }}
      kubectl describe pod -l app={{ name }}
      ```
    checks:
      - says: The Deployment states no request
        object: deployment/{{ name }}
        fields: {"spec.template.spec.containers[0].resources.requests": {set: false}}
      - says: The scheduler finds no node with enough memory
        pods: deployment/{{ name }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: Insufficient memory}}
      - ask: How much memory does the pod request? Give the unit too.
        answerFrom: {pods: "deployment/{{ name }}", field: "spec.containers[0].resources.requests.memory"}
        type: quantity
        explain: It is the limit. The API server copied it into the empty request when the pod was created.
    hints:
      - The scheduler reads the pod, and never the Deployment. Do the two have the same `Requests`?
      - Run `kubectl get pods -o jsonpath='{.items[*].spec.containers[*].resources}'`.
  - id: fix
    text: |
      The limit of {{ limit }}Gi is there for production's largest jobs, and must stay. On most days the program needs
      very little. Give `{{ name }}` a memory request between 16Mi and 64Mi, so that the scheduler places it and it
      becomes Ready.

      Keep the same image and command, and at least one replica.
    checks:
      - id: request
        says: It requests between 16Mi and 64Mi of memory
        pods: deployment/{{ name }}
        resources: {requests.memory: {atLeast: 16Mi, atMost: 64Mi}}
      - id: placed
        says: The scheduler has placed it, and it is Ready
        pods: deployment/{{ name }}
        scheduled: true
        ready: true
    guards:
      - id: same-limit
        says: Its memory limit is still {{ limit }}Gi
        pods: deployment/{{ name }}
        resources: {limits.memory: "{{ limit }}Gi"}
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - Look at `resources` in the Deployment's template. The limit is copied only into a request that is missing.
      - {when: same-limit, text: "The scheduler does not count limits, so this one can stay at {{ limit }}Gi."}
      - Run `kubectl set resources deployment/{{ name }} --requests=memory=32Mi`.
    solutions:
      - name: state the request
        run: kubectl set resources deployment/{{ name }} --requests=memory=32Mi
      - name: patch in requests for memory and CPU
        run: |
          kubectl patch deployment {{ name }} --type=json -p '[{"op": "add",
            "path": "/spec/template/spec/containers/0/resources/requests", "value": {"memory": "64Mi", "cpu": "10m"} }]'
    cheats:
      - name: lower the limit
        run: kubectl set resources deployment/{{ name }} --limits=memory=64Mi
        caughtBy: same-limit
      - name: request zero, for another program
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "command": ["sleep", "1d"], "resources": {"requests": {"memory": "0"} } }]} } } }'
        caughtBy: [request, same-program]
      - name: state the request, and go around the scheduler
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"nodeName": "{{ node.name }}",
            "containers": [{"name": "app", "resources": {"requests": {"memory": "32Mi"} } }]} } } }'
        caughtBy: placed
debrief: |
  When a container has a limit for a resource and no request, the API server sets the request **equal to the limit**.
  It does so on the pod, so the Deployment and the manifest in Git never show it. CPU is treated the same way.

  With a request of its own, the pod fitted, even with a limit larger than the node. The scheduler adds up only
  requests. Such a limit protects nothing here, since the node would run out first.

  In production, someone adds generous limits as a safety net, and every pod reserves its worst case all day. The
  cluster is then full and idle at once. Whenever you write a limit, write the request beside it.
