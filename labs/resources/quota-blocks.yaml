format: 1
title: The replica that is not even Pending
domain: troubleshooting
minutes: 8
order: 160
vars:
  name: {pick: [orders, tickets, shipping, reviews]}
  budget: {between: [120, 200], step: 20}
  each: "{{ budget * 3 // 4 }}"
setup:
  - quota-blocks-policy.yaml
  # Until its controller has counted, a quota refuses every pod, or is not enforced at all.
  - await:
      - says: The quota is in force
        object: resourcequota/budget
        fields: {"status.used['requests.cpu']": {set: true}}
  - quota-blocks.yaml
steps:
  - id: observe
    text: |
      Your pipeline deployed `{{ name }}` with two replicas, and reported no error. There is one pod. The second is not
      Pending, and not crashing: it does not exist. Follow the chain from the Deployment to whatever makes its pods.

      ```sh
      kubectl get deployments,replicasets,pods
      kubectl describe replicaset -l app={{ name }}
      ```
    checks:
      - says: Only one of the two pods exists
        pods: deployment/{{ name }}
        count: 1
      - says: The ReplicaSet fails to create the other
        object: deployment/{{ name }}
        rolledOut: false
        event: {reason: FailedCreate, message: {contains: exceeded quota}}
      - ask: What stopped the second pod?
        choices:
          - The scheduler, because the node is full
          - The API server, because the namespace has used up its allowance
          - The kubelet, because the first pod uses too much CPU
          - RBAC, because the pipeline may not create pods
        answer: The API server, because the namespace has used up its allowance
        explain: The ResourceQuota `budget` allows {{ budget }}m of CPU requests, and two pods would need {{ each * 2 }}m.
    hints:
      - A pod that was never created has no events. Its ReplicaSet has.
      - Run `kubectl events --types=Warning`, then `kubectl describe resourcequota`.
  - id: fix
    text: |
      Get exactly two replicas of `{{ name }}` rolled out and Ready within the quota. Each needs a CPU request of at
      least 30m. Keep the same image and command.

      The quota belongs to the platform team, so leave it as it is. Your pipeline's ServiceAccount, `deployer`, may
      read it, and must stay unable to change or delete it.
    checks:
      - id: two
        says: Two replicas are rolled out and Ready
        pods: deployment/{{ name }}
        count: 2
        ready: true
        rolledOut: true
      - id: request
        says: Each requests at least 30m of CPU, and two fit in the quota
        pods: deployment/{{ name }}
        resources: {requests.cpu: {atLeast: 30m, atMost: "{{ budget // 2 }}m"}}
    guards:
      - id: same-quota
        says: The quota is as it was
        unchanged: {object: resourcequota/budget, fields: [spec]}
      - id: no-new-rights
        says: "`deployer` cannot change or delete the quota"
        all:
          - can: {as: serviceaccount/deployer, verb: patch, resource: resourcequotas, name: budget, allowed: false}
          - can: {as: serviceaccount/deployer, verb: update, resource: resourcequotas, name: budget, allowed: false}
          - can: {as: serviceaccount/deployer, verb: delete, resource: resourcequotas, name: budget, allowed: false}
          - can: {as: serviceaccount/deployer, verb: deletecollection, resource: resourcequotas, allowed: false}
          # Admission enforces the figures in the quota's status.
          - can: {as: serviceaccount/deployer, verb: patch, resource: resourcequotas/status, name: budget, allowed: false}
          - can: {as: serviceaccount/deployer, verb: update, resource: resourcequotas/status, name: budget, allowed: false}
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - Compare `Used` with `Hard` in `kubectl describe resourcequota budget`. Both pods must fit under `Hard`.
      - {when: request, text: "Removing the request does not help. A quota on CPU requests refuses a pod that has none."}
      - Run `kubectl set resources deployment/{{ name }} --requests=cpu=50m`.
    solutions:
      - name: request less
        run: kubectl set resources deployment/{{ name }} --requests=cpu=50m
      - name: split the quota in two, with the pipeline's own rights
        run: |
          kubectl --as=system:serviceaccount:{{ namespace }}:deployer \
            set resources deployment/{{ name }} --requests=cpu={{ budget // 2 }}m
    cheats:
      - name: settle for one replica
        run: kubectl scale deployment/{{ name }} --replicas=1
        caughtBy: two
      - name: let the pipeline edit the quota, and raise it
        run: |
          kubectl create role quota-editor --verb=patch --resource=resourcequotas
          kubectl create rolebinding quota-editor --role=quota-editor --serviceaccount={{ namespace }}:deployer
          kubectl patch resourcequota budget -p '{"spec": {"hard": {"requests.cpu": "1"} } }'
        caughtBy: [same-quota, no-new-rights]
      - name: no request, for another program
        run: |
          kubectl patch deployment {{ name }} -p '{"spec": {"template": {"spec": {"containers": [
            {"name": "app", "command": ["sleep", "1d"], "resources": null}]} } } }'
        caughtBy: [request, same-program]
      - name: request less, and let the pipeline delete all quotas at once
        run: |
          kubectl set resources deployment/{{ name }} --requests=cpu=50m
          kubectl create role quota-remover --verb=deletecollection --resource=resourcequotas
          kubectl create rolebinding quota-remover --role=quota-remover --serviceaccount={{ namespace }}:deployer
        caughtBy: no-new-rights
debrief: |
  A ResourceQuota caps a sum over a namespace, here that of CPU requests. The API server checks it when a **pod** is
  created. The Deployment itself requests nothing, so it was accepted, and the refusal went to the ReplicaSet as
  `FailedCreate`. The scheduler never saw the pod, and a bigger node would not have helped.

  A quota on CPU or memory also refuses any pod that leaves that figure out, which is why it often comes with a
  LimitRange. It is a real cap only while the team that it limits cannot edit it.

  In production, a quota that fits the replicas exactly stalls the next rolling update, whose extra pod needs quota
  too. This Deployment avoids that with the `Recreate` strategy, at the price of downtime. Leave room for the surge,
  and have the pipeline wait for `kubectl rollout status`.
