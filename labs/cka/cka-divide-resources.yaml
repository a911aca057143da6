format: 1
title: Replicas that ask for more than there is
domain: workloads
topics: [scheduling]
minutes: 10
docs: https://kubernetes.io/docs/concepts/workloads/pods/sidecar-containers/
needs: [sidecars]
vars:
  app: {pick: [catalogue, invoices, planner, gallery]}
  replicas: {pick: [2, 3]}
  shareCpu: {between: [45, 70], step: 5}
  shareMemory: {between: [48, 64], step: 4}
  relayCpu: {between: [10, 20], step: 5}
  relayMemory: {between: [12, 20], step: 4}
  reservedCpu: "{{ node.cpu - replicas * shareCpu }}"
  reservedMemory: "{{ node.memory - replicas * shareMemory }}"
  cpu: "{{ shareCpu - relayCpu }}"
  memory: "{{ shareMemory - relayMemory }}"
  main: "$.spec.containers[0].resources.requests"
setup: [cka-divide-resources.yaml]
outcome:
  - {pods: "deployment/{{ app }}", scheduled: false}
steps:
  - id: task
    text: |
      The {{ replicas }} pods of the Deployment `{{ app }}` are Pending. Of what the node `{{ node.name }}` can allocate,
      {{ reservedCpu }}m of CPU and {{ reservedMemory }}Mi of memory are set aside for other teams. The rest is this
      Deployment's budget, whatever runs on the node now.

      - Set the requests of the container `app` so that the running pods divide the whole budget evenly. You may
        round them down, by up to 3m and 3Mi.
      - Have the init container `prepare` request as much CPU and memory as it can without raising what the
        scheduler counts for the pod.
      - The rollout must be complete, with every pod Ready.

      Keep the number of replicas, the containers with their order, kind, images and commands, and the resources of `relay`.
    checks:
      - id: share
        says: "`app` requests what is left of its pod's share"
        points: 3
        conceal: true
        pods: deployment/{{ app }}
        container: app
        resources: &share
          requests.cpu: {atLeast: "{{ cpu - 3 }}m", atMost: "{{ cpu }}m"}
          requests.memory: {atLeast: "{{ memory - 3 }}Mi", below: "{{ memory + 1 }}Mi"}
      - id: init
        says: "`prepare` requests as much as it can without raising the pod's request"
        points: 2
        conceal: true
        pods: deployment/{{ app }}
        all:
          # Beside a miscalculated `app`, which has cost its points already, the right amount passes too.
          - any:
              - {container: prepare, resources: *share}
              - &sameAsApp
                says: It requests the same as `app`
                fields:
                  "spec.initContainers[?@.name=='prepare' && @.resources.requests.cpu=={{ main }}.cpu && @.resources.requests.memory=={{ main }}.memory].resources.requests.cpu":
                    set: true
          - once: [share]
            any:
              - *sameAsApp
              # The same amounts may be written in other units.
              - all:
                  - {container: app, resources: &whole {requests.cpu: "{{ cpu }}m", requests.memory: "{{ memory }}Mi"}}
                  - {container: prepare, resources: *whole}
      - id: running
        says: The rollout is complete, and every pod is Ready
        pods: deployment/{{ app }}
        rolledOut: true
        ready: true
    guards:
      - id: same-app
        says: It keeps its replicas and containers, and `relay` its resources
        all:
          - unchanged:
              object: deployment/{{ app }}
              fields:
                - image
                - command
                - args
                - spec.replicas
                - "spec.template.spec.containers[*].name"
                - "spec.template.spec.initContainers[*].name"
                - "spec.template.spec.initContainers[?@.restartPolicy=='Always'].name"
          - unchanged: {object: "deployment/{{ app }}", container: relay, fields: [resources]}
    hints:
      - Read `Allocatable` in `kubectl describe node {{ node.name }}`. 1Mi is 1024Ki.
      - "`relay` is a sidecar, and starts first. It runs beside `prepare`, and later beside `app`, so it counts with both."
      - |
        A pod's share is {{ shareCpu }}m and {{ shareMemory }}Mi. Take off what `relay` requests, and with
        `kubectl edit deployment {{ app }}` give {{ cpu }}m and {{ memory }}Mi to both `app` and `prepare`.
    solutions:
      - name: give both containers the share, less the sidecar's part
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "initContainers": [{"name": "prepare", "resources": {"requests": {"cpu": "{{ cpu }}m", "memory": "{{ memory }}Mi"} } }],
            "containers": [{"name": "app", "resources": {"requests": {"cpu": "{{ cpu }}m", "memory": "{{ memory }}Mi"} } }]} } } }'
      - name: round down, and set memory by a limit alone
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "replace", "path": "/spec/template/spec/initContainers/1/resources",
             "value": {"requests": {"cpu": "0.0{{ cpu - 2 }}"}, "limits": {"memory": "{{ memory - 2 }}Mi"} } },
            {"op": "replace", "path": "/spec/template/spec/containers/0/resources",
             "value": {"requests": {"cpu": "0.0{{ cpu - 2 }}"}, "limits": {"memory": "{{ memory - 2 }}Mi"} } }]'
    cheats:
      - name: forget the sidecar
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "replace", "path": "/spec/template/spec/initContainers/1/resources/requests",
             "value": {"cpu": "{{ shareCpu }}m", "memory": "{{ shareMemory }}Mi"} },
            {"op": "replace", "path": "/spec/template/spec/containers/0/resources/requests",
             "value": {"cpu": "{{ shareCpu }}m", "memory": "{{ shareMemory }}Mi"} }]'
          kubectl rollout status deployment {{ app }} --timeout=170s
        caughtBy: share
        costs: 3
      - name: take the sidecar's requests away, to make the sum easy
        run: |
          kubectl patch deployment {{ app }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/initContainers/0/resources"}]'
        caughtBy: same-app
      - name: lower the init container's memory, and not its CPU
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {
            "initContainers": [{"name": "prepare", "resources": {"requests": {"memory": "{{ memory }}Mi"} } }],
            "containers": [{"name": "app", "resources":
              {"requests": {"cpu": "{{ cpu }}m", "memory": "{{ memory }}Mi"} } }]} } } }'
        caughtBy: [init, running]
debrief: |
  The budget was {{ replicas * shareCpu }}m and {{ replicas * shareMemory }}Mi, so each of the {{ replicas }} pods gets {{ shareCpu }}m and {{ shareMemory }}Mi. The sidecar `relay`
  takes {{ relayCpu }}m and {{ relayMemory }}Mi of that, which leaves {{ cpu }}m and {{ memory }}Mi.

  The scheduler counts a pod at its most demanding moment. Here there are two moments: `relay` with `prepare`, and
  `relay` with `app`. So `prepare` can request as much as `app` at no cost, and its oversized request kept every pod
  Pending, although it runs for only a second.

  In the exam, start from `Allocatable`, and not from `Capacity`. Afterwards `kubectl describe node` lists each pod
  with the request that the scheduler counted.
