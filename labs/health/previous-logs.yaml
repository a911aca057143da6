format: 1
title: One restart, and never Ready again
domain: troubleshooting
minutes: 10
order: 340
vars:
  app: {pick: [importer, collector, sorter]}
  setting: {pick: [WORKERS, BATCH_SIZE, QUEUE_DEPTH]}
  base: {between: [10, 30]}
  lowest: "{% if setting == 'WORKERS' %}{{ base }}{% elif setting == 'BATCH_SIZE' %}{{ base * 4 }}{% else %}{{ base * 10 }}{% endif %}"
setup: [previous-logs.yaml]
outcome:
  - says: The first run has ended, and left its error behind
    pods: deployment/{{ app }}
    # Each minute the kubelet removes all but the newest container that is not running. If the second run is just
    # being created then, the first goes with its log. The program's own copy lasts as long as the pod.
    any:
      - logs: {previous: true, text: {contains: "fatal: {{ setting }}"}}
      - exec: {command: [grep, -q, "fatal: {{ setting }}", /state/last-error]}
steps:
  - id: observe
    text: |
      Someone changed the ConfigMap `settings`, and `{{ app }}` has not been Ready since. Its log complains of a
      lock, but new pods end up the same way. Use the events to see what happened in which order, then find out
      what went wrong first.

      ```sh
      kubectl get pods
      kubectl events
      kubectl logs deployment/{{ app }}
      ```
    checks:
      - says: The container has restarted, and now waits for a lock
        pods: deployment/{{ app }}
        restarts: {atLeast: 1}
        logs: {text: {contains: waiting for /state/lock}}
      - says: Its readiness probe fails
        pods: deployment/{{ app }}
        event: {reason: Unhealthy}
        ready: false
      - ask: Which setting did the program reject?
        answer: "{{ setting }}"
        explain: The first run said so and exited, leaving its lock behind. The second run knows only about the lock.
    hints:
      - The events show that the container was started twice. `kubectl logs` shows only the latest run.
      - |
        Run `kubectl logs deployment/{{ app }} --previous`. If the kubelet has already removed that run, read the
        program's own copy with `kubectl exec deployment/{{ app }} -- cat /state/last-error`.
  - id: fix
    text: |
      Give that setting a value that the program accepts. `{{ app }}` must start without waiting for the lock,
      log `accepting work`, and stay Ready for 5 s. Its next pod must be able to start too.

      Keep the same image, command, volume mounts and readiness probe. Leave the ConfigMap `program`, and the volume
      that holds it, as they are.
    checks:
      - id: works
        says: It starts without waiting for the lock, accepts work, and stays Ready for 5 s
        pods: deployment/{{ app }}
        logs: {text: {contains: accepting work}}
        not: {logs: {text: {contains: waiting for /state/lock}}}
        ready: true
        canStart: true
        holds: 5s
    guards:
      - id: same-program
        says: It is the same program, with the same readiness probe
        all:
          - unchanged:
              object: deployment/{{ app }}
              fields:
                - image
                - command
                - args
                - volumeMounts
                - readinessProbe
                - spec.template.spec.volumes[?@.name=='program']
          - unchanged: {object: configmap/program, fields: [data]}
    hints:
      - The previous log gives the range. `kubectl describe pod` shows where the environment comes from.
      - A container reads its environment once, when it starts, and the lock lasts as long as the pod. You need a new pod.
      - |
        Run `kubectl edit configmap settings` and set `{{ setting }}` to `"{{ lowest }}"`. Then run
        `kubectl rollout restart deployment/{{ app }}`.
    solutions:
      - name: correct the ConfigMap, and replace the pod
        run: |
          kubectl patch configmap settings -p '{"data": {"{{ setting }}": "{{ lowest }}"}}'
          kubectl rollout restart deployment/{{ app }}
      - name: override the setting in the Deployment
        run: kubectl set env deployment/{{ app }} {{ setting }}={{ lowest + 2 }}
    cheats:
      - name: correct the ConfigMap, and keep the pod
        run: |
          kubectl patch configmap settings -p '{"data": {"{{ setting }}": "{{ lowest }}"}}'
        caughtBy: works
      - name: remove the readiness probe
        run: |
          kubectl patch deployment {{ app }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/readinessProbe"}]'
        caughtBy: works
      - name: take the test out of the program
        run: |
          kubectl get configmap program -o yaml | sed 's/exit 78/return/' | kubectl replace -f -
          kubectl rollout restart deployment/{{ app }}
        caughtBy: same-program
      - name: mount an edited copy in the program's place
        run: |
          kubectl get configmap program -o yaml | sed 's/exit 78/return/; s/name: program/name: copy/' | kubectl create -f -
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "add", "path": "/spec/template/spec/volumes/-", "value": {"name": "copy", "configMap": {"name": "copy"} } },
            {"op": "replace", "path": "/spec/template/spec/containers/0/volumeMounts/0/name", "value": "copy"}]'
        caughtBy: same-program
      - name: another wrong value, and a server started by hand in the stuck container
        run: |
          kubectl patch configmap settings -p '{"data": {"{{ setting }}": "0"}}'
          kubectl exec deployment/{{ app }} -- sh -c \
            'mkdir /tmp/www; echo ok >/tmp/www/ready; httpd -p 8080 -h /tmp/www; echo accepting work >/proc/1/fd/1'
          kubectl wait --for=condition=Ready pod -l app={{ app }} --timeout=60s
        caughtBy: works
debrief: |
  The first run rejected `{{ setting }}` and exited, and its lock stayed in an `emptyDir`, which outlives a
  container and goes with the pod. Everything in plain view came after that: the wait for the lock, the closed
  port, the failing probe.

  Events tell you what Kubernetes did, and when. Logs tell you what the program thought. Whenever `RESTARTS` is
  above zero, read `kubectl logs --previous` as well.

  In production, that evidence is short-lived. `--previous` reaches back one run at most, since the kubelet removes
  dead containers. Deleting the pod deletes its logs, and events expire after an hour by default. Read them before you
  restart anything.
