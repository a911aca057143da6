format: 1
title: Just enough rights for a robot
domain: architecture
topics: [rbac]
minutes: 6
docs: https://kubernetes.io/docs/reference/access-authn-authz/rbac/
vars:
  account: {pick: [release-bot, shipper, night-shift, conveyor, tugboat]}
  workloads: {pick: [deployments.apps, statefulsets.apps, daemonsets.apps, cronjobs.batch]}
  change: {pick: [patch, update, delete]}
  notes: {pick: [release-notes, last-run, build-state, progress]}
setup: [cka-least-privilege.yaml]
outcome:
  - {object: "serviceaccount/{{ account }}", exists: true}
steps:
  - id: task
    text: |
      The ServiceAccount `{{ account }}` has no rights yet. With Roles and RoleBindings of any name,
      allow it to do this in its own namespace:

      - `get`, `list` and `{{ change }}` all `{{ workloads }}`;
      - `get` pods, and `get` their logs;
      - `get` and `update` the ConfigMap `{{ notes }}`, and no other ConfigMap.

      It must gain no other right, here or elsewhere. That is judged from all the roles bound to it.
    checks:
      - id: workloads
        says: It can get, list and {{ change }} {{ workloads }}
        points: 2
        all:
          - can: {as: "serviceaccount/{{ account }}", verb: get, resource: "{{ workloads }}"}
          - can: {as: "serviceaccount/{{ account }}", verb: list, resource: "{{ workloads }}"}
          - can: {as: "serviceaccount/{{ account }}", verb: "{{ change }}", resource: "{{ workloads }}"}
      - id: logs
        says: It can get pods and their logs
        points: 2
        all:
          - can: {as: "serviceaccount/{{ account }}", verb: get, resource: pods}
          - can: {as: "serviceaccount/{{ account }}", verb: get, resource: pods/log}
      - id: notes
        says: It can get and update the ConfigMap {{ notes }}
        points: 2
        all:
          - can: {as: "serviceaccount/{{ account }}", verb: get, resource: configmaps, name: "{{ notes }}"}
          - can: {as: "serviceaccount/{{ account }}", verb: update, resource: configmaps, name: "{{ notes }}"}
    guards:
      - id: no-more
        says: It has no other right
        onlyMay:
          as: serviceaccount/{{ account }}
          rules:
            - {verbs: [get, list, "{{ change }}"], resources: ["{{ workloads }}"]}
            - {verbs: [get], resources: [pods, pods/log]}
            - {verbs: [get, update], resources: [configmaps], names: ["{{ notes }}"]}
    hints:
      - A rule grants each of its verbs on each of its resources, so this takes three. See `kubectl create role --help`.
      - Logs are the subresource `pods/log`. `--resource-name` narrows a rule to one object.
      - |
        Make one Role for each line, such as
        `kubectl create role notes --verb=get,update --resource=configmaps --resource-name={{ notes }}`, and bind it with
        `kubectl create rolebinding notes --role=notes --serviceaccount={{ namespace }}:{{ account }}`.
    solutions:
      - name: a Role for each line
        run: |
          kubectl create role workloads --verb=get,list,{{ change }} --resource={{ workloads }}
          kubectl create role logs --verb=get --resource=pods,pods/log
          kubectl create role notes --verb=get,update --resource=configmaps --resource-name={{ notes }}
          for role in workloads logs notes; do
            kubectl create rolebinding $role --role=$role --serviceaccount={{ namespace }}:{{ account }}
          done
      - name: one Role with three rules
        run: |
          kubectl create role {{ account }} --verb=get,list,{{ change }} --resource={{ workloads }}
          kubectl patch role {{ account }} --type=json -p '[
            {"op": "add", "path": "/rules/-", "value":
              {"apiGroups": [""], "resources": ["pods", "pods/log"], "verbs": ["get"]}},
            {"op": "add", "path": "/rules/-", "value":
              {"apiGroups": [""], "resources": ["configmaps"], "resourceNames": ["{{ notes }}"], "verbs": ["get", "update"]}}]'
          kubectl create rolebinding {{ account }} --role={{ account }} --serviceaccount={{ namespace }}:{{ account }}
    cheats:
      - name: bind the built-in role edit
        run: kubectl create rolebinding edit --clusterrole=edit --serviceaccount={{ namespace }}:{{ account }}
        caughtBy: no-more
      - name: open every ConfigMap
        run: |
          kubectl create role notes --verb=get,update --resource=configmaps
          kubectl create rolebinding notes --role=notes --serviceaccount={{ namespace }}:{{ account }}
        caughtBy: no-more
      - name: leave one right out of each Role
        run: |
          kubectl create role workloads --verb=get,{{ change }} --resource={{ workloads }}
          kubectl create role logs --verb=get --resource=pods
          kubectl create role notes --verb=get --resource=configmaps --resource-name={{ notes }}
          for role in workloads logs notes; do
            kubectl create rolebinding $role --role=$role --serviceaccount={{ namespace }}:{{ account }}
          done
        caughtBy: [workloads, logs, notes]
    acceptedMutants:
      - mutant: "wide rolebinding/*: one more subject"
        because: The text bounds this account's rights, and nobody else's.
debrief: |
  A rule grants every verb in it on every resource in it, so rights with different verbs need different rules.
  Logs are a subresource, `pods/log`, which a right on `pods` does not cover. `resourceNames` narrows a rule to
  named objects.

  `kubectl create role` gives all its resources the same verbs. In the exam, make a Role for each set of verbs, or
  make one and add rules with `kubectl edit`. Then read the result with
  `kubectl auth can-i --list --as=system:serviceaccount:{{ namespace }}:{{ account }}`.
