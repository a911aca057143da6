format: 1
title: A setting and a password for an app
domain: workloads
topics: [configuration]
minutes: 7
docs: https://kubernetes.io/docs/tasks/inject-data-application/distribute-credentials-secure/
vars:
  app: {pick: [mailer, invoicer, notifier, exporter]}
  key: {pick: [BATCH_SIZE, QUEUE_DEPTH, MAX_CLIENTS]}
  value: {between: [20, 95], step: 5}
  file: {pick: [db.pass, login.txt, relay.key]}
  password: {pick: [amber-fox-7, quiet-elm-4, north-owl-9]}
setup: [cka-config-and-secret.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      Create these, and hand them to the running pod of the Deployment `{{ app }}`:

      - A ConfigMap `{{ app }}-settings` whose key `{{ key }}` is `{{ value }}`. The container must get the
        environment variable `{{ key }}` from that ConfigMap.
      - A Secret `{{ app }}-login` whose key `password` is exactly `{{ password }}`. The container must have
        it as the file `/etc/{{ app }}/{{ file }}`, mounted from that Secret.

      Keep the Deployment's image and command.
    checks:
      - id: configmap
        says: The ConfigMap holds {{ key }}={{ value }}
        object: configmap/{{ app }}-settings
        fields: {"data.{{ key }}": {text: "{{ value }}"}}
      - id: secret
        says: The Secret holds the password
        object: secret/{{ app }}-login
        fields: {stringData.password: {text: "{{ password }}"}}
      - id: variable
        says: The container gets {{ key }} from the ConfigMap
        points: 2
        pods: deployment/{{ app }}
        all:
          - any:
              - fields:
                  "spec.containers[*].env[?@.name=='{{ key }}'].valueFrom.configMapKeyRef.name": "{{ app }}-settings"
              - fields:
                  "spec.containers[*].envFrom[?@.configMapRef.name=='{{ app }}-settings'].configMapRef.name": {set: true}
                  "spec.containers[*].env[?@.name=='{{ key }}'].name": {set: false}
          - says: The variable is set
            exec: {command: [sh, -c, 'test -n "${{ key }}"']}
          - once: [configmap]
            exec: {command: [sh, -c, 'printf %s "${{ key }}"'], trim: false, output: {text: "{{ value }}"}}
      - id: file
        says: The container has the Secret's password as /etc/{{ app }}/{{ file }}, mounted from the Secret
        points: 2
        pods: deployment/{{ app }}
        all:
          # The volume that is mounted there, as a folder or as the one file, is the Secret's.
          - any:
              - fields:
                  "spec.volumes[?(@.secret.secretName=='{{ app }}-login' || @.projected.sources[?@.secret.name=='{{ app }}-login']) && @.name==value($.spec.containers[0].volumeMounts[?@.mountPath=='/etc/{{ app }}' || @.mountPath=='/etc/{{ app }}/'].name)].name":
                    set: true
              - fields:
                  "spec.volumes[?(@.secret.secretName=='{{ app }}-login' || @.projected.sources[?@.secret.name=='{{ app }}-login']) && @.name==value($.spec.containers[0].volumeMounts[?@.mountPath=='/etc/{{ app }}/{{ file }}'].name)].name":
                    set: true
          - says: The file is there
            exec: {command: [test, -f, "/etc/{{ app }}/{{ file }}"]}
          - once: [secret]
            exec: {command: [cat, "/etc/{{ app }}/{{ file }}"], trim: false, output: {text: "{{ password }}"}}
    guards:
      - id: same-program
        says: The Deployment keeps its image and command
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - "`kubectl create configmap` and `kubectl create secret generic` both take `--from-literal`."
      - A mounted key is named after itself, unless the volume's `items` or the mount's `subPath` gives it another name.
      - |
        Run `kubectl set env deployment/{{ app }} --from=configmap/{{ app }}-settings`. Then, with `kubectl edit`, add a
        volume with `secret: {secretName: {{ app }}-login, items: [{key: password, path: {{ file }} }]}`, and mount it
        at `/etc/{{ app }}`.
    solutions:
      - name: one key as a variable, and a volume with items
        run: |
          kubectl create configmap {{ app }}-settings --from-literal={{ key }}={{ value }}
          kubectl create secret generic {{ app }}-login --from-literal=password={{ password }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "login",
              "secret": {"secretName": "{{ app }}-login", "items": [{"key": "password", "path": "{{ file }}"}]} }],
            "containers": [{"name": "app",
              "env": [{"name": "{{ key }}",
                "valueFrom": {"configMapKeyRef": {"name": "{{ app }}-settings", "key": "{{ key }}"} } }],
              "volumeMounts": [{"name": "login", "mountPath": "/etc/{{ app }}"}]}]} } } }'
      - name: the whole ConfigMap, and a mount with subPath
        run: |
          kubectl create configmap {{ app }}-settings --from-literal={{ key }}={{ value }}
          kubectl create secret generic {{ app }}-login --from-literal=password={{ password }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "login", "secret": {"secretName": "{{ app }}-login"} }],
            "containers": [{"name": "app",
              "envFrom": [{"configMapRef": {"name": "{{ app }}-settings"} }],
              "volumeMounts": [{"name": "login", "mountPath": "/etc/{{ app }}/{{ file }}", "subPath": "password"}]}]} } } }'
    cheats:
      - name: write both values into the pod template
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "env": [{"name": "{{ key }}", "value": "{{ value }}"}],
            "command": ["sh", "-c",
              "mkdir /etc/{{ app }}; echo {{ password }} >/etc/{{ app }}/{{ file }}; exec sleep infinity"]}]} } } }'
        caughtBy: [variable, same-program]
      - name: a password with a newline at its end
        run: |
          kubectl create configmap {{ app }}-settings --from-literal={{ key }}={{ value }}
          echo {{ password }} >password
          kubectl create secret generic {{ app }}-login --from-file=password
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "login", "secret": {"secretName": "{{ app }}-login"} }],
            "containers": [{"name": "app",
              "envFrom": [{"configMapRef": {"name": "{{ app }}-settings"} }],
              "volumeMounts": [{"name": "login", "mountPath": "/etc/{{ app }}/{{ file }}", "subPath": "password"}]}]} } } }'
        caughtBy: secret
      - name: mend the Secret, and leave the newline in the running container
        run: |
          kubectl create configmap {{ app }}-settings --from-literal={{ key }}={{ value }}
          echo {{ password }} >password
          kubectl create secret generic {{ app }}-login --from-file=password
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "login", "secret": {"secretName": "{{ app }}-login"} }],
            "containers": [{"name": "app",
              "envFrom": [{"configMapRef": {"name": "{{ app }}-settings"} }],
              "volumeMounts": [{"name": "login", "mountPath": "/etc/{{ app }}/{{ file }}", "subPath": "password"}]}]} } } }'
          kubectl rollout status deployment/{{ app }}
          kubectl patch secret {{ app }}-login -p '{"stringData": {"password": "{{ password }}"} }'
        caughtBy: file
      - name: mount the password from a ConfigMap, beside the Secret's unused volume
        run: |
          kubectl create configmap {{ app }}-settings --from-literal={{ key }}={{ value }}
          kubectl create secret generic {{ app }}-login --from-literal=password={{ password }}
          kubectl create configmap copy --from-literal={{ file }}={{ password }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "volumes": [{"name": "login", "secret": {"secretName": "{{ app }}-login"} }, {"name": "copy", "configMap": {"name": "copy"} }],
            "containers": [{"name": "app",
              "envFrom": [{"configMapRef": {"name": "{{ app }}-settings"} }],
              "volumeMounts": [{"name": "copy", "mountPath": "/etc/{{ app }}"}]}]} } } }'
        caughtBy: file
      - name: store the setting under a file's name
        run: |
          echo {{ key }}={{ value }} >settings
          kubectl create configmap {{ app }}-settings --from-file=settings
        caughtBy: configmap
debrief: |
  A variable comes from one key with `valueFrom`, or from every key with `envFrom`. It is read once, when the
  container starts. A volume shows each key as a file of that name. `items` renames it and keeps it up to date, while
  a `subPath` mount never sees a later change.

  In the exam, create both objects with `--from-literal`, which does the base64 and adds no newline, and use
  `kubectl set env --from`. Only the volume needs an editor. Confirm both with `kubectl exec`.
