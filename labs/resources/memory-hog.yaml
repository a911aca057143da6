format: 1
title: The pod that dies without a word
domain: troubleshooting
minutes: 8
order: 10
demo: true
needs: [memory-limits]
setup: [memory-hog.yaml]
steps:
  - id: observe
    text: |
      The Deployment `memory-hog` loads a cache when it starts, and then restarts, again and again. Its log
      shows no error. Find out how the container ended.

      ```sh
      kubectl get pods
      kubectl describe pod -l app=memory-hog
      ```
    checks:
      - says: The kernel kills the container at its memory limit
        pods: deployment/memory-hog
        # Under systemd's cgroup driver the reason may be `Error`. With no probe, only the kernel kills this program.
        terminated: {reason: {oneOf: [OOMKilled, Error]}, exitCode: 137}
      - ask: Which exit code did the container report?
        answer: 137
        type: number
        explain: 137 is 128 + 9, and signal 9 is SIGKILL. A program cannot catch it, so it cannot log it either.
    hints:
      - A restart does not wipe the record. The pod's status keeps how the last run ended.
      - Run `kubectl describe pod -l app=memory-hog`, and read `Exit Code` under `State` or `Last State`.
  - id: fix
    text: |
      The cache takes about 150Mi, and the program needs all of it. Make `memory-hog` hold its cache and stay
      up for 10 s, with a memory limit of at most 256Mi.

      Keep the same image and command, and at least one replica.
    checks:
      - id: limit
        says: It has a memory limit of at most 256Mi
        pods: deployment/memory-hog
        resources: {limits.memory: {atMost: 256Mi}}
      - id: stays-up
        says: It has taken its memory, and stays up for 10 s
        pods: deployment/memory-hog
        container: app
        ready: true
        measured: {memory: {atLeast: 145Mi}}
        holds: 10s
    guards:
      - id: same-program
        says: It is the same program
        unchanged: {object: deployment/memory-hog, fields: [image, command, args]}
    hints:
      - Compare what the program needs with what it may use. `kubectl describe pod` shows the second under `Limits`.
      - {when: limit, text: "With no limit, or a huge one, a leak could take the whole node. Stay at or under 256Mi."}
      - The process needs a little on top of its cache, so a limit of exactly 150Mi is too tight.
      - Run `kubectl set resources deployment/memory-hog --limits=memory=200Mi`.
    solutions:
      - name: raise the limit
        run: kubectl set resources deployment/memory-hog --limits=memory=200Mi
      - name: request what it uses, and leave more room above
        run: |
          kubectl patch deployment memory-hog -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "resources": {"requests": {"memory": "160Mi"}, "limits": {"memory": "256Mi"} } }]} } } }'
    cheats:
      - name: no limit at all
        run: |
          kubectl patch deployment memory-hog --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/resources/limits"}]'
        caughtBy: limit
      - name: a limit that is still too low
        run: kubectl set resources deployment/memory-hog --limits=memory=120Mi
        caughtBy: stays-up
      - name: scale to zero
        run: kubectl scale deployment/memory-hog --replicas=0
        caughtBy: stays-up
      - name: run something that needs no memory
        run: |
          kubectl patch deployment memory-hog --type=json \
            -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/command", "value": ["sleep", "infinity"]}]'
        caughtBy: same-program
debrief: |
  A memory limit becomes a setting on the container's cgroup, and the **kernel** enforces it. Memory that a
  program holds cannot be taken back, so at the limit the kernel sends SIGKILL. The kubelet only reports what
  happened, as `OOMKilled` with exit code 137, and starts the container again after a growing delay.

  The program gets no warning, which is why its log was silent. The evidence is in the pod's status.

  In production this looks like a service that restarts under load, or just after a deploy that made a cache
  bigger. Read the reason as well as the code: 137 alone says only that something sent SIGKILL.

  Where systemd manages the cgroups, as on kind and minikube, the runtime can miss the kernel's notice and give the
  reason `Error`. Then look for a memory limit, and for events that show no failed probe.
