format: 1
title: Running, Ready and silent
domain: workloads
topics: [self-healing]
minutes: 9
docs: https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/
vars:
  app: {pick: [tracker, lookup, barcodes, postcodes]}
  port: {pick: [8080, 8090, 9000]}
  page: {pick: [healthz, alive, status]}
  path: /{{ page }}
  period: {between: [4, 6]}
  failures: {pick: [2, 4]}
  probes: "spec.template.spec.containers[0]"
setup: [cka-self-healing.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      The server in each new pod of the Deployment `{{ app }}` hangs: it takes connections, and answers none. A restart of
      its container cures it. A healthy one answers an HTTP GET of `{{ path }}` on port {{ port }}.

      Have the kubelet make that request every {{ period }} seconds, and wait 3 seconds for the answer, to two ends:

      - After {{ failures }} failures in a row, it restarts the container. Both pods must come to answer in this way.
      - After one failure, the pod gets no traffic from Services. The rollout must complete.

      Add a PodDisruptionBudget `{{ app }}` for these pods. It lets evictions make one pod unavailable at most, however
      far the Deployment is scaled, and always lets a running pod that is not Ready be evicted.

      Keep the image, command, volumes and two replicas.
    checks:
      - id: restarts
        says: The kubelet restarts a hung server, and the pods then answer
        points: 2
        all:
          - object: deployment/{{ app }}
            fields:
              "{{ probes }}.livenessProbe.httpGet.path": {oneOf: ["{{ path }}", "{{ page }}"]}
              "{{ probes }}.livenessProbe.httpGet.port": {oneOf: ["{{ port }}", http]}
              "{{ probes }}.livenessProbe.periodSeconds": "{{ period }}"
              "{{ probes }}.livenessProbe.timeoutSeconds": 3
              "{{ probes }}.livenessProbe.failureThreshold": "{{ failures }}"
          - says: The pods have been restarted, and answer
            lag: 2m
            pods: deployment/{{ app }}
            restarts: {atLeast: 1}
            exec: {command: [wget, -qO-, -T, "3", "http://127.0.0.1:{{ port }}{{ path }}"], output: ok}
      - id: withdrawn
        says: A pod gets no traffic after one failure, and the rollout completes
        points: 2
        object: deployment/{{ app }}
        all:
          - fields:
              "{{ probes }}.readinessProbe.httpGet.path": {oneOf: ["{{ path }}", "{{ page }}"]}
              "{{ probes }}.readinessProbe.httpGet.port": {oneOf: ["{{ port }}", http]}
              "{{ probes }}.readinessProbe.periodSeconds": "{{ period }}"
              "{{ probes }}.readinessProbe.timeoutSeconds": 3
              "{{ probes }}.readinessProbe.failureThreshold": 1
          - says: The rollout is complete
            once: [restarts]
            lag: 3m
            rolledOut: true
      - id: budget
        says: The budget covers both pods, and allows one to be unavailable at any scale
        conceal: true
        object: poddisruptionbudget/{{ app }}
        all:
          - fields: {spec.maxUnavailable: {text: "1"}}
          - {lag: 15s, fields: {status.expectedPods: 2}}
          - says: Its selector is not empty, which would take every later pod of the namespace
            fields: {"spec.selector.*": {set: true}}
      - id: unhealthy
        says: The budget always lets a pod that is not Ready be evicted
        conceal: true
        object: poddisruptionbudget/{{ app }}
        fields: {spec.unhealthyPodEvictionPolicy: AlwaysAllow}
    guards:
      - id: same-program
        says: It keeps its image, command, volumes and two replicas
        unchanged:
          object: deployment/{{ app }}
          fields: [image, command, args, volumeMounts, spec.replicas, spec.template.spec.volumes]
    hints:
      - One kind of probe restarts a container, and another keeps traffic away. See `kubectl explain pod.spec.containers.livenessProbe`.
      - "`minAvailable: 1` equals `maxUnavailable: 1` only at two replicas. Read all of `kubectl explain pdb.spec`."
      - |
        Add a `livenessProbe` and a `readinessProbe` with `kubectl edit deployment {{ app }}`. Run
        `kubectl create pdb {{ app }} --selector=app={{ app }} --max-unavailable=1`, and add
        `unhealthyPodEvictionPolicy: AlwaysAllow` with `kubectl edit pdb {{ app }}`.
    solutions:
      - name: two probes, and kubectl create pdb
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": {"httpGet": {"path": "{{ path }}", "port": {{ port }} },
              "periodSeconds": {{ period }}, "timeoutSeconds": 3, "failureThreshold": {{ failures }} },
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": {{ port }} },
              "periodSeconds": {{ period }}, "timeoutSeconds": 3, "failureThreshold": 1} }]} } } }'
          kubectl create pdb {{ app }} --selector=app={{ app }} --max-unavailable=1
          kubectl patch pdb {{ app }} -p '{"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"} }'
      - name: the port by name, both pods at once, and a manifest
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"strategy": {"rollingUpdate": {"maxSurge": 2} },
            "template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": {"httpGet": {"path": "{{ path }}", "port": "http"}, "initialDelaySeconds": 2,
              "periodSeconds": {{ period }}, "timeoutSeconds": 3, "failureThreshold": {{ failures }} },
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": "http"},
              "periodSeconds": {{ period }}, "timeoutSeconds": 3, "failureThreshold": 1} }]} } } }'
          kubectl apply -f - <<EOF
          apiVersion: policy/v1
          kind: PodDisruptionBudget
          metadata:
            name: {{ app }}
          spec:
            maxUnavailable: 1
            unhealthyPodEvictionPolicy: AlwaysAllow
            selector:
              matchExpressions:
                - {key: app, operator: In, values: [{{ app }}]}
          EOF
    cheats:
      - name: a readiness probe alone, which restarts nothing
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": {{ port }} },
              "periodSeconds": {{ period }}, "timeoutSeconds": 3, "failureThreshold": 1} }]} } } }'
          kubectl create pdb {{ app }} --selector=app={{ app }} --max-unavailable=1
          kubectl patch pdb {{ app }} -p '{"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"} }'
        caughtBy: restarts
        costs: 2
      - name: no pods, no hangs
        run: |
          kubectl scale deployment {{ app }} --replicas=0
          kubectl create pdb {{ app }} --selector=app={{ app }} --min-available=1
        caughtBy: same-program
      - name: one threshold for both probes, and a budget with a minimum and the other policy
        run: |
          probe='{"httpGet": {"path": "{{ path }}", "port": {{ port }} },
            "periodSeconds": {{ period }}, "timeoutSeconds": 3, "failureThreshold": {{ failures }} }'
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "livenessProbe": '"$probe"', "readinessProbe": '"$probe"'}]} } } }'
          kubectl create pdb {{ app }} --selector=app={{ app }} --min-available=1
          kubectl patch pdb {{ app }} -p '{"spec": {"unhealthyPodEvictionPolicy": "IfHealthyBudget"} }'
        caughtBy: [withdrawn, budget, unhealthy]
debrief: |
  Without probes, the kubelet knows only that the process exists, so a hung server counts as Ready. A readiness probe
  takes the pod out of its Services and repairs nothing. A liveness probe restarts the container. A `tcpSocket` probe would
  have been slow to notice, since the kernel accepts connections for a hung process until its queue is full.

  A budget limits evictions, such as those of a drain, and not restarts or rollouts. By default it also refuses to evict
  a pod that is not Ready while too few others are, so a broken app can block a drain. `AlwaysAllow` prevents that.

  In the exam, set every number that the task gives: the defaults are a period of 10 seconds, a timeout of 1 and 3
  failures. Then watch `RESTARTS` and `READY` in `kubectl get pods -w`.
