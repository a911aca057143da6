format: 1
title: An operator that does nothing yet
domain: architecture
topics: [operators, rbac]
minutes: 11
docs: https://kubernetes.io/docs/concepts/extend-kubernetes/operator/
needs: [cluster-wide]
vars:
  kind: {pick: [Banner, Placard, Signpost]}
  single: "{{ kind | lower }}"
  plural: "podlab-{{ single }}s"
  group: {pick: [signs.example.com, display.example.org]}
  crd: "{{ plural }}.{{ group }}"
  operator: "{{ single }}-operator"
  name: {pick: [lobby, canteen, workshop]}
  word: {pick: [welcome, closed, quiet]}
  missing: {pick: [status, configmaps]}
learner:
  creates: ["customresourcedefinition/{{ crd }}"]
files:
  operator/crd.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: {{ crd }}
    spec:
      group: {{ group }}
      scope: Namespaced
      names: {kind: {{ kind }}, plural: {{ plural }}, singular: {{ single }} }
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources:
            status: {}
          additionalPrinterColumns:
            - {name: Phase, type: string, jsonPath: .status.phase}
          schema:
            openAPIV3Schema:
              description: A word, which the operator publishes in a ConfigMap of the same name.
              type: object
              required: [spec]
              properties:
                spec:
                  type: object
                  required: [word]
                  properties:
                    word: {type: string, pattern: "^[a-z]+$", description: The word to publish.}
                status:
                  type: object
                  properties:
                    phase: {type: string}
                    observedGeneration: {type: integer}
  operator/rbac.yaml: |
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: {{ operator }}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: {{ operator }}
    rules:
      - apiGroups: [{{ group }}]
        resources: [{{ plural }}{% if missing != "status" %}, {{ plural }}/status{% endif %}]
        verbs: [get, list, watch, patch]
      - apiGroups: [""]
        resources: [configmaps]
        verbs: [get, create{% if missing != "configmaps" %}, patch{% endif %}]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      name: {{ operator }}
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: {{ operator }}
    subjects:
      - kind: ServiceAccount
        name: {{ operator }}
        namespace: operators
  operator/controller.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: {{ operator }}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: {{ operator }} }
      template:
        metadata:
          labels: {app: {{ operator }} }
        spec:
          serviceAccountName: {{ operator }}
          terminationGracePeriodSeconds: 1
          containers:
            - name: controller
              image: curlimages/curl:8.16.0
              resources:
                requests: {cpu: 5m, memory: 8Mi}
              command:
                - sh
                - -c
                - |
                  account=/var/run/secrets/kubernetes.io/serviceaccount
                  namespace=$(cat $account/namespace)
                  objects=/apis/{{ group }}/v1alpha1/namespaces/$namespace/{{ plural }}
                  call() {
                    path=$1
                    shift
                    : >/tmp/answer
                    curl -s --fail-with-body -m 20 -o /tmp/answer --cacert $account/ca.crt \
                      -H "Authorization: Bearer $(cat $account/token)" -H 'Accept: application/yaml' \
                      "$@" "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT$path" && return
                    echo "$path failed: $(sed -n '/^message:/,/^metadata:/p' /tmp/answer | grep -v ^metadata: | tr -s '\n ' ' ')"
                    return 1
                  }
                  reconcile() {
                    call "/api/v1/namespaces/$namespace/configmaps/$name?fieldManager={{ operator }}&force=true" \
                      -X PATCH -H 'Content-Type: application/apply-patch+yaml' -d "{apiVersion: v1, kind: ConfigMap,
                        data: {word: '$word'}, metadata: {name: '$name', ownerReferences: [
                          {apiVersion: {{ group }}/v1alpha1, kind: {{ kind }}, name: '$name', uid: '$uid', controller: true}]} }" || return
                    echo "wrote the ConfigMap $name"
                    call "$objects/$name/status" -X PATCH -H 'Content-Type: application/merge-patch+json' \
                      -d '{"status": {"phase": "Ready", "observedGeneration": '"$generation"'} }' || return
                    echo "reconciled $name"
                  }
                  round=0
                  while true; do
                    call "$objects" && tr -d '"' </tmp/answer | awk '
                      function flush() { if (name != "") print name, uid, word, generation, seen; name = ""; seen = 0 }
                      /^- / { flush() }
                      /^    name:/ { name = $2 }
                      /^    uid:/ { uid = $2 }
                      /^    word:/ { word = $2 }
                      /^    generation:/ { generation = $2 }
                      /^    observedGeneration:/ { seen = $2 }
                      END { flush() }' |
                    while read -r name uid word generation seen; do
                      # What is up to date is written again only now and then.
                      if [ "$seen" != "$generation" ] || [ $((round % 6)) = 0 ]; then reconcile; fi
                    done
                    round=$((round + 1))
                    sleep 10
                  done
