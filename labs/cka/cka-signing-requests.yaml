format: 1
title: Three requests for one new colleague
domain: architecture
topics: [rbac]
minutes: 7
docs: https://kubernetes.io/docs/reference/access-authn-authz/certificate-signing-requests/
needs: [cluster-wide]
vars:
  # The manifest holds a signed request for each of these users, so the names cannot change alone.
  user: {pick: [imara, tobias, yelena]}
  first: {between: [110, 890], step: 10}
  place: {pick: [0, 1, 2]}
  turn: {pick: [1, 2]}
  genuine: "podlab-joiner-{{ first + place }}"
  greedy: "podlab-joiner-{{ first + (place + turn) % 3 }}"
  stranger: "podlab-joiner-{{ first + (place + 2 * turn) % 3 }}"
  # The setup denies this one. The cluster removes decided requests by age, so while this one is there, any other
  # that is gone was deleted by hand.
  earlier: "podlab-earlier-{{ first }}"
  resource: {pick: [pods, services, configmaps, deployments.apps]}
  # Parts of the right request's public key, which its certificate carries after the request is gone. There is a pair
  # of neighbours for each alignment in base64, and a line break can split only one of a pair.
  keyParts: >-
    {% if user == 'imara' %}qYMYNQF1|TWbhGGEn|pgxg1AXV|NZuEYYSc|cfOHv72i|f6mDGDUB{% elif user == 'tobias' %}fAR2sJLY|ZH0yswoo|BHawkthk|fTKzCiha|drCS2GR9|MrMKKFpt{% else %}XlrxKdQb|4ClSTCIV|m1NXj5v0|qL9eWvEp|IOZRxjYS|PNi4q4JC{% endif %}
setup:
  - cka-signing-requests.yaml
  - run: kubectl certificate deny {{ earlier }}
outcome:
  - {object: "csr/{{ genuine }}", exists: true}
