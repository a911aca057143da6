format: 1
title: Three pods, each in the wrong class
domain: workloads
minutes: 12
order: 120
vars:
  vital: {pick: [payments, checkout, bookings]}
  usual: {pick: [storefront, portal, wiki]}
  spare: {pick: [sweeper, crawler, backfill]}
  memory: {between: [32, 48], step: 8}
setup: [qos-classes.yaml]
steps:
  - id: observe
    text: |
      Kubernetes gives each pod a quality of service (QoS) class, which decides how readily the kernel kills it when
      the node runs out of memory. `{{ vital }}` matters most, and its owner set requests equal to limits to make it
      `Guaranteed`. It has the same class as `{{ spare }}`, which nobody would miss.

      ```sh
      kubectl get pods -o custom-columns=NAME:.metadata.name,QOS:.status.qosClass
      kubectl describe pod -l app={{ vital }}
      ```
    checks:
      - says: "`{{ vital }}` is Burstable"
        pods: deployment/{{ vital }}
        fields: {status.qosClass: Burstable}
      - says: "`{{ usual }}` is BestEffort"
        pods: deployment/{{ usual }}
        fields: {status.qosClass: BestEffort}
      - says: "`{{ spare }}` is Burstable"
        pods: deployment/{{ spare }}
        fields: {status.qosClass: Burstable}
      - ask: Why is `{{ vital }}` not Guaranteed?
        choices:
          - Its CPU request is less than a whole core
          - It has no PriorityClass
          - One of its containers has no requests or limits
          - Its manifest does not set qosClass
        answer: One of its containers has no requests or limits
        explain: The class belongs to the whole pod, so `metrics` counts as much as `app`.
    hints:
      - Read the pod's description to the end of `Containers`. How many are there?
      - Run `kubectl describe pod -l app={{ vital }}`, and look for `Limits` and `Requests` under each container.
  - id: fix
    text: |
      You cannot set a class: it follows from requests and limits. Change those so that each pod is Ready in the class
      that it deserves.

      - `{{ vital }}`: Guaranteed
      - `{{ usual }}`: Burstable
      - `{{ spare }}`: BestEffort

      100m of CPU and 32Mi of memory are plenty for any of these containers. Keep every container, with its image and
      command, and at least one replica of each Deployment.
    checks:
      - id: guaranteed
        says: "`{{ vital }}` is Guaranteed, and Ready"
        pods: deployment/{{ vital }}
        fields: {status.qosClass: Guaranteed}
        ready: true
      - id: burstable
        says: "`{{ usual }}` is Burstable, and Ready"
        pods: deployment/{{ usual }}
        fields: {status.qosClass: Burstable}
        ready: true
      - id: best-effort
        says: "`{{ spare }}` is BestEffort, and Ready"
        pods: deployment/{{ spare }}
        fields: {status.qosClass: BestEffort}
        ready: true
    guards:
      - id: same-programs
        says: Every container is still there, with the same program
        unchanged: {object: deployments, fields: [image, command, args]}
    hints:
      - Look at `resources` in each container of `kubectl get deployments -o yaml`. Only CPU and memory count.
      - {when: guaranteed, text: "Every container needs a CPU limit and a memory limit, with requests equal to them."}
      - {when: burstable, text: "One request or limit is enough, as long as the pod falls short of Guaranteed."}
      - {when: best-effort, text: "No container may have a CPU or memory request, or a limit."}
      - |
        Run these:

        ```sh
        kubectl set resources deployment/{{ vital }} -c metrics --requests=cpu=100m,memory=32Mi --limits=cpu=100m,memory=32Mi
        kubectl set resources deployment/{{ usual }} --requests=memory=16Mi
        kubectl set resources deployment/{{ spare }} --limits=memory=0
        ```
    solutions:
      - name: write requests and limits out
        run: |
          kubectl set resources deployment/{{ vital }} -c metrics \
            --requests=cpu=100m,memory=32Mi --limits=cpu=100m,memory=32Mi
          kubectl set resources deployment/{{ usual }} --requests=memory=16Mi
          kubectl patch deployment {{ spare }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/resources"}]'
      - name: use limits alone
        run: |
          kubectl set resources deployment/{{ vital }} -c metrics --limits=cpu=100m,memory=32Mi
          kubectl set resources deployment/{{ usual }} --limits=memory=32Mi
          kubectl set resources deployment/{{ spare }} --limits=memory=0
    cheats:
      - name: match request and limit for memory only
        run: kubectl set resources deployment/{{ vital }} -c metrics --requests=memory=32Mi --limits=memory=32Mi
        caughtBy: guaranteed
      - name: drop the second container
        run: |
          kubectl patch deployment {{ vital }} --type=json \
            -p '[{"op": "remove", "path": "/spec/template/spec/containers/1"}]'
        caughtBy: same-programs
      - name: limits that make one Guaranteed, and a zero request under the limit of another
        run: |
          kubectl set resources deployment/{{ usual }} --limits=cpu=100m,memory=32Mi
          kubectl set resources deployment/{{ spare }} --requests=memory=0
        caughtBy: [burstable, best-effort]
    acceptedMutants:
      - mutant: "incomplete deployment/*: *requests* left out"
        because: A container with limits gets them as its requests, and so is still Guaranteed.
      - mutant: "bent deployment/*: requests.memory *"
        because: Any request makes the pod Burstable, and the text sets no upper bound.
debrief: |
  A pod is **Guaranteed** when every container has CPU and memory limits, and requests equal to them. It is
  **BestEffort** when no container has a request or a limit for either. Anything between is **Burstable**. The class
  is fixed when the pod is created, which is why each change made a new pod.

  The class sets the OOM score: when the node runs out of memory, the kernel prefers BestEffort processes and spares
  Guaranteed ones. The kubelet's evictions do not read the class. They rank pods by whether usage is above the
  request, then by Priority, then by the size of the excess, so the class only predicts the order. A Guaranteed
  container is still killed at its own limit.

  In production, one injected sidecar or one init container without limits is enough to make a carefully sized pod
  Burstable. Check `status.qosClass` on the running pod.
