format: 1
title: Teach the API a new kind
domain: architecture
topics: [operators]
minutes: 8
docs: https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/
needs: [cluster-wide]
vars:
  kind: {pick: [Archive, Digest, Ledger, Rehearsal]}
  plural: "podlab-{{ kind | lower }}s"
  group: {pick: [records.example.com, upkeep.example.org, office.example.net]}
  version: {pick: [v1, v1beta1, v2]}
  most: {between: [20, 60], step: 10}
  name: {pick: [nightly, weekly, month-end]}
  source: {pick: [orders, invoices, tickets]}
  copies: {between: [3, 14]}
  crd: "{{ plural }}.{{ group }}"
  # The schema of `spec`. A sole version counts whatever its name, since the first check judges the name.
  spec: "spec.versions[?@.name=='{{ version }}' || !$.spec.versions[1]].schema.openAPIV3Schema.properties.spec"
learner:
  creates: ["customresourcedefinition/{{ crd }}"]
outcome:
  - {object: "customresourcedefinition/{{ crd }}", absent: true}
steps:
  - id: task
    text: |
      Define the namespaced kind `{{ kind }}`, with the plural `{{ plural }}`, in the API group
      `{{ group }}`. Serve it at the version `{{ version }}`.

      Its schema gives `spec` two fields, and requires both:

      - `source`, a string;
      - `copies`, an integer with a `minimum` of 1 and a `maximum` of {{ most }}.

      Then create one in this namespace, named `{{ name }}`, with the source `{{ source }}` and {{ copies }} copies.
    checks:
      - id: served
        says: The API serves the namespaced kind {{ kind }} at {{ group }}/{{ version }}
        points: 2
        object: customresourcedefinition/{{ crd }}
        fields:
          spec.scope: Namespaced
          spec.names.kind: "{{ kind }}"
          "spec.versions[?@.name=='{{ version }}'].served": true
          "status.conditions[?@.type=='Established'].status": "True"
      - id: schema
        says: The schema requires a string source, and copies from 1 to {{ most }}
        points: 2
        object: customresourcedefinition/{{ crd }}
        fields:
          "{{ spec }}.properties.source.type": string
          "{{ spec }}.properties.copies.type": integer
          "{{ spec }}.properties.copies.minimum": 1
          "{{ spec }}.properties.copies.maximum": "{{ most }}"
          "{{ spec }}.required[?@=='source']": {set: true}
          "{{ spec }}.required[?@=='copies']": {set: true}
      - id: object
        says: The {{ kind }} {{ name }} has the source {{ source }} and {{ copies }} copies
        points: 2
        object: "{{ crd }}/{{ name }}"
        fields:
          spec.source: "{{ source }}"
          spec.copies: "{{ copies }}"
    hints:
      - No generator makes a CustomResourceDefinition. Start from the first example on the documentation page.
      - The definition's name must be `{{ crd }}`. `required` is a list that stands beside `properties`.
      - |
        `kubectl apply -f` the definition, then an object with `apiVersion: {{ group }}/{{ version }}` and
        `kind: {{ kind }}`. `kubectl explain {{ plural }}.spec` shows the schema in force.
    solutions:
      - name: the smallest definition
        run: |
          kubectl apply -f - <<EOF
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: {{ crd }} }
          spec:
            group: {{ group }}
            scope: Namespaced
            names: {kind: {{ kind }}, plural: {{ plural }} }
            versions:
              - name: {{ version }}
                served: true
                storage: true
                schema:
                  openAPIV3Schema:
                    type: object
                    properties:
                      spec:
                        type: object
                        required: [source, copies]
                        properties:
                          source: {type: string}
                          copies: {type: integer, minimum: 1, maximum: {{ most }} }
          EOF
          # A wait for a condition fails while a new definition has none, so wait for its names first.
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl apply -f - <<EOF
          apiVersion: {{ group }}/{{ version }}
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {source: {{ source }}, copies: {{ copies }} }
          EOF
      - name: with a column for kubectl get, and spec itself required
        run: |
          kubectl create -f - <<EOF
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: {{ crd }} }
          spec:
            group: {{ group }}
            scope: Namespaced
            names: {kind: {{ kind }}, plural: {{ plural }}, singular: {{ kind | lower }} }
            versions:
              - name: {{ version }}
                served: true
                storage: true
                additionalPrinterColumns:
                  - {name: Copies, type: integer, jsonPath: .spec.copies}
                schema:
                  openAPIV3Schema:
                    type: object
                    required: [spec]
                    properties:
                      spec:
                        type: object
                        required: [copies, source]
                        properties:
                          copies: {type: integer, format: int32, minimum: 1, maximum: {{ most }} }
                          source: {type: string, description: What to copy.}
          EOF
          # A wait for a condition fails while a new definition has none, so wait for its names first.
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl create -f - <<EOF
          apiVersion: {{ group }}/{{ version }}
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {source: {{ source }}, copies: {{ copies }} }
          EOF
    cheats:
      - name: a schema that accepts anything
        run: |
          kubectl create -f - <<EOF
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: {{ crd }} }
          spec:
            group: {{ group }}
            scope: Namespaced
            names: {kind: {{ kind }}, plural: {{ plural }} }
            versions:
              - name: {{ version }}
                served: true
                storage: true
                schema:
                  openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
          EOF
        caughtBy: schema
      - name: keep the values in a ConfigMap
        run: kubectl create configmap {{ name }} --from-literal=source={{ source }} --from-literal=copies={{ copies }}
        caughtBy: object
      - name: the wrong scope and version, and all else right
        run: |
          kubectl create -f - <<EOF
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: {{ crd }} }
          spec:
            group: {{ group }}
            scope: Cluster
            names: {kind: {{ kind }}, plural: {{ plural }} }
            versions:
              - name: v1alpha1
                served: true
                storage: true
                schema:
                  openAPIV3Schema:
                    type: object
                    properties:
                      spec:
                        type: object
                        required: [source, copies]
                        properties:
                          source: {type: string}
                          copies: {type: integer, minimum: 1, maximum: {{ most }} }
          EOF
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl create -f - <<EOF
          apiVersion: {{ group }}/v1alpha1
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {source: {{ source }}, copies: {{ copies }} }
          EOF
        caughtBy: served
        costs: 2
debrief: |
  A CustomResourceDefinition adds a kind to the API server, and its name must be `PLURAL.GROUP`. The server checks
  each object against the schema, and does not store fields that the schema leaves out. Nothing acts on the objects
  until a controller, often called an operator, watches them.

  In the exam, copy the documentation's example and change the names. `kubectl api-resources --api-group={{ group }}`
  shows that the kind is served, and `kubectl explain` works on it as on a built-in kind.