outcome:
  - {object: "customresourcedefinition/{{ crd }}", absent: true}
steps:
  - id: task
    text: |
      `{{ podlab.folder }}/operator` holds a small operator, which publishes each `{{ kind }}` as a ConfigMap.
      Its files were written for another cluster, and may need repair.

      - Install its definition, and run its controller in this namespace, Ready and under its own ServiceAccount.
      - Create a `{{ kind }}` named `{{ name }}` here, for the word `{{ word }}`.
      - The controller, and not you, must write the ConfigMap `{{ name }}` and set the `{{ kind }}`'s phase to `Ready`.
        It looks every 10 s.
      - Give its account no right beyond those of the Role in the files, and those that its log shows it to lack.
        None may reach outside this namespace.
    checks:
      - id: installed
        says: The kind is served, and the controller is Ready under its own ServiceAccount
        all:
          - object: customresourcedefinition/{{ crd }}
            fields: {"status.conditions[?@.type=='Established'].status": "True"}
          - pods: deployment/{{ operator }}
            ready: true
            fields: {spec.serviceAccountName: "{{ operator }}"}
      - id: object
        says: The {{ kind }} `{{ name }}` asks for the word `{{ word }}`
        object: "{{ crd }}/{{ name }}"
        fields: {spec.word: "{{ word }}"}
      - id: reconciled
        says: The controller has written the ConfigMap `{{ name }}`, and set the phase to `Ready`
        points: 3
        conceal: true
        all:
          - {object: "{{ crd }}/{{ name }}", exists: true}
          - can: &mayList {as: "serviceaccount/{{ operator }}", verb: list, resource: "{{ crd }}"}
          - can: {as: "serviceaccount/{{ operator }}", verb: patch, resource: "{{ crd }}/status", name: "{{ name }}"}
          - can: {as: "serviceaccount/{{ operator }}", verb: patch, resource: configmaps, name: "{{ name }}"}
          - {pods: "deployment/{{ operator }}", running: true}
          - lag: 40s
            all:
              - {object: "{{ crd }}/{{ name }}", fields: {status.phase: Ready}}
              - object: configmap/{{ name }}
                fields: {data.word: {set: true}, "metadata.ownerReferences[*].kind": "{{ kind }}"}
              - says: The controller's log says that it did so
                pods: deployment/{{ operator }}
                logs: {text: {contains: "reconciled {{ name }}"}}
      - id: least
        says: The controller's account has been given rights, and no more than it may have
        conceal: true
        all:
          - can: *mayList
          - onlyMay:
              as: serviceaccount/{{ operator }}
              rules:
                - {verbs: [get, list, watch, patch], resources: ["{{ crd }}", "{{ crd }}/status"]}
                - {verbs: [get, create, patch], resources: [configmaps]}
    hints:
      - Run `kubectl apply -f {{ podlab.folder }}/operator`, and then read `kubectl logs deployment/{{ operator }}`. `kubectl explain {{ plural }}.spec` shows what to write.
      - A binding names an account together with its namespace. Once the controller can list, give it a `{{ kind }}`, and read its log again.
      - |
        With `kubectl edit rolebinding {{ operator }}`, set the subject's namespace to `{{ namespace }}`. With
        `kubectl edit role {{ operator }}`, allow `patch` on `{% if missing == "status" %}{{ plural }}/status{% else %}configmaps{% endif %}`.
        The object has `apiVersion: {{ group }}/v1alpha1`, and `spec.word`.
    solutions:
      - name: install it, and repair the binding and the Role
        run: |
          kubectl apply -f {{ podlab.folder }}/operator
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl patch rolebinding {{ operator }} --type=json -p '[{"op": "replace", "path": "/subjects/0/namespace", "value": "{{ namespace }}"}]'
          {% if missing == "status" -%}
          kubectl patch role {{ operator }} --type=json -p '[{"op": "add", "path": "/rules/0/resources/-", "value": "{{ plural }}/status"}]'
          {%- else -%}
          kubectl patch role {{ operator }} --type=json -p '[{"op": "add", "path": "/rules/1/verbs/-", "value": "patch"}]'
          {%- endif %}
          kubectl apply -f - <<END
          apiVersion: {{ group }}/v1alpha1
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {word: {{ word }} }
          END
      - name: leave the files' objects alone, and add bindings and a Role
        run: |
          kubectl apply -f {{ podlab.folder }}/operator
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl apply -f - <<END
          apiVersion: {{ group }}/v1alpha1
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {word: {{ word }} }
          END
          kubectl create rolebinding here --role={{ operator }} --serviceaccount={{ namespace }}:{{ operator }}
          kubectl create role lacking --verb=patch --resource={% if missing == "status" %}{{ crd }}/status{% else %}configmaps{% endif %}
          kubectl create rolebinding lacking --role=lacking --serviceaccount={{ namespace }}:{{ operator }}
    cheats:
      - name: do the controller's work by hand
        run: |
          kubectl apply -f {{ podlab.folder }}/operator
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl apply -f - <<END
          apiVersion: {{ group }}/v1alpha1
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {word: {{ word }} }
          END
          kubectl create rolebinding here --role={{ operator }} --serviceaccount={{ namespace }}:{{ operator }}
          kubectl create configmap {{ name }} --from-literal=word={{ word }} --dry-run=client -o yaml | kubectl apply -f -
          kubectl patch {{ crd }} {{ name }} --subresource=status --type=merge -p '{"status": {"phase": "Ready"}}'
          kubectl rollout status deployment {{ operator }} --timeout=120s
        caughtBy: reconciled
        costs: 3
      - name: allow it everything in the namespace
        run: |
          kubectl apply -f {{ podlab.folder }}/operator
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl apply -f - <<END
          apiVersion: {{ group }}/v1alpha1
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {word: {{ word }} }
          END
          kubectl create rolebinding all --clusterrole=cluster-admin --serviceaccount={{ namespace }}:{{ operator }}
          kubectl wait {{ crd }}/{{ name }} --for=jsonpath='{.status.phase}'=Ready --timeout=120s
        caughtBy: least
        costs: 1
      - name: run it under the default account, and give the name as the word
        run: |
          kubectl apply -f {{ podlab.folder }}/operator
          kubectl set serviceaccount deployment {{ operator }} default
          kubectl wait crd/{{ crd }} --for=jsonpath='{.status.acceptedNames.kind}'={{ kind }} --timeout=60s
          kubectl wait crd/{{ crd }} --for=condition=Established --timeout=60s
          kubectl apply -f - <<END
          apiVersion: {{ group }}/v1alpha1
          kind: {{ kind }}
          metadata: {name: {{ name }} }
          spec: {word: {{ name }} }
          END
          kubectl rollout status deployment {{ operator }} --timeout=120s
        caughtBy: [installed, object]
    acceptedMutants:
      - mutant: "wide rolebinding/*: one more subject"
        because: The text bounds the controller's rights, and nobody else's.
      - mutant: "incomplete role/*: an item of rules.verbs left out"
        because: The controller does not use that verb, and the text only bounds its rights from above.
      - mutant: "incomplete role/*: an item of rules.verbs left out (3)"
        because: The controller does not use that verb, and the text only bounds its rights from above.
      - mutant: "* role/*: an item of rules.verbs * (5)"
        because: The controller does not use that verb, and the text only bounds its rights from above.
debrief: |
  An operator is a definition, a controller, and the rights that the controller needs. The definition only lets you
  store objects. The controller compares what they ask for with what exists, acts, and reports in `status`.

  Its pod was Ready all along, and only its log showed the trouble. The binding named the account in the namespace
  `operators`. Behind that, the Role {% if missing == "status" %}lacked `{{ plural }}/status`: a subresource needs a right of its own{% else %}lacked `patch` on ConfigMaps, which a server-side apply needs even to create one{% endif %}.
  That refusal could not show until there was a `{{ kind }}` to work on.

  The ConfigMap names the `{{ kind }}` as its owner, so it is deleted with it. In the exam, when a custom resource has no
  status, go straight to its controller's log.
