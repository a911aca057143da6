format: 1
title: An identity of its own
domain: architecture
topics: [rbac]
minutes: 6
docs: https://kubernetes.io/docs/tasks/configure-pod-container/configure-service-account/
vars:
  app: {pick: [indexer, cataloguer, surveyor, registrar, mapper]}
  suffix: {pick: [api, agent, reader, client]}
  account: "{{ app }}-{{ suffix }}"
  resource: {pick: [configmaps, services, pods, persistentvolumeclaims, jobs.batch]}
  verb: {pick: [get, watch]}
setup: [cka-workload-identity.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      The next release of the Deployment `{{ app }}` will call the Kubernetes API.

      - Run it as a new ServiceAccount, `{{ account }}`. Its pod must be Ready, and have that account's
        token at the usual path. Keep its image and command.
      - Allow `{{ account }}` to `list` and `{{ verb }}` `{{ resource }}` in this namespace, and nothing else.
        That is judged from all the roles bound to it.
      - Set the ServiceAccount `default` so that its token is not mounted unless a pod asks for it.
    checks:
      - id: identity
        says: The pod is Ready, runs as {{ account }} and has that account's token
        points: 3
        pods: deployment/{{ app }}
        ready: true
        fields: {spec.serviceAccountName: "{{ account }}"}
        all:
          # The middle part of a token is its claims, in base64url without padding.
          - says: The token at the usual path is that of {{ account }}
            exec:
              command:
                - sh
                - -c
                - |
                  IFS=. read -r _ claims _ </var/run/secrets/kubernetes.io/serviceaccount/token
                  case $((${{ '{#' }}claims} % 4)) in 2) claims=$claims== ;; 3) claims=$claims= ;; esac
                  echo "$claims" | tr _- /+ | base64 -d | sed -n 's/.*"sub":"\([^"]*\)".*/\1/p'
              output: system:serviceaccount:{{ namespace }}:{{ account }}
      - id: rights
        says: "{{ account }} can list and {{ verb }} {{ resource }}, and do nothing else"
        points: 2
        all:
          - {object: "serviceaccount/{{ account }}", exists: true}
          - can: {as: "serviceaccount/{{ account }}", verb: list, resource: "{{ resource }}"}
          - can: {as: "serviceaccount/{{ account }}", verb: "{{ verb }}", resource: "{{ resource }}"}
          - onlyMay:
              as: serviceaccount/{{ account }}
              rules:
                - {verbs: [list, "{{ verb }}"], resources: ["{{ resource }}"]}
      - id: default
        says: The ServiceAccount default does not mount its token
        object: serviceaccount/default
        fields: {automountServiceAccountToken: false}
    guards:
      - id: same-program
        says: The Deployment keeps its image and command
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
    hints:
      - Both a ServiceAccount and a pod can set `automountServiceAccountToken`, and the pod wins. Read the pod template.
      - |
        After `kubectl create serviceaccount`, `role` and `rolebinding`, run `kubectl edit deployment {{ app }}`: set
        `serviceAccountName` and remove `automountServiceAccountToken`. Then run
        `kubectl patch serviceaccount default -p '{"automountServiceAccountToken": false}'`.
    solutions:
      - name: let the account decide about its token
        run: |
          kubectl create serviceaccount {{ account }}
          kubectl create role {{ account }} --verb=list,{{ verb }} --resource={{ resource }}
          kubectl create rolebinding {{ account }} --role={{ account }} --serviceaccount={{ namespace }}:{{ account }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec":
            {"serviceAccountName": "{{ account }}", "automountServiceAccountToken": null}}}}'
          kubectl patch serviceaccount default -p '{"automountServiceAccountToken": false}'
      - name: mount no token unless the pod asks
        run: |
          kubectl create serviceaccount {{ account }}
          kubectl patch serviceaccount default {{ account }} -p '{"automountServiceAccountToken": false}'
          kubectl create role reader --verb=list,{{ verb }} --resource={{ resource }}
          kubectl create rolebinding reader --role=reader --serviceaccount={{ namespace }}:{{ account }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec":
            {"serviceAccountName": "{{ account }}", "automountServiceAccountToken": true}}}}'
    cheats:
      - name: bind view, and leave the pod without a token
        run: |
          kubectl create serviceaccount {{ account }}
          kubectl create rolebinding view --clusterrole=view --serviceaccount={{ namespace }}:{{ account }}
          kubectl set serviceaccount deployment/{{ app }} {{ account }}
        caughtBy: [identity, rights]
      - name: delete the Deployment
        run: kubectl delete deployment {{ app }}
        caughtBy: same-program
      - name: mount another account's token at the usual path
        run: |
          kubectl create serviceaccount {{ account }}
          kubectl create secret generic borrowed --from-literal=token="$(kubectl create token default)"
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"serviceAccountName": "{{ account }}",
            "volumes": [{"name": "token", "secret": {"secretName": "borrowed"} }],
            "containers": [{"name": "app",
              "volumeMounts": [{"name": "token", "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}]}]} } } }'
        caughtBy: identity
      - name: allow one verb too many, and turn off the token of the wrong account
        run: |
          kubectl create serviceaccount {{ account }}
          kubectl create role reader --verb=get,list,watch --resource={{ resource }}
          kubectl create rolebinding reader --role=reader --serviceaccount={{ namespace }}:{{ account }}
          kubectl patch serviceaccount {{ account }} -p '{"automountServiceAccountToken": false}'
        caughtBy: [rights, default]
    acceptedMutants:
      - mutant: "wide rolebinding/*: one more subject"
        because: The text bounds this account's rights, and nobody else's.
debrief: |
  A pod calls the API as its ServiceAccount, with a token that the kubelet mounts under
  `/var/run/secrets/kubernetes.io/serviceaccount`. This template set `automountServiceAccountToken: false`, and a
  pod's setting overrides its account's, so naming the new account was not enough.

  Every pod that names no account runs as `default`. Rights given to `default` reach them all, which is why a
  workload gets an account of its own.

  In the exam, `kubectl set serviceaccount` changes the account. Confirm the token with
  `kubectl exec deployment/{{ app }} -- ls /var/run/secrets/kubernetes.io/serviceaccount`.
