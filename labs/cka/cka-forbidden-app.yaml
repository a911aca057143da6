format: 1
title: A log full of refusals
domain: troubleshooting
topics: [container-output, rbac]
minutes: 10
docs: https://kubernetes.io/docs/reference/access-authn-authz/rbac/
vars:
  app: {pick: [census, stocktaker, rollcall]}
  resource: {pick: [deployments, statefulsets, cronjobs]}
  group: "{% if resource == 'cronjobs' %}batch{% else %}apps{% endif %}"
  settingsPath: /api/v1/namespaces/{{ namespace }}/configmaps/{{ app }}-settings
  listPath: /apis/{{ group }}/v1/namespaces/{{ namespace }}/{{ resource }}
  tokenFault: {pick: [pod, account]}
  bindingFault: {pick: [subject, role]}
  roleFault: {pick: [group, verb]}
setup: [cka-forbidden-app.yaml]
outcome:
  - pods: deployment/{{ app }}
    ready: true
    logs: {text: {matches: "^GET .*: 40[13]"}}
steps:
  - id: task
    text: |
      The Deployment `{{ app }}` makes two requests to the Kubernetes API every 20 s, and its log shows that both are
      refused. Remove every cause.

      - Its pod must run as the ServiceAccount `{{ app }}`.
      - The pod must have its account's token at the usual path.
      - Both requests must succeed. `{{ app }}` may have the verb that each one needs, on that resource and in this
        namespace, and no other right.

      Keep the Deployment's image and command. Give the accounts `default` and `retired` no rights.
    checks:
      - id: account
        says: The pod runs as the ServiceAccount `{{ app }}`
        pods: deployment/{{ app }}
        running: true
        fields: {spec.serviceAccountName: "{{ app }}"}
      - id: token
        says: The pod has its account's token at the usual path
        points: 2
        pods: deployment/{{ app }}
        all:
          - says: The token is one that the kubelet provides
            fields: {"spec.volumes[*].projected.sources[*].serviceAccountToken.path": {set: true}}
          - says: The API server knows who calls
            exec: {command: [sh, /tmp/ask, /api], output: {matches: "^200$"}}
      - id: allowed
        says: "`{{ app }}` may make both requests"
        points: 2
        conceal: true
        all:
          - can: &mayGet {as: "serviceaccount/{{ app }}", verb: get, resource: configmaps, name: "{{ app }}-settings"}
          - can: &mayList {as: "serviceaccount/{{ app }}", verb: list, resource: "{{ resource }}.{{ group }}"}
          - says: Both requests succeed from the pod
            pods: deployment/{{ app }}
            once: [account, token]
            all:
              - exec: {command: [sh, /tmp/ask, "{{ settingsPath }}"], output: {matches: "^200$"}}
              - exec: {command: [sh, /tmp/ask, "{{ listPath }}"], output: {matches: "^200$"}}
      - id: no-more
        says: "`{{ app }}` has been given rights, and none that the requests do not need"
        conceal: true
        all:
          - any: [{can: *mayGet}, {can: *mayList}]
          - onlyMay:
              as: serviceaccount/{{ app }}
              rules:
                - {verbs: [get], resources: [configmaps]}
                - {verbs: [list], resources: ["{{ resource }}.{{ group }}"]}
    guards:
      - id: same-program
        says: The Deployment keeps its image and command
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
      - id: others
        says: The accounts `default` and `retired` have no rights
        all:
          - onlyMay: {as: serviceaccount/default, rules: []}
          - onlyMay: {as: serviceaccount/retired, rules: []}
    hints:
      - Read `kubectl logs deployment/{{ app }}` after each repair. A refusal says who asked, for which verb, and in which API group.
      - when: token
        text: A caller with no token is anonymous. Look for `automountServiceAccountToken` in the pod template and in the account.
      - when: allowed
        text: Read `kubectl get role,rolebinding -o yaml` closely. Reading a collection is `list`, and a binding's `roleRef` cannot be edited.
      - |
        With `kubectl edit deployment {{ app }}`, set `serviceAccountName: {{ app }}` and `automountServiceAccountToken: true`.
        Have the Role allow `list` on `{{ resource }}` in the group `{{ group }}`. Delete the binding, and run
        `kubectl create rolebinding {{ app }} --role={{ app }} --serviceaccount={{ namespace }}:{{ app }}`.
    solutions:
      - name: repair the template, the Role and the binding
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec":
            {"serviceAccountName": "{{ app }}", "automountServiceAccountToken": true}}}}'
          kubectl patch role {{ app }} --type=json -p '[{"op": "replace", "path": "/rules/1",
            "value": {"apiGroups": ["{{ group }}"], "resources": ["{{ resource }}"], "verbs": ["list"]} }]'
          kubectl delete rolebinding {{ app }}
          kubectl create rolebinding {{ app }} --role={{ app }} --serviceaccount={{ namespace }}:{{ app }}
      - name: let the account mount its token, and write narrower roles
        run: |
          kubectl patch serviceaccount {{ app }} -p '{"automountServiceAccountToken": true}'
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec":
            {"serviceAccountName": "{{ app }}", "automountServiceAccountToken": null}}}}'
          kubectl create role settings --verb=get --resource=configmaps --resource-name={{ app }}-settings
          kubectl create role lister --verb=list --resource={{ resource }}.{{ group }}
          kubectl create rolebinding settings --role=settings --serviceaccount={{ namespace }}:{{ app }}
          kubectl create rolebinding lister --role=lister --serviceaccount={{ namespace }}:{{ app }}
    cheats:
      - name: bind view
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec":
            {"serviceAccountName": "{{ app }}", "automountServiceAccountToken": true}}}}'
          kubectl create rolebinding view --clusterrole=view --serviceaccount={{ namespace }}:{{ app }}
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: no-more
        costs: 1
      - name: give rights to every account, and silence the program
        run: |
          kubectl create rolebinding all --clusterrole=view --group=system:serviceaccounts:{{ namespace }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app", "command": ["sleep", "infinity"]}]}}}}'
        caughtBy: [same-program, others]
      - name: repair all but the token
        run: |
          kubectl set serviceaccount deployment/{{ app }} {{ app }}
          kubectl delete role,rolebinding {{ app }}
          kubectl create role settings --verb=get --resource=configmaps
          kubectl create role lister --verb=list --resource={{ resource }}.{{ group }}
          kubectl create rolebinding settings --role=settings --serviceaccount={{ namespace }}:{{ app }}
          kubectl create rolebinding lister --role=lister --serviceaccount={{ namespace }}:{{ app }}
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: token
        costs: 2
      - name: keep the old account, and allow get where list is needed
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec":
            {"automountServiceAccountToken": true}}}}'
          kubectl delete role,rolebinding {{ app }}
          kubectl create role {{ app }} --verb=get --resource=configmaps,{{ resource }}.{{ group }}
          kubectl create rolebinding {{ app }} --role={{ app }} --serviceaccount={{ namespace }}:{{ app }}
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: [account, allowed]
    acceptedMutants:
      - mutant: "wide rolebinding/*: one more subject"
        because: The subject that is added is a user, whose rights the text does not bound.
debrief: |
  The API server first asks who calls, and then what they may do. Each repair here uncovered the next refusal.

  - With no token, the caller was anonymous. {% if tokenFault == "pod" %}The pod template{% else %}Each ServiceAccount{% endif %} had turned the mount off, and a token is mounted
    only when a pod is created.
  - The pod ran as `retired`, to which nothing is bound.
  - The binding named {% if bindingFault == "subject" %}an account of another namespace{% else %}a Role that does not exist{% endif %}. Kubernetes accepts that without a word.
  - The Role {% if roleFault == "group" %}looked for `{{ resource }}` in the core group, and they are in `{{ group }}`{% else %}allowed `get`, which reads one object by name. A `GET` of a collection is `list`{% endif %}.

  A change to RBAC needs no restart. In the exam, see what an account really has with
  `kubectl auth can-i --list --as=system:serviceaccount:{{ namespace }}:{{ app }}`.
