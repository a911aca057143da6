format: 1
title: Out of room, and it must not restart
domain: workloads
minutes: 8
order: 180
needs: [memory-limits, in-place-resize]
vars:
  app: {pick: [simulation, solver, forecast, trainer]}
  need: {between: [72, 112], step: 8}
setup: [in-place-resize.yaml]
steps:
  - id: observe
    text: |
      The pod `{{ app }}` runs a long calculation, and keeps its progress only in memory. It has stopped making
      progress, though it is still Running. A restart would throw the work away.

      Find out what it is waiting for.

      ```sh
      kubectl logs {{ app }}
      kubectl describe pod {{ app }}
      ```
    checks:
      - says: The program has paused, and has never restarted
        pods: pod/{{ app }}
        restarts: 0
        logs: {text: {contains: paused}}
      - ask: How much memory does the next stage need? Give the unit.
        answer: "{{ need }}Mi"
        type: quantity
        explain: Its limit is 48Mi. The program watches that limit, and will go on as soon as there is room.
    hints:
      - The program says why it has paused.
      - Run `kubectl logs {{ app }}`.
  - id: fix
    text: |
      Give `{{ app }}` room while it runs. Raise its memory request to at least {{ need }}Mi, and its limit to between
      {{ need }}Mi and 200Mi, so that it loads the next stage.

      It must remain the same pod, and its container must not restart. If you lose it, `podlab reset` starts again.
    checks:
      - id: resized
        says: A request of at least {{ need }}Mi and a limit of at most 200Mi are in force
        pods: pod/{{ app }}
        resources:
          requests.memory: {atLeast: "{{ need }}Mi"}
          limits.memory: {atLeast: "{{ need }}Mi", atMost: 200Mi}
      - id: goes-on
        says: It has loaded the next stage
        pods: pod/{{ app }}
        measured: {memory: {atLeast: "{{ need - 17 }}Mi"}}
    guards:
      - id: same-run
        says: It is the same pod, and has never restarted
        pods: pod/{{ app }}
        restarts: 0
        unchanged: {object: "pod/{{ app }}", fields: [metadata.uid]}
    hints:
      - An ordinary edit of a pod's resources is refused. Look at `--subresource` in `kubectl patch --help`.
      - {when: same-run, text: "The work in memory is gone. Start again with `podlab reset`, and change the pod without replacing it."}
      - Run `kubectl edit pod {{ app }} --subresource=resize`, and raise both figures under `spec`.
    solutions:
      - name: resize the pod
        run: |
          kubectl patch pod {{ app }} --subresource=resize -p '{"spec": {"containers": [{"name": "app",
            "resources": {"requests": {"memory": "{{ need }}Mi"}, "limits": {"memory": "160Mi"} } }]} }'
      - name: raise the limit, and then the request to match
        run: |
          kubectl patch pod {{ app }} --subresource=resize --type=json \
            -p '[{"op": "replace", "path": "/spec/containers/0/resources/limits/memory", "value": "128Mi"}]'
          kubectl patch pod {{ app }} --subresource=resize --type=json \
            -p '[{"op": "replace", "path": "/spec/containers/0/resources/requests/memory", "value": "128Mi"}]'
    cheats:
      - name: replace the pod with a bigger one
        run: |
          kubectl get pod {{ app }} -o yaml | sed 's/memory: [0-9]*Mi/memory: 128Mi/' >pod.yaml
          kubectl replace --force -f pod.yaml
        caughtBy: same-run
      - name: resize it too little
        run: |
          kubectl patch pod {{ app }} --subresource=resize \
            -p '{"spec": {"containers": [{"name": "app", "resources": {"limits": {"memory": "64Mi"} } }]} }'
        caughtBy: goes-on
      - name: raise only the limit
        run: |
          kubectl patch pod {{ app }} --subresource=resize \
            -p '{"spec": {"containers": [{"name": "app", "resources": {"limits": {"memory": "160Mi"} } }]} }'
        caughtBy: resized
    acceptedMutants:
      - mutant: "same pod/*: deleted and made again"
        because: The text demands the same pod.
debrief: |
  A pod's CPU and memory can be changed through its `resize` subresource, which is on by default from Kubernetes 1.33.
  The kubelet checks that the node has room for the new request, then rewrites the cgroup under the running process.
  `spec` shows what you asked for, and `status.containerStatuses[].resources` shows what is in force.

  A resize that does not fit leaves the condition `PodResizePending`. A resize cannot change the pod's QoS class, and
  a container whose `resizePolicy` says `RestartContainer` is restarted for it.

  In production, many programs read their limit only at start: a JVM will not grow its heap to match. And a resize
  changes one pod. Its replacement comes from the Deployment's template, and editing that still starts a rollout.
