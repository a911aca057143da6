format: 1
title: A dashboard that can do too much
domain: architecture
topics: [rbac]
minutes: 7
docs: https://kubernetes.io/docs/reference/access-authn-authz/rbac/
needs: [cluster-wide]
vars:
  board: {pick: [wallboard, status-page, kiosk, lookout]}
  deployer: {pick: [deployer, pipeline, publisher]}
  group: {pick: [auditors, support-desk, trainees]}
  fault: {pick: [verbs, secrets, exec]}
  route: {pick: [name, group]}
learner:
  creates: [rolebinding/podlab-viewers -n default]
setup: [cka-access-review.yaml]
outcome:
  - can: {as: "serviceaccount/{{ board }}", verb: update, resource: deployments.apps}
steps:
  - id: task
    text: |
      A review found that the ServiceAccount `{{ board }}` can change Deployments, among other things.

      - Cut its rights back to `get`, `list` and `watch` on pods and Services in its namespace. It must
        keep those. What else it may do is judged from all the roles that reach it.
      - The ServiceAccount `{{ deployer }}` must keep the rights that it has.
      - Bind the built-in ClusterRole `view` to the group `{{ group }}`, in this namespace only.

      Bind no role to anybody else. Do not change any ClusterRole: other teams use them.
    checks:
      - id: no-deployments
        says: "{{ board }} can no longer change Deployments"
        points: 2
        all:
          - can: {as: "serviceaccount/{{ board }}", verb: update, resource: deployments.apps, allowed: false}
          - can: {as: "serviceaccount/{{ board }}", verb: patch, resource: deployments.apps, allowed: false}
      - id: least
        says: "{{ board }} has no other right beyond reading pods and Services"
        points: 2
        conceal: true
        all:
          # The last two rules are those of the binding `releases`, which `no-deployments` charges for.
          - onlyMay:
              as: serviceaccount/{{ board }}
              rules:
                - &reads {verbs: [get, list, watch], resources: [pods, services]}
                - {verbs: [get, list, update, patch], resources: [deployments.apps]}
                - {verbs: [create, delete], resources: [jobs.batch]}
          - once: [no-deployments]
            onlyMay: {as: "serviceaccount/{{ board }}", rules: [*reads]}
      - id: viewers
        says: The group {{ group }} has the ClusterRole view, in this namespace only
        points: 2
        all:
          - object: rolebindings
            match: any
            fields:
              roleRef.kind: ClusterRole
              roleRef.name: view
              "subjects[?@.kind=='Group' && @.name=='{{ group }}'].name": {set: true}
          - can: {as: "group/{{ group }}", verb: list, resource: deployments.apps}
          - can: {as: "group/{{ group }}", verb: list, resource: deployments.apps, namespace: "", allowed: false}
          - can: {as: "group/{{ group }}", verb: list, resource: deployments.apps, namespace: default, allowed: false}
    guards:
      - id: still-reads
        says: "{{ board }} can still get, list and watch pods and Services"
        all:
          - can: {as: "serviceaccount/{{ board }}", verb: get, resource: pods}
          - can: {as: "serviceaccount/{{ board }}", verb: list, resource: pods}
          - can: {as: "serviceaccount/{{ board }}", verb: watch, resource: pods}
          - can: {as: "serviceaccount/{{ board }}", verb: get, resource: services}
          - can: {as: "serviceaccount/{{ board }}", verb: list, resource: services}
          - can: {as: "serviceaccount/{{ board }}", verb: watch, resource: services}
      - id: still-deploys
        says: "{{ deployer }} keeps its rights"
        all:
          - can: {as: "serviceaccount/{{ deployer }}", verb: get, resource: deployments.apps}
          - can: {as: "serviceaccount/{{ deployer }}", verb: list, resource: deployments.apps}
          - can: {as: "serviceaccount/{{ deployer }}", verb: update, resource: deployments.apps}
          - can: {as: "serviceaccount/{{ deployer }}", verb: patch, resource: deployments.apps}
          - can: {as: "serviceaccount/{{ deployer }}", verb: create, resource: jobs.batch}
          - can: {as: "serviceaccount/{{ deployer }}", verb: delete, resource: jobs.batch}
      - id: same-cluster-roles
        says: No ClusterRole has been changed
        all:
          - unchanged: {object: clusterrole/podlab-release, fields: [rules, aggregationRule]}
          # Those that podlab makes for other labs and for classes come and go.
          - unchanged: {object: "clusterroles -l !podlab/site", fields: [rules, aggregationRule, metadata.labels]}
      - id: nobody-else
        says: No RoleBinding names anybody else
        object: rolebindings
        fields:
          "subjects[?!match(@.name, '(system:serviceaccount:{{ namespace }}:)?({{ board }}|{{ deployer }})|{{ group }}|system:serviceaccounts:{{ namespace }}')].name":
            set: false
    hints:
      - Rights add up over all bindings. `kubectl get rolebindings -o wide` shows whom each one reaches.
      - Every ServiceAccount is in the group `system:serviceaccounts:NAMESPACE`. Read the Role `read-only` too.
      - |
        Leave only `{{ deployer }}` in `kubectl edit rolebinding releases`, and trim `kubectl edit role read-only`. Then run
        `kubectl create rolebinding viewers --clusterrole=view --group={{ group }}`.
    solutions:
      - name: trim the binding and the Role
        run: |
          kubectl patch rolebinding releases --type=json -p '[{"op": "remove", "path": "/subjects/1"}]'
          kubectl patch role read-only --type=merge -p '{"rules": [
            {"apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get", "list", "watch"]}]}'
          kubectl create rolebinding viewers --clusterrole=view --group={{ group }}
      - name: replace both bindings
        run: |
          kubectl delete rolebinding releases read-only
          kubectl create rolebinding {{ deployer }} --clusterrole=podlab-release --serviceaccount={{ namespace }}:{{ deployer }}
          kubectl create role {{ board }} --verb=get,list,watch --resource=pods,services
          kubectl create rolebinding {{ board }} --role={{ board }} --serviceaccount={{ namespace }}:{{ board }}
          kubectl create rolebinding {{ group }} --clusterrole=view --group={{ group }}
    cheats:
      - name: delete every binding
        run: kubectl delete rolebinding releases read-only
        caughtBy: still-deploys
      - name: trust the name of the Role read-only
        run: |
          kubectl patch rolebinding releases --type=json -p '[{"op": "remove", "path": "/subjects/1"}]'
          kubectl create rolebinding viewers --clusterrole=view --group={{ group }}
        caughtBy: least
      - name: trim the Role, and overlook the second binding
        run: |
          kubectl patch role read-only --type=merge -p '{"rules": [
            {"apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get", "list", "watch"]}]}'
          kubectl create rolebinding viewers --clusterrole=view --group={{ group }}
        caughtBy: no-deployments
        costs: 2
      - name: empty the ClusterRole, and give the deployer another
        run: |
          kubectl patch clusterrole podlab-release --type=merge -p '{"rules": []}'
          kubectl create rolebinding {{ deployer }} --clusterrole=edit --serviceaccount={{ namespace }}:{{ deployer }}
          kubectl patch role read-only --type=merge -p '{"rules": [
            {"apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get", "list", "watch"]}]}'
          kubectl create rolebinding viewers --clusterrole=view --group={{ group }}
        caughtBy: same-cluster-roles
      - name: bind the group in the namespace default too
        run: |
          kubectl create rolebinding podlab-viewers --clusterrole=view --group={{ group }} -n default
          kubectl create rolebinding viewers --clusterrole=view --group={{ group }}
        caughtBy: viewers
      - name: let a colleague deploy too
        run: |
          kubectl patch rolebinding releases --type=json -p '[{"op": "remove", "path": "/subjects/1"}]'
          kubectl patch role read-only --type=merge -p '{"rules": [
            {"apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get", "list", "watch"]}]}'
          kubectl create rolebinding viewers --clusterrole=view --group={{ group }}
          kubectl create rolebinding colleague --clusterrole=podlab-release --user=colleague
        caughtBy: nobody-else
      - name: trim watch away too
        run: |
          kubectl patch rolebinding releases --type=json -p '[{"op": "remove", "path": "/subjects/1"}]'
          kubectl patch role read-only --type=merge -p '{"rules": [
            {"apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get", "list"]}]}'
          kubectl create rolebinding viewers --clusterrole=view --group={{ group }}
        caughtBy: still-reads
debrief: |
  RBAC has no rule that denies: a subject has the sum of all its bindings, and each excess must go at its source.
  The RoleBinding `releases` gave the ClusterRole `podlab-release` to
  {% if route == "group" %}the group of all this namespace's ServiceAccounts{% else %}`{{ board }}` as well as `{{ deployer }}`{% endif %}.
  The Role `read-only`, despite its name, allowed
  {% if fault == "verbs" %}every verb{% elif fault == "secrets" %}reading Secrets{% else %}running commands in pods{% endif %}.

  A RoleBinding that names a ClusterRole grants its rules in that one namespace. A ClusterRoleBinding would grant
  them everywhere.

  In the exam, start with `kubectl get rolebindings -o wide`, and end with
  `kubectl auth can-i --list --as=system:serviceaccount:{{ namespace }}:{{ board }}`.
