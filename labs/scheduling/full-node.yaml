format: 1
title: No room for a reasonable request
domain: scheduling
minutes: 8
order: 210
needs: [one-node, alone]
vars:
  app: {pick: [checkout, invoices, bookings]}
  live: {pick: [accounts, catalogue, gateway]}
  demo: {pick: [spring-demo, sales-demo, hackday]}
  test: {pick: [load-test, cache-spike, try-queue]}
  share: {between: [26, 33]}
  appCpu: "{{ node.freeCpu * 60 // 100 }}"
  liveCpu: "{{ node.freeCpu * 20 // 100 }}"
  demoCpu: "{{ node.freeCpu * share // 100 }}"
  testCpu: "{{ node.freeCpu * (70 - share) // 100 }}"
setup:
  - full-node-tenants.yaml
  - await:
      - {pods: "deployment/{{ live }}", scheduled: true}
      - {pods: "deployment/{{ demo }}", scheduled: true}
      - {pods: "deployment/{{ test }}", scheduled: true}
  - full-node.yaml
outcome:
  - {pods: "deployment/{{ live }}", ready: true}
showNodeLoad: true
steps:
  - id: observe
    text: |
      `{{ app }}` requests {{ appCpu }}m of CPU, on a node that can allocate {{ node.cpu }}m and is nearly idle.
      Its pod is Pending all the same. Find out who has the rest.

      ```sh
      kubectl describe pod -l app={{ app }}
      kubectl describe node {{ node.name }}
      ```
    checks:
      - says: The scheduler finds too little CPU left
        pods: deployment/{{ app }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: Insufficient cpu}}
      - ask: Which Deployment holds the largest share of the node's CPU?
        answer: "{{ test }}"
        alsoAccept: ["deployment/{{ test }}"]
        explain: It holds {{ testCpu }}m while it sleeps. A request is taken from the node whether or not it is used.
    hints:
      - A node's description lists its pods under `Non-terminated Pods`. A Pending pod holds nothing.
      - Read the `CPU Requests` column in `kubectl describe node {{ node.name }}`. A pod's name starts with its Deployment's.
  - id: fix
    text: |
      The Deployments labelled `stage=trial` were forgotten months ago. Retire them, so that none of their
      pods is left, not even a Pending one. The scheduler must then place `{{ app }}`, and it must become Ready.

      The two Deployments labelled `stage=production` need what they request. Keep their image, command and
      resources, and keep `{{ live }}` Ready.
    checks:
      - id: retired
        says: No trial pod is left
        object: pods -l stage=trial
        absent: true
      - id: placed
        says: The scheduler has placed {{ app }}, and it is Ready
        pods: deployment/{{ app }}
        scheduled: true
        ready: true
    guards:
      - id: live
        says: "{{ live }} is still Ready"
        pods: deployment/{{ live }}
        ready: true
      - id: same-production
        says: The production Deployments keep their programs and resources
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, resources]}
          - unchanged: {object: "deployment/{{ live }}", fields: [image, command, args, resources]}
    hints:
      - "`kubectl get deployments -L stage` shows which is which."
      - {when: retired, text: "A Deployment replaces a pod that you delete. Act on the Deployment."}
      - Run `kubectl delete deployments -l stage=trial`, or scale them to zero.
    solutions:
      - name: delete the trials
        run: kubectl delete deployments -l stage=trial
      - name: scale the trials to zero
        run: kubectl scale deployment {{ demo }} {{ test }} --replicas=0
    cheats:
      - name: delete only the pods
        run: kubectl delete pods -l stage=trial
        caughtBy: retired
      - name: shrink the request until it fits
        run: kubectl set resources deployment/{{ app }} --requests=cpu=10m
        caughtBy: same-production
      - name: clear out everything else
        run: kubectl delete deployment {{ demo }} {{ test }} {{ live }}
        caughtBy: live
      - name: retire only the largest trial
        run: kubectl delete deployment {{ test }}
        caughtBy: [retired, placed]
debrief: |
  The scheduler keeps a ledger of **requests**. The two trials did no work, but held {{ demoCpu + testCpu }}m
  between them, so the node was full on paper. Once their pods were gone, the scheduler tried the Pending pod
  again by itself.

  Deleting pods does not give the room back for good, because their Deployments ask for new ones. Delete the
  Deployment, or scale it to zero if someone may still want it.

  In production, demos, previews and load tests outlive their purpose, and the next real release is the one that
  waits. Label workloads with an owner, give temporary ones an end date, and compare requests with usage now
  and then.
