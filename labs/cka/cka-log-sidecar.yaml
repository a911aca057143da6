format: 1
title: A log that kubectl cannot see
domain: workloads
topics: [container-output]
minutes: 7
docs: https://kubernetes.io/docs/concepts/cluster-administration/logging/
needs: [sidecars]
vars:
  app: {pick: [ledger, dispatch, tickets, warehouse]}
  thing: {pick: [order, parcel, payment]}
  file: {pick: [events.log, audit.log, activity.log]}
  sidecar: {pick: [streamer, log-reader, follower]}
  volume: {pick: [logs, shared-logs, journal]}
  # The sidecar, native or not. Its checks do not go by the volume's name, so that a wrong one costs its points once.
  inSidecar: "spec['containers','initContainers'][?@.name=='{{ sidecar }}']"
  notToken: "@.mountPath!='/var/run/secrets/kubernetes.io/serviceaccount'"
setup: [cka-log-sidecar.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      The container `app` of the Deployment `{{ app }}` writes its log to `/var/log/{{ app }}/{{ file }}`,
      where `kubectl logs` cannot see it.

      - Mount an emptyDir volume named `{{ volume }}` at `/var/log/{{ app }}` in `app`.
      - Add a sidecar `{{ sidecar }}`, native or an ordinary container, of the image `busybox:1.37`. It must
        mount that volume read-only.
      - The sidecar must keep running, and print the file's lines to its own log as they are written. The pod must be Ready.

      Keep the image and command of `app`.
    checks:
      - id: volume
        says: The container app has the emptyDir {{ volume }} where it writes its log
        points: 2
        pods: deployment/{{ app }}
        fields:
          "spec.volumes[?@.name=='{{ volume }}'].emptyDir": {set: true}
          "spec.containers[?@.name=='app'].volumeMounts[?@.name=='{{ volume }}'].mountPath":
            matches: ^/var/log/{{ app }}/?$
      - id: sidecar
        says: The sidecar {{ sidecar }} is busybox:1.37, and mounts the volume read-only
        pods: deployment/{{ app }}
        fields:
          "{{ inSidecar }}.image": {matches: '(^|/)busybox:1\.37$'}
          "{{ inSidecar }}.volumeMounts[?@.readOnly==true && {{ notToken }}].name": {set: true}
          "{{ inSidecar }}.volumeMounts[?@.name=='{{ volume }}' && @.readOnly!=true].name": {set: false}
          "spec.initContainers[?@.name=='{{ sidecar }}' && @.restartPolicy!='Always'].name": {set: false}
      # The fourth line is written 9 s in, so a sidecar that prints the file once, as it starts, does not have it.
      - id: streams
        says: The pod is Ready, and the sidecar's log follows the file
        points: 3
        pods: deployment/{{ app }}
        container: "{{ sidecar }}"
        ready: true
        running: true
        logs: {text: {matches: '{{ thing }} ([4-9]|\d\d+) accepted'}}
        all:
          - says: The sidecar mounts a volume
            fields: {"{{ inSidecar }}.volumeMounts[?{{ notToken }}].name": {set: true}}
          - says: The sidecar does not make the lines up
            fields: {"{{ inSidecar }}['command','args'][?search(@,'{{ thing }} .* accepted')]": {set: false}}
        holds: 2s
    guards:
      - id: same-program
        says: The container app keeps its image and command
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - Containers of one pod share files only through a volume that each of them mounts.
      - {when: streams, text: "The file may not exist yet when the sidecar starts. `tail -F` waits for it, and `tail -f` exits."}
      - |
        Run `kubectl edit deployment {{ app }}`. Add the volume, a mount in each container, and the container `{{ sidecar }}`
        with `command: [tail, -n, "+1", -F, /var/log/{{ app }}/{{ file }}]`.
    solutions:
      - name: a native sidecar
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "{{ volume }}", "emptyDir": {} }],
            "containers": [{"name": "app", "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/var/log/{{ app }}"}]}],
            "initContainers": [{"name": "{{ sidecar }}", "image": "busybox:1.37", "restartPolicy": "Always",
              "command": ["tail", "-n", "+1", "-F", "/var/log/{{ app }}/{{ file }}"],
              "resources": {"requests": {"cpu": "5m", "memory": "8Mi"} },
              "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/var/log/{{ app }}", "readOnly": true}]}]} } } }'
      - name: an ordinary container, with the volume at another path
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "{{ volume }}", "emptyDir": {} }],
            "containers": [
              {"name": "app", "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/var/log/{{ app }}"}]},
              {"name": "{{ sidecar }}", "image": "busybox:1.37", "command": ["tail", "-F", "/logs/{{ file }}"],
                "resources": {"requests": {"cpu": "5m", "memory": "8Mi"} },
                "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/logs", "readOnly": true}]}]} } } }'
    cheats:
      - name: a sidecar that shares no volume
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "{{ sidecar }}", "image": "busybox:1.37", "command": ["tail", "-F", "/var/log/{{ app }}/{{ file }}"],
              "resources": {"requests": {"cpu": "5m", "memory": "8Mi"} } }]} } } }'
        caughtBy: streams
      - name: make the app print a line itself
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "command": ["sh", "-c", "echo {{ thing }} 10 accepted; exec sleep infinity"]}]} } } }'
        caughtBy: same-program
      - name: a sidecar that prints a line of its own
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "{{ volume }}", "emptyDir": {} }],
            "containers": [
              {"name": "app", "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/var/log/{{ app }}"}]},
              {"name": "{{ sidecar }}", "image": "busybox:1.37",
                "command": ["sh", "-c", "echo {{ thing }} 10 accepted; exec sleep infinity"],
                "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/logs", "readOnly": true}]}]} } } }'
        caughtBy: streams
        costs: 3
      - name: give the volume another name
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "scratch", "emptyDir": {} }],
            "containers": [
              {"name": "app", "volumeMounts": [{"name": "scratch", "mountPath": "/var/log/{{ app }}"}]},
              {"name": "{{ sidecar }}", "image": "busybox:1.37", "command": ["tail", "-F", "/logs/{{ file }}"],
                "volumeMounts": [{"name": "scratch", "mountPath": "/logs", "readOnly": true}]}]} } } }'
          kubectl rollout status deployment {{ app }} --timeout=120s
          kubectl exec deployment/{{ app }} -c app -- \
            sh -c 'until grep -q " 4 accepted" /var/log/{{ app }}/{{ file }}; do sleep 1; done'
        caughtBy: volume
        costs: 2
      - name: a sidecar that may write to the volume
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "{{ volume }}", "emptyDir": {} }],
            "containers": [
              {"name": "app", "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/var/log/{{ app }}"}]},
              {"name": "{{ sidecar }}", "image": "busybox:1.37", "command": ["tail", "-F", "/logs/{{ file }}"],
                "volumeMounts": [{"name": "{{ volume }}", "mountPath": "/logs"}]}]} } } }'
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: sidecar
debrief: |
  `kubectl logs` shows only what a container prints. Containers of a pod have separate file systems, so the sidecar
  sees the file only through a volume that both mount. A native sidecar is an init container with
  `restartPolicy: Always`. It starts before the app, when the file does not exist yet, so use `tail -F`.

  In the exam, make the three additions in one `kubectl edit`, and confirm with
  `kubectl logs deployment/{{ app }} -c {{ sidecar }}`.