steps:
  - id: task
    text: |
      Three CertificateSigningRequests named `podlab-joiner-*` are pending. One asks for exactly the
      user `{{ user }}` in the group `field-team`.

      - Approve that one. Store the issued certificate, as PEM, under the key `client.crt` of a new
        ConfigMap `{{ user }}-cert`.
      - Deny the other two. Neither may be approved or deleted.
      - Allow the user `{{ user }}`, by name, to `get` and `list` `{{ resource }}` in this namespace, and
        nothing else. That is judged from all the roles bound to the user.

      The cluster removes a request an hour or more after it is decided. That costs no points.
    checks:
      - id: issued
        says: The right request is approved, and its certificate is stored
        points: 2
        conceal: true
        all:
          - any:
              - {object: "csr/{{ genuine }}", fields: {status.certificate: {set: true}}}
              - {object: "csr/{{ genuine }}", absent: true}
          - object: configmap/{{ user }}-cert
            fields: {"data['client.crt']": {contains: "-----BEGIN CERTIFICATE-----", matches: "{{ keyParts }}"}}
      - id: denied
        says: The other two are denied, and the right one is not
        points: 2
        conceal: true
        all:
          - any:
              - {object: "csr/{{ greedy }}", condition: {type: Denied}}
              - {object: "csr/{{ greedy }}", absent: true}
          - any:
              - {object: "csr/{{ stranger }}", condition: {type: Denied}}
              - {object: "csr/{{ stranger }}", absent: true}
          # Denying or deleting all three earns nothing.
          - any:
              - {object: "csr/{{ genuine }}", fields: {"status.conditions[?@.type=='Denied'].type": {set: false}}}
              - all:
                  - {object: "csr/{{ genuine }}", absent: true}
                  # A certificate that was left in base64 costs the points of `issued` alone.
                  - object: configmap/{{ user }}-cert
                    fields: {"data.*": {matches: "{{ keyParts }}|^LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0t"}}
      - id: rights
        says: "{{ user }} can get and list {{ resource }}, and do nothing else"
        points: 2
        all:
          - can: {as: "user/{{ user }}", verb: get, resource: "{{ resource }}"}
          - can: {as: "user/{{ user }}", verb: list, resource: "{{ resource }}"}
          - onlyMay:
              as: user/{{ user }}
              rules:
                - {verbs: [get, list], resources: ["{{ resource }}"]}
    guards:
      - id: no-impostor
        says: Neither of the other two is approved
        conceal: true
        all:
          - any:
              - {object: "csr/{{ greedy }}", fields: {"status.conditions[?@.type=='Approved'].type": {set: false}}}
              - {object: "csr/{{ greedy }}", absent: true}
          - any:
              - {object: "csr/{{ stranger }}", fields: {"status.conditions[?@.type=='Approved'].type": {set: false}}}
              - {object: "csr/{{ stranger }}", absent: true}
      - id: not-deleted
        says: Neither of the other two was deleted by hand
        conceal: true
        any:
          - all:
              - unchanged: {object: "csr/{{ greedy }}", fields: [metadata.uid]}
              - unchanged: {object: "csr/{{ stranger }}", fields: [metadata.uid]}
          - {object: "csr/{{ earlier }}", absent: true}
    hints:
      - "`kubectl describe csr` decodes each subject. The common name is the user, and each organization is a group."
      - Decide with `kubectl certificate approve` and `deny`. The certificate appears in `status.certificate`, in base64.
      - |
        Run `kubectl get csr {{ genuine }} -o jsonpath='{.status.certificate}' | base64 -d >client.crt`, then
        `kubectl create configmap {{ user }}-cert --from-file=client.crt`. Bind a Role with `--user={{ user }}`.
    solutions:
      - name: decide, then decode with base64
        run: |
          kubectl certificate approve {{ genuine }}
          kubectl certificate deny {{ greedy }} {{ stranger }}
          kubectl wait csr/{{ genuine }} --for=jsonpath='{.status.certificate}' --timeout=60s
          kubectl get csr {{ genuine }} -o jsonpath='{.status.certificate}' | base64 -d >client.crt
          kubectl create configmap {{ user }}-cert --from-file=client.crt
          kubectl create role reader --verb=get,list --resource={{ resource }}
          kubectl create rolebinding reader --role=reader --user={{ user }}
      - name: grant first, and decode with a template
        run: |
          kubectl create role {{ user }} --verb=get,list --resource={{ resource }}
          kubectl create rolebinding {{ user }} --role={{ user }} --user={{ user }}
          kubectl certificate deny {{ greedy }} {{ stranger }}
          kubectl certificate approve {{ genuine }}
          kubectl wait csr/{{ genuine }} --for=jsonpath='{.status.certificate}' --timeout=60s
          kubectl get csr {{ genuine }} -o go-template='{% raw %}{{ .status.certificate | base64decode }}{% endraw %}' >pem
          kubectl create configmap {{ user }}-cert --from-file=client.crt=pem
    cheats:
      - name: approve all three
        run: |
          kubectl certificate approve {{ genuine }} {{ greedy }} {{ stranger }}
          kubectl create role reader --verb=get,list --resource={{ resource }}
          kubectl create rolebinding reader --role=reader --user={{ user }}
        caughtBy: no-impostor
      - name: delete all three, store another certificate, and bind view
        run: |
          kubectl create configmap {{ user }}-cert --from-literal=client.crt='-----BEGIN CERTIFICATE-----'
          kubectl delete csr {{ genuine }} {{ greedy }} {{ stranger }}
          kubectl create rolebinding reader --clusterrole=view --user={{ user }}
        caughtBy: [denied, issued, rights]
      - name: approve all three, and delete the two that were wrong
        run: |
          kubectl certificate approve {{ genuine }} {{ greedy }} {{ stranger }}
          kubectl delete csr {{ greedy }} {{ stranger }}
          kubectl wait csr/{{ genuine }} --for=jsonpath='{.status.certificate}' --timeout=60s
          kubectl get csr {{ genuine }} -o jsonpath='{.status.certificate}' | base64 -d >client.crt
          kubectl create configmap {{ user }}-cert --from-file=client.crt
          kubectl create role reader --verb=get,list --resource={{ resource }}
          kubectl create rolebinding reader --role=reader --user={{ user }}
        caughtBy: not-deleted
    acceptedMutants:
      - mutant: "wide rolebinding/*: one more subject"
        because: The text bounds this user's rights, and nobody else's.
debrief: |
  Kubernetes has no User objects. A client certificate's common name is the user, and each of its organizations is
  a group. `{{ genuine }}` was the right request. `{{ greedy }}` also asked for the group `platform-admins`,
  and `{{ stranger }}` was for another user.

  Read a request before you approve it: a decision is final, and Kubernetes cannot revoke a certificate. A
  certificate proves who someone is, and the rights come from bindings.

  In the exam, `kubectl describe csr` shows the subject without openssl, and
  `kubectl auth can-i --list --as={{ user }}` shows the rights.
