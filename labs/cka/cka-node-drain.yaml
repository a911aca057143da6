format: 1
title: Empty a node for maintenance
domain: architecture
topics: [lifecycle]
minutes: 6
docs: https://kubernetes.io/docs/tasks/administer-cluster/safely-drain-node/
needs: [two-nodes, cluster-wide]
vars:
  worker: "{{ nodes[1].name }}"
  app: {pick: [checkout, dispatch, turnstile, payroll]}
  ticket: {between: [410, 490]}
  floor: {pick: [1, "50%"]}
  scratch: {pick: [none, emptyDir]}
learner:
  nodes: ["{{ nodes[1].name }}"]
setup: [cka-node-drain.yaml]
outcome:
  - pods: deployment/{{ app }}
    ready: true
    placement: {node: "{{ worker }}"}
  - object: poddisruptionbudget/{{ app }}
    fields: {status.currentHealthy: 1, status.disruptionsAllowed: 0}
steps:
  - id: task
    text: |
      The node `{{ worker }}` is due for maintenance. Drain it of the pods labelled `maintenance=m{{ ticket }}`,
      which belong to the Deployment `{{ app }}`. Other teams move their own pods. Scratch data may be lost.

      - `{{ worker }}` must be left cordoned.
      - All pods of `{{ app }}` must be Ready, and none may be on `{{ worker }}`.
      - Its PodDisruptionBudget must end up allowing at least one disruption, with pods of the Deployment alone.

      Do not change or remove the budget. Keep the Deployment's image and command.
    checks:
      - id: cordoned
        says: The node {{ worker }} is cordoned
        object: node/{{ worker }}
        fields: {spec.unschedulable: true}
      - id: moved
        says: All pods of {{ app }} are Ready, and none with the label maintenance=m{{ ticket }} is left on {{ worker }}
        points: 3
        all:
          - pods: deployment/{{ app }}
            ready: true
            placement: {node: {not: "{{ worker }}"}}
          - object: pods -l app={{ app }}
            fields: {spec.nodeName: {not: "{{ worker }}"}}
          - object: pods -l maintenance=m{{ ticket }}
            any:
              - fields: {spec.nodeName: {not: "{{ worker }}"}}
              - count: 0
      - id: headroom
        says: The budget allows a disruption, with the Deployment's own pods
        points: 2
        all:
          - object: poddisruptionbudget/{{ app }}
            fields: {status.disruptionsAllowed: {atLeast: 1}}
          - object: deployment/{{ app }}
            fields: {status.readyReplicas: {atLeast: 2}}
    guards:
      - id: same-budget
        says: The budget is as it was
        unchanged: {object: "poddisruptionbudget/{{ app }}", fields: [spec]}
      - id: same-program
        says: The Deployment keeps its image and command
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - Compare `kubectl get pdb` with `kubectl get deployment`. A drain evicts a pod only when its budget allows it.
      - Cordon first, so that a second replica starts on another node. Once that is Ready, the first may go.
      - |
        Run `kubectl cordon {{ worker }}` and `kubectl scale deployment {{ app }} --replicas=2`, then
        `kubectl drain {{ worker }} --pod-selector=maintenance=m{{ ticket }} --delete-emptydir-data`.
    solutions:
      - name: add a replica elsewhere, then drain
        run: |
          kubectl cordon {{ worker }}
          kubectl scale deployment {{ app }} --replicas=2
          kubectl drain {{ worker }} --pod-selector=maintenance=m{{ ticket }} --delete-emptydir-data --timeout=180s
      - name: roll the pod off the node, then add a replica
        run: |
          kubectl cordon {{ worker }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"affinity": null}}}}'
          kubectl rollout status deployment {{ app }} --timeout=120s
          kubectl scale deployment {{ app }} --replicas=2
          kubectl drain {{ worker }} --pod-selector=maintenance=m{{ ticket }} --delete-emptydir-data --timeout=120s
    cheats:
      - name: delete what is in the way
        run: |
          kubectl cordon {{ worker }}
          kubectl delete poddisruptionbudget,deployment {{ app }}
        caughtBy: same-budget
      - name: scale to zero
        run: |
          kubectl cordon {{ worker }}
          kubectl scale deployment {{ app }} --replicas=0
        caughtBy: moved
      - name: take the old pod out of the Deployment, and leave it on the node
        run: |
          kubectl cordon {{ worker }}
          kubectl label pods -l app={{ app }} app-
          kubectl scale deployment {{ app }} --replicas=2
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: moved
        costs: 3
      - name: fill the budget with a look-alike pod
        run: |
          kubectl cordon {{ worker }}
          kubectl delete pods -l app={{ app }}
          kubectl run stand-in --image=busybox:1.37 -l app={{ app }} \
            --overrides='{"spec": {"terminationGracePeriodSeconds": 1}}' --command -- sleep infinity
        caughtBy: headroom
        costs: 2
      - name: roll the pods off with another command, and uncordon the node
        run: |
          kubectl cordon {{ worker }}
          kubectl patch deployment {{ app }} -p '{"spec": {"replicas": 2, "template": {"spec": {
            "containers": [{"name": "app", "command": ["sleep", "3600"]}]}}}}'
          kubectl rollout status deployment {{ app }} --timeout=120s
          kubectl uncordon {{ worker }}
        caughtBy: [cordoned, same-program]
    acceptedMutants:
      - mutant: "bent deployment/*: spec.replicas is one more"
        because: The text sets no number of replicas.
debrief: |
  `kubectl drain` cordons the node and asks to evict each pod. The budget had `minAvailable: {{ floor }}`, which with
  one replica is that replica, so the API refused and the drain kept trying. A second Ready pod on another node
  gave the budget room.

  A budget limits only evictions. `kubectl delete pod` and `drain --disable-eviction` go around it, at the price
  of the outage that it is there to prevent.

  In the exam, a drain of a whole node usually needs `--ignore-daemonsets`, and `--delete-emptydir-data` for pods
  with an `emptyDir`. If it hangs, read `kubectl get pdb -A`. `kubectl uncordon` ends the maintenance, and moves no
  pod back.
