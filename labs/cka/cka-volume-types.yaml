format: 1
title: Files in all the right places
domain: storage
topics: [volume-types]
minutes: 10
docs: https://kubernetes.io/docs/concepts/storage/volumes/
vars:
  app: {pick: [kiosk, signage, checkin, tills]}
  cache: {pick: [/cache, /scratch, /spool]}
  size: {between: [8, 24], step: 4}
  conf: {pick: [app.conf, main.ini, service.cfg]}
  code: {between: [1000, 9999]}
  mounts: "$.spec.containers[?@.name=='app'].volumeMounts"
  cacheName: "value({{ mounts }}[?match(@.mountPath,'{{ cache }}/?')].name)"
  bundle: "spec.volumes[?@.name==value({{ mounts }}[?match(@.mountPath,'/bundle/?')].name)].projected"
  motdName: "value({{ mounts }}[?@.mountPath=='/etc/motd'].name)"
setup: [cka-volume-types.yaml]
outcome:
  - {pods: "deployment/{{ app }}", scheduled: true}
steps:
  - id: task
    text: |
      The pod of the Deployment `{{ app }}` has the containers `app` and `viewer`, and no volume. Give it these.

      1. In `app`, `{{ cache }}` is a writable, empty folder that lives in memory, holds at most {{ size }}Mi and goes with the pod.
      2. `viewer` sees that same folder at `{{ cache }}`, read-only.
      3. In `app`, `/bundle` is one volume with just these three files:
         - `{{ conf }}`: the key `settings` of the ConfigMap `{{ app }}`
         - `auth/token`: the key `token` of the Secret `{{ app }}`
         - `pod-name`: the pod's own name
      4. In `app`, the file `/etc/motd` is the key `banner` of that ConfigMap. The rest of `/etc` stays visible.

      Each is judged in the running pod. Keep the data of the ConfigMap and the Secret, and the images and commands.
    checks:
      - id: cache
        says: "`app` has a writable folder in memory at {{ cache }}, of at most {{ size }}Mi"
        pods: deployment/{{ app }}
        container: app
        fields:
          "spec.volumes[?@.name=={{ cacheName }}].emptyDir.sizeLimit": "{{ size }}Mi"
          "spec.volumes[?@.name=={{ cacheName }}].emptyDir.medium": Memory
        exec: {command: [grep, -q, " {{ cache }} tmpfs rw", /proc/mounts]}
      - id: viewer
        says: "`viewer` sees the same folder, read-only"
        pods: deployment/{{ app }}
        container: viewer
        fields:
          "spec.containers[?@.name=='viewer'].volumeMounts[?@.name=={{ cacheName }} && match(@.mountPath,'{{ cache }}/?') && !@.subPath].name":
            set: true
        exec: {command: [grep, -q, " {{ cache }} [^ ]* ro[, ]", /proc/mounts]}
      - id: bundle
        says: One volume at /bundle has just the three files, from their sources
        points: 2
        pods: deployment/{{ app }}
        container: app
        all:
          - says: The volume draws on the ConfigMap, the Secret and the pod's name
            fields:
              "{{ bundle }}.sources[*].configMap.name": "{{ app }}"
              "{{ bundle }}.sources[*].secret.name": "{{ app }}"
              "{{ bundle }}.sources[*].downwardAPI.items[*].fieldRef.fieldPath": metadata.name
          - says: It holds {{ conf }}, auth/token and pod-name, and nothing else
            exec:
              command: [sh, -c, "cd /bundle && echo $(ls | wc -l) $(ls auth/)"]
              output: 3 token
          - says: Each file has its content
            exec:
              command:
                - sh
                - -c
                - cd /bundle && grep -qx screen={{ code }} {{ conf }} && grep -qx tk-{{ code }} auth/token && grep -qx "$(hostname)" pod-name
      - id: motd
        says: /etc/motd is the ConfigMap's banner, and the rest of /etc is visible
        points: 2
        pods: deployment/{{ app }}
        container: app
        exec: {command: [sh, -c, "test -f /etc/passwd && cat /etc/motd"], output: "Welcome to {{ app }} {{ code }}"}
        all:
          - says: The file is mounted from the ConfigMap
            any:
              - fields: {"spec.volumes[?@.name=={{ motdName }}].configMap.name": "{{ app }}"}
              - fields: {"spec.volumes[?@.name=={{ motdName }}].projected.sources[*].configMap.name": "{{ app }}"}
    guards:
      - id: same-rest
        says: The ConfigMap and the Secret keep their data, and the containers their images and commands
        all:
          - unchanged: {object: "configmap/{{ app }}", fields: [data]}
          - unchanged: {object: "secret/{{ app }}", fields: [data]}
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - See `emptyDir` and `projected` in `kubectl explain pod.spec.volumes`, and `kubectl explain pod.spec.containers.volumeMounts`.
      - {when: bundle, text: "A source without `items` gives a file for every key. An item's `path` may have a folder in it."}
      - |
        Run `kubectl edit deployment {{ app }}`. Add an `emptyDir` with `medium: Memory` and a `sizeLimit`, a `projected` volume
        with three sources, and a `configMap` volume. Mount the last at `/etc/motd` with `subPath: banner`.
    solutions:
      - name: three volumes
        run: |
          kubectl patch deployment {{ app }} --patch-file=/dev/stdin <<EOF
          spec:
            template:
              spec:
                volumes:
                  - name: cache
                    emptyDir: {medium: Memory, sizeLimit: {{ size }}Mi}
                  - name: bundle
                    projected:
                      sources:
                        - configMap: {name: {{ app }}, items: [{key: settings, path: {{ conf }} }]}
                        - secret: {name: {{ app }}, items: [{key: token, path: auth/token}]}
                        - downwardAPI: {items: [{path: pod-name, fieldRef: {fieldPath: metadata.name} }]}
                  - name: banner
                    configMap: {name: {{ app }} }
                containers:
                  - name: app
                    volumeMounts:
                      - {name: cache, mountPath: {{ cache }} }
                      - {name: bundle, mountPath: /bundle}
                      - {name: banner, mountPath: /etc/motd, subPath: banner}
                  - name: viewer
                    volumeMounts:
                      - {name: cache, mountPath: {{ cache }}, readOnly: true}
          EOF
      - name: other spellings, and the banner through a second projection
        run: |
          kubectl patch deployment {{ app }} --patch-file=/dev/stdin <<EOF
          spec:
            template:
              spec:
                volumes:
                  - name: a
                    emptyDir: {medium: Memory, sizeLimit: {{ size * 1024 }}Ki}
                  - name: b
                    projected:
                      defaultMode: 256
                      sources:
                        - downwardAPI: {items: [{path: pod-name, fieldRef: {fieldPath: metadata.name} }]}
                        - secret: {name: {{ app }}, items: [{key: token, path: auth/token}]}
                        - configMap: {name: {{ app }}, items: [{key: settings, path: {{ conf }} }]}
                  - name: c
                    projected:
                      sources:
                        - configMap: {name: {{ app }}, items: [{key: banner, path: motd}]}
                containers:
                  - name: app
                    volumeMounts:
                      - {name: a, mountPath: {{ cache }}/}
                      - {name: b, mountPath: /bundle/, readOnly: true}
                      - {name: c, mountPath: /etc/motd, subPath: motd, readOnly: true}
                  - name: viewer
                    volumeMounts:
                      - {name: a, mountPath: {{ cache }}/, readOnly: true}
          EOF
    cheats:
      - name: project the whole Secret
        run: |
          kubectl patch deployment {{ app }} --patch-file=/dev/stdin <<EOF
          spec:
            template:
              spec:
                volumes:
                  - name: cache
                    emptyDir: {medium: Memory, sizeLimit: {{ size }}Mi}
                  - name: bundle
                    projected:
                      sources:
                        - configMap: {name: {{ app }}, items: [{key: settings, path: {{ conf }} }]}
                        - secret: {name: {{ app }}, items: [{key: token, path: auth/token}, {key: signing-key, path: auth/signing-key}]}
                        - downwardAPI: {items: [{path: pod-name, fieldRef: {fieldPath: metadata.name} }]}
                  - name: banner
                    configMap: {name: {{ app }} }
                containers:
                  - name: app
                    volumeMounts:
                      - {name: cache, mountPath: {{ cache }} }
                      - {name: bundle, mountPath: /bundle}
                      - {name: banner, mountPath: /etc/motd, subPath: banner}
                  - name: viewer
                    volumeMounts:
                      - {name: cache, mountPath: {{ cache }}, readOnly: true}
          EOF
          kubectl rollout status deployment {{ app }} --timeout=150s
        caughtBy: bundle
        costs: 2
      - name: drop the key that must not show
        run: |
          kubectl patch secret {{ app }} --type=json -p '[{"op": "remove", "path": "/data/signing-key"}]'
        caughtBy: same-rest
      - name: leave out medium, readOnly and subPath
        run: |
          kubectl patch deployment {{ app }} --patch-file=/dev/stdin <<EOF
          spec:
            template:
              spec:
                volumes:
                  - name: cache
                    emptyDir: {sizeLimit: {{ size }}Mi}
                  - name: banner
                    configMap: {name: {{ app }} }
                containers:
                  - name: app
                    volumeMounts:
                      - {name: cache, mountPath: {{ cache }} }
                      - {name: banner, mountPath: /etc/motd}
                  - name: viewer
                    volumeMounts:
                      - {name: cache, mountPath: {{ cache }} }
          EOF
        caughtBy: [cache, viewer, motd]
debrief: |
  An emptyDir belongs to the pod, so its containers can share it, and `readOnly` is set on each mount. With
  `medium: Memory` it is a tmpfs, and its files count against the memory limit of the container that wrote them.

  A projected volume merges several sources into one folder, and `items` chooses and renames their keys. A volume that is
  mounted on a folder hides what was there. `subPath` mounts one file and leaves its neighbours, but that file no longer
  follows changes to the ConfigMap.

  In the exam, mind that a projected `secret` takes `name`, where a plain Secret volume takes `secretName`. Confirm
  with `kubectl exec`, and choose the container with `-c`.
