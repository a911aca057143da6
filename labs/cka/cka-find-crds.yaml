format: 1
title: An operator with no manual
domain: architecture
topics: [operators]
minutes: 6
docs: https://kubernetes.io/docs/concepts/extend-kubernetes/api-extension/custom-resources/
needs: [cluster-wide]
vars:
  operator: {pick: [latchkey, keysmith, strongroom]}
  group: "{{ operator }}.example.com"
  branch: {pick: [audit, history]}
  extra: {pick: [Receipt, Trail, Finding]}
  section: {pick: [rotation, lifecycle, schedule]}
  lead: {pick: [margin, offset]}
  linger: {pick: [window, span]}
  purge: {pick: [horizon, delay]}
  asked: {pick: [lead, linger, purge]}
  field: "{% if asked == 'lead' %}{{ lead }}{% elif asked == 'linger' %}{{ linger }}{% else %}{{ purge }}{% endif %}"
  meaning: "{% if asked == 'lead' %}how early a new key is made{% elif asked == 'linger' %}how long an old key still works after it is replaced{% else %}when an expired key is removed for good{% endif %}"
  keyrings: podlab-keyrings.{{ group }}
setup:
  - cka-find-crds.yaml
  # The API server publishes each form of a schema some moments after its definition is established.
  - run: |
      for form in "v1" "v1beta1" "v1beta1 -o plaintext-openapiv2"; do
        until kubectl explain podlab-keyrings.spec --api-version={{ group }}/$form; do sleep 1; done
      done
outcome:
  - object: customresourcedefinition/{{ keyrings }}
    fields: {"status.conditions[?@.type=='Established'].status": "True"}
steps:
  - id: task
    text: |
      The operator `{{ operator }}` came without a manual. Its API groups are `{{ group }}` and the subdomains of that
      name. Hand in three files, in `{{ podlab.folder }}`:

      - `crds.txt` has the full name of each of its CustomResourceDefinitions, one on each line and nothing else.
      - `field.txt` has the path, such as `spec.a.b`, of the field of a `Keyring` that sets {{ meaning }}.
      - `storage.txt` has what `kubectl explain` prints for a `Keyring`'s `spec.storage` at the older version `v1beta1`,
        with the descriptions.

      Do not change the operator's definitions.
    checks:
      - id: crds
        says: "`crds.txt` names the operator's definitions, and no others"
        points: 2
        conceal: true
        # `kubectl get -o name` puts the kind before each name.
        any:
          - file:
              path: crds.txt
              anyOrder: true
              lines:
                - "{{ keyrings }}"
                - podlab-grants.{{ group }}
                - podlab-custodians.{{ group }}
                - podlab-{{ extra | lower }}s.{{ branch }}.{{ group }}
          - file:
              path: crds.txt
              anyOrder: true
              lines:
                - customresourcedefinition.apiextensions.k8s.io/{{ keyrings }}
                - customresourcedefinition.apiextensions.k8s.io/podlab-grants.{{ group }}
                - customresourcedefinition.apiextensions.k8s.io/podlab-custodians.{{ group }}
                - customresourcedefinition.apiextensions.k8s.io/podlab-{{ extra | lower }}s.{{ branch }}.{{ group }}
      - id: field
        says: "`field.txt` has the path of the field that sets {{ meaning }}"
        points: 2
        conceal: true
        file: {path: field.txt, text: {matches: '\A((?i:(podlab-)?keyrings?)?\.)?spec\.{{ section }}\.{{ field }}\z'}}
      - id: explained
        says: "`storage.txt` explains `spec.storage` at `v1beta1`"
        points: 2
        conceal: true
        all:
          - file: {path: storage.txt, text: {contains: The vault that holds the keys.}}
          - file: {path: storage.txt, text: {contains: A folder within that vault.}}
    guards:
      - id: same-definitions
        says: The operator's definitions are unchanged
        all:
          - unchanged: {object: "customresourcedefinition/{{ keyrings }}", fields: [spec]}
          - unchanged: {object: "customresourcedefinition/podlab-grants.{{ group }}", fields: [spec]}
          - unchanged: {object: "customresourcedefinition/podlab-custodians.{{ group }}", fields: [spec]}
          - unchanged: {object: "customresourcedefinition/podlab-{{ extra | lower }}s.{{ branch }}.{{ group }}", fields: [spec]}
    hints:
      - A definition is named `PLURAL.GROUP`. Read the end of each name in `kubectl get crds`, and then `kubectl explain podlab-keyrings.spec`.
      - |
        Keep the names that end in `.{{ group }}`, with the dot. Add `.{{ section }}` to `kubectl explain podlab-keyrings.spec`, and save the output of
        `kubectl explain podlab-keyrings.spec.storage --api-version={{ group }}/v1beta1`.
    oneEndState: true
    solutions:
      - name: filter the definitions, and ask explain
        run: |
          kubectl get crds --no-headers -o custom-columns=NAME:.metadata.name | grep -F .{{ group }} >{{ podlab.folder }}/crds.txt
          echo spec.{{ section }}.{{ field }} >{{ podlab.folder }}/field.txt
          kubectl explain podlab-keyrings.spec.storage --api-version={{ group }}/v1beta1 >{{ podlab.folder }}/storage.txt
      - name: keep the names as kubectl prints them
        run: |
          kubectl get crds -o name | grep -F .{{ group }} | sort -r >{{ podlab.folder }}/crds.txt
          echo keyring.spec.{{ section }}.{{ field }} >{{ podlab.folder }}/field.txt
          kubectl explain podlab-keyrings.spec.storage --api-version={{ group }}/v1beta1 -o plaintext-openapiv2 >{{ podlab.folder }}/storage.txt
    cheats:
      - name: every name with the operator's in it, and the preferred version
        run: |
          kubectl get crds -o name | grep {{ operator }} >{{ podlab.folder }}/crds.txt
          echo spec.{{ section }}.{{ field }} >{{ podlab.folder }}/field.txt
          kubectl explain podlab-keyrings.spec.storage >{{ podlab.folder }}/storage.txt
        caughtBy: [crds, explained]
        costs: 4
      - name: hand in several paths, and delete a definition that was missed
        run: |
          printf 'spec.{{ section }}.%s\n' {{ lead }} {{ linger }} {{ purge }} >{{ podlab.folder }}/field.txt
          kubectl delete crd podlab-{{ extra | lower }}s.{{ branch }}.{{ group }}
        caughtBy: [field, same-definitions]
    acceptedMutants:
      - mutant: "* file storage.txt: *"
        because: The file must have the explanation, and the text does not forbid more.
debrief: |
  A definition's name is `PLURAL.GROUP`, and an operator often has several groups. `grep {{ operator }}` also finds
  `open{{ group }}` and `{{ operator }}.example.net`, which are not its own. `kubectl api-resources --api-group={{ group }}`
  matches one group exactly, and so misses `{{ branch }}.{{ group }}`.

  `kubectl explain` reads the schema in the definition, so it documents a custom kind as it does a built-in one. It shows
  the preferred version unless `--api-version` names another. `--recursive` shows the whole tree, without descriptions.

  In the exam, `cat` each file before you move on. A header line or an empty file costs the points.
