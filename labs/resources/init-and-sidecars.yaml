format: 1
title: A small app that fits nowhere
domain: scheduling
minutes: 10
order: 170
needs: [sidecars]
vars:
  name: {pick: [accounts, inventory, forum, billing]}
  app: {between: [60, 100], step: 10}
  proxy: {between: [150, 250], step: 50}
  # It would fit alone on an empty node, and does not beside the proxy.
  migrate: "{{ largestCpu - 100 }}"
  proxyNeeds: {between: [30, 50], step: 10}
  migrateNeeds: {between: [120, 160], step: 20}
  budget: "{{ proxyNeeds + migrateNeeds + 20 }}"
setup: [init-and-sidecars.yaml]
steps:
  - id: observe
    text: |
      The container `app` of `{{ name }}` requests only {{ app }}m of CPU, yet no node has room for the pod.

      Two init containers start before it, in order. `proxy` has `restartPolicy: Always`, which makes it a sidecar: it
      keeps running until the pod ends. `migrate` runs once, and must finish before `app` starts.

      ```sh
      kubectl describe pod -l app={{ name }}
      ```
    checks:
      - says: The scheduler finds no node with enough CPU
        pods: deployment/{{ name }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: Insufficient cpu}}
      - ask: How much CPU does the scheduler need to find for this pod? Answer with a unit, as in `750m`.
        answer: "{{ proxy + migrate }}m"
        type: quantity
        explain: |
          It counts the pod's busiest moment. First `proxy` and `migrate` run together, for {{ proxy + migrate }}m. Later
          `proxy` and `app` do, for {{ proxy + app }}m.
    hints:
      - Read `Requests` under `Init Containers` too. Which containers ever run at the same time?
      - From `kubectl describe pod -l app={{ name }}`, add the request of `proxy` to the larger of the other two.
  - id: fix
    text: |
      Bring the whole pod's CPU request, as the scheduler counts it, down to {{ budget }}m or less. The scheduler must
      place the pod, and it must become Ready. Each container must still request what it needs:

      - `proxy`: at least {{ proxyNeeds }}m
      - `migrate`: at least {{ migrateNeeds }}m
      - `app`: at least {{ app }}m

      Keep all three, with their images and commands, and at least one replica.
    checks:
      - id: total
        says: The whole pod requests at most {{ budget }}m of CPU
        pods: deployment/{{ name }}
        podResources: {requests.cpu: {atMost: "{{ budget }}m"}}
      - id: placed
        says: The scheduler has placed it, and it is Ready
        pods: deployment/{{ name }}
        scheduled: true
        ready: true
    guards:
      - id: enough
        says: Each container requests what it needs
        pods: deployment/{{ name }}
        all:
          - {container: proxy, resources: {requests.cpu: {atLeast: "{{ proxyNeeds }}m"}}}
          - {container: migrate, resources: {requests.cpu: {atLeast: "{{ migrateNeeds }}m"}}}
          - {container: app, resources: {requests.cpu: {atLeast: "{{ app }}m"}}}
      - id: same-programs
        says: All three containers are there, with the same programs
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - Look under `initContainers` in the template. The three needs add up to more than {{ budget }}m, but they never all run at once.
      - {when: total, text: "The sidecar counts beside `migrate` as well as beside `app`, so look at its request too."}
      - Run `kubectl edit deployment {{ name }}`, and set the request of `proxy` to {{ proxyNeeds }}m and that of `migrate` to {{ migrateNeeds }}m.
    solutions:
      - name: lower both init containers
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"initContainers": [
            {"name": "proxy", "resources": {"requests": {"cpu": "{{ proxyNeeds }}m"} } },
            {"name": "migrate", "resources": {"requests": {"cpu": "{{ migrateNeeds }}m"} } }]} } } }'
      - name: migrate before the sidecar starts, with the whole budget
        run: |
          kubectl patch deployment {{ name }} --type=json -p '[
            {"op": "move", "from": "/spec/template/spec/initContainers/1", "path": "/spec/template/spec/initContainers/0"},
            {"op": "replace", "path": "/spec/template/spec/initContainers/0/resources/requests/cpu", "value": "{{ budget }}m"},
            {"op": "replace", "path": "/spec/template/spec/initContainers/1/resources/requests/cpu", "value": "{{ proxyNeeds }}m"}]'
    cheats:
      - name: forget that the sidecar runs beside the migration
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"initContainers": [
            {"name": "proxy", "resources": {"requests": {"cpu": "{{ proxyNeeds }}m"} } },
            {"name": "migrate", "resources": {"requests": {"cpu": "{{ budget }}m"} } }]} } } }'
        caughtBy: total
      - name: drop the init containers
        run: |
          kubectl patch deployment {{ name }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/initContainers"}]'
        caughtBy: same-programs
      - name: too little for the sidecar, and whole cores for the migration
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"initContainers": [
            {"name": "proxy", "resources": {"requests": {"cpu": "{{ proxyNeeds - 10 }}m"} } },
            {"name": "migrate", "resources": {"requests": {"cpu": "{{ migrateNeeds }}"} } }]} } } }'
        caughtBy: [placed, enough]
    acceptedMutants:
      - mutant: "bent deployment/*: requests.cpu is one more"
        because: The proxy needs at least that much, and the budget has room for it.
debrief: |
  For each resource, a pod's request is that of its busiest moment, which is the **larger** of:

  - all the app containers and all the sidecars together;
  - any one ordinary init container, plus the sidecars that are listed before it.

  So order matters: a migration that runs before the sidecar starts does not count beside it. A RuntimeClass may add
  an overhead on top. A ResourceQuota is charged the same figure, and `kubectl describe node` shows it for each pod.

  In production, an init container that runs for ten seconds keeps its request booked for the pod's whole life, and
  an injected sidecar adds its own to every replica. Heavy work that is needed only once is cheaper in a Job.
