format: 1
title: Urgent work at the back of the queue
domain: scheduling
minutes: 10
order: 260
needs: [one-node, alone, cluster-wide]
vars:
  app: {pick: [payments, dispatch, alerts]}
  batch: {pick: [backfill, transcode, reindex]}
  priority: {between: [1000, 9000], step: 500}
  appCpu: "{{ node.freeCpu * 35 // 100 }}"
  batchCpu: "{{ node.freeCpu * 45 // 100 }}"
learner:
  creates: [priorityclass/podlab-urgent]
setup:
  - preemption-batch.yaml
  - await:
      - {pods: "deployment/{{ batch }}", count: 2, scheduled: true}
  - preemption.yaml
steps:
  - id: observe
    text: |
      Customers are waiting for `{{ app }}`, and its pod is Pending. The node is taken by `{{ batch }}`, which could
      be interrupted at any time. The scheduler can evict pods to make room, and has chosen not to.

      ```sh
      kubectl describe pod -l app={{ app }}
      kubectl get pods -o custom-columns=NAME:.metadata.name,PRIORITY:.spec.priority
      kubectl get priorityclasses
      ```
    checks:
      - says: The scheduler finds too little CPU left
        pods: deployment/{{ app }}
        condition: {type: PodScheduled, status: false, reason: Unschedulable, message: {contains: Insufficient cpu}}
      - ask: Which number must a pod's priority exceed before it can evict a pod of {{ batch }}?
        answerFrom: {pods: "deployment/{{ batch }}", field: spec.priority}
        answer: "{{ priority }}"
        type: number
        explain: Only a lower priority can be evicted. A pod with no class has 0, unless a class is the global default.
    hints:
      - A pod's priority comes from the PriorityClass that it names.
      - Run `kubectl get priorityclass podlab-batch`, and read `VALUE`.
  - id: fix
    text: |
      Create a PriorityClass called `podlab-urgent`, with a value of at most 1000000, that is not the global
      default. Use it in `{{ app }}`, so that the scheduler itself preempts a `{{ batch }}` pod, and `{{ app }}`
      becomes Ready in its place.

      Keep the image, command and resources of both Deployments, and the replicas and class of `{{ batch }}`.
    checks:
      - id: class
        says: "{{ app }} uses podlab-urgent, which outranks {{ batch }}, is at most 1000000, and is not the default"
        all:
          - object: priorityclass/podlab-urgent
            fields: {value: {above: "{{ priority }}", atMost: 1000000}, globalDefault: {set: false}}
          - pods: deployment/{{ app }}
            fields: {spec.priorityClassName: podlab-urgent}
      - id: preempted
        says: The scheduler has preempted a pod
        event: {reason: Preempted}
      - id: placed
        says: The scheduler has placed {{ app }}, and it is Ready
        pods: deployment/{{ app }}
        scheduled: true
        ready: true
    guards:
      - id: same-workloads
        says: Both keep their programs and resources, and {{ batch }} keeps its replicas and class
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args, resources]}
          - unchanged:
              object: deployment/{{ batch }}
              fields: [image, command, args, resources, spec.replicas, spec.template.spec.priorityClassName]
    hints:
      - See `kubectl create priorityclass --help`. A pod names its class in `spec.priorityClassName`.
      - when: class
        text: A class's value cannot be edited, and a pod keeps the priority that it was created with. Replace both.
      - |
        Run `kubectl create priorityclass podlab-urgent --value=100000`. Then `kubectl edit deployment {{ app }}`, and
        add `priorityClassName: podlab-urgent` beside `containers`.
    solutions:
      - name: a class well above the batch work
        run: |
          kubectl create priorityclass podlab-urgent --value=100000
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"priorityClassName": "podlab-urgent"}}}}'
      - name: a class just above it
        run: |
          kubectl apply -f - <<END
          apiVersion: scheduling.k8s.io/v1
          kind: PriorityClass
          metadata: {name: podlab-urgent}
          value: {{ priority + 1 }}
          globalDefault: false
          END
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"priorityClassName": "podlab-urgent"}}}}'
    cheats:
      - name: make room by hand
        run: kubectl scale deployment/{{ batch }} --replicas=1
        caughtBy: same-workloads
      - name: borrow a system class
        run: |
          kubectl patch deployment {{ app }} \
            -p '{"spec": {"template": {"spec": {"priorityClassName": "system-cluster-critical"}}}}'
        caughtBy: class
      - name: a class that never preempts
        run: |
          kubectl create priorityclass podlab-urgent --value=100000 --preemption-policy=Never
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"priorityClassName": "podlab-urgent"}}}}'
        caughtBy: [preempted, placed]
debrief: |
  When a pod fits nowhere, the scheduler looks for a node where evicting pods of **lower** priority would make it
  fit, and spares as many as it can. `{{ app }}` had no class, so its priority was 0, below the batch work's
  {{ priority }}. With a higher one it displaced one pod of two, and that pod's replacement was left Pending.

  Priority adds no capacity. It decides who waits. With `preemptionPolicy: Never`, a pod goes to the front of the
  queue and evicts nobody.

  In production, a victim gets its grace period and no more, and a PodDisruptionBudget is honoured only where
  possible. Keep a few classes, leave the `system-` ones to the cluster's own pods, and use a ResourceQuota scope
  to limit who may name the high ones.
