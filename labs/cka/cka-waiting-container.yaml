format: 1
title: Scheduled, and still waiting
domain: troubleshooting
topics: [configuration]
minutes: 6
docs: https://kubernetes.io/docs/tasks/inject-data-application/distribute-credentials-secure/
vars:
  app: {pick: [billing, payroll, bookings, refunds]}
  setting: {pick: [REGION, MARKET, SITE]}
  place: {pick: [lisbon, osaka, nairobi, quito]}
  key: {pick: [password, passphrase, db-pass]}
  password: {pick: [amber-otter-41, quiet-heron-73, brisk-maple-58]}
  encoded: "{% if password == 'amber-otter-41' %}YW1iZXItb3R0ZXItNDE={% elif password == 'quiet-heron-73' %}cXVpZXQtaGVyb24tNzM={% else %}YnJpc2stbWFwbGUtNTg={% endif %}"
  referenceFault: {pick: [name, key]}
  secretFault: {pick: [absent, key]}
setup: [cka-waiting-container.yaml]
outcome:
  - pods: deployment/{{ app }}
    waiting: CreateContainerConfigError
steps:
  - id: task
    text: |
      The container of the Deployment `{{ app }}` does not start. Make it Ready, with both of these
      in its environment:

      - `{{ setting }}`, taken by reference from the ConfigMap `{{ app }}-settings`.
      - `DB_PASSWORD`, with the value `{{ password }}`, taken from the Secret and key that the
        Deployment names already.

      Do not change the data of that ConfigMap, the image, the command, or where `DB_PASSWORD`
      comes from.
    checks:
      - id: reference
        says: The Deployment takes {{ setting }} from the ConfigMap
        points: 2
        object: deployment/{{ app }}
        any:
          - fields:
              "spec.template.spec.containers[0].env[?@.name=='{{ setting }}'].valueFrom.configMapKeyRef.name": "{{ app }}-settings"
              "spec.template.spec.containers[0].env[?@.name=='{{ setting }}'].valueFrom.configMapKeyRef.key": "{{ setting }}"
          - fields:
              "spec.template.spec.containers[0].env[?@.name=='{{ setting }}']": {set: false}
              "spec.template.spec.containers[0].envFrom[?@.configMapRef.name=='{{ app }}-settings']": {set: true}
      - id: secret
        says: The Secret holds the password under the key that the Deployment names
        points: 2
        object: secret/{{ app }}-db
        fields: {"data['{{ key }}']": {text: "{{ encoded }}"}}
      - id: works
        says: The container is Ready, and has both variables
        points: 2
        pods: deployment/{{ app }}
        ready: true
        all:
          - exec: {command: [sh, -c, 'echo "${{ setting }}"'], output: {text: "{{ place }}"}}
          - says: DB_PASSWORD is set
            exec: {command: [sh, -c, 'test -n "$DB_PASSWORD"']}
          - once: [secret]
            exec: {command: [sh, -c, 'echo "$DB_PASSWORD"'], output: {text: "{{ password }}"}}
    guards:
      - id: same-settings
        says: The ConfigMap keeps its data
        unchanged: {object: "configmap/{{ app }}-settings", fields: [data]}
      - id: same-program
        says: It is the same program, and DB_PASSWORD comes from the same place
        unchanged:
          object: deployment/{{ app }}
          fields:
            - image
            - command
            - args
            - "env[?@.name=='DB_PASSWORD'].valueFrom.secretKeyRef.name"
            - "env[?@.name=='DB_PASSWORD'].valueFrom.secretKeyRef.key"
    hints:
      - The events in `kubectl describe pod` name one missing thing at a time. `Environment` lists every reference.
      - Compare those references with `kubectl describe configmaps,secrets`, names and keys both.
      - |
        Put `{{ key }}={{ password }}` in the Secret `{{ app }}-db`. Then run
        `kubectl set env deployment/{{ app }} --from=configmap/{{ app }}-settings --keys={{ setting }}`.
    solutions:
      - name: supply the password, and correct the reference
        run: |
          {% if secretFault == 'absent' -%}
          kubectl create secret generic {{ app }}-db --from-literal={{ key }}={{ password }}
          {%- else -%}
          kubectl patch secret {{ app }}-db -p '{"stringData": {"{{ key }}": "{{ password }}"}}'
          {%- endif %}
          kubectl set env deployment/{{ app }} --from=configmap/{{ app }}-settings --keys={{ setting }}
      - name: make the Secret anew, and import the whole ConfigMap
        run: |
          kubectl delete secret {{ app }}-db --ignore-not-found
          kubectl create secret generic {{ app }}-db --from-literal=username={{ app }} --from-literal={{ key }}={{ password }}
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "remove", "path": "/spec/template/spec/containers/0/env/0"},
            {"op": "add", "path": "/spec/template/spec/containers/0/envFrom",
             "value": [{"configMapRef": {"name": "{{ app }}-settings"}}]}]'
    cheats:
      - name: write both values into the Deployment
        run: kubectl set env deployment/{{ app }} {{ setting }}={{ place }} DB_PASSWORD={{ password }}
        caughtBy: [reference, same-program]
      - name: add a key to the ConfigMap
        run: |
          kubectl patch configmap {{ app }}-settings -p '{"data": {"{{ setting }}_NAME": "{{ place }}"}}'
        caughtBy: same-settings
      - name: mistype the password
        run: |
          kubectl delete secret {{ app }}-db --ignore-not-found
          kubectl create secret generic {{ app }}-db --from-literal={{ key }}={{ password }}0
          kubectl set env deployment/{{ app }} --from=configmap/{{ app }}-settings --keys={{ setting }}
          kubectl rollout status deployment/{{ app }} --timeout=120s
        caughtBy: secret
        costs: 2
      - name: make the broken reference optional
        run: |
          kubectl delete secret {{ app }}-db --ignore-not-found
          kubectl create secret generic {{ app }}-db --from-literal={{ key }}={{ password }}
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "add",
            "path": "/spec/template/spec/containers/0/env/0/valueFrom/configMapKeyRef/optional", "value": true}]'
        caughtBy: [reference, works]
debrief: |
  Two references led nowhere. `{{ setting }}` named
  {% if referenceFault == 'name' %}a ConfigMap that does not exist{% else %}a key that the ConfigMap does not have{% endif %}, and the Secret `{{ app }}-db`
  {% if secretFault == 'absent' %}had never been made{% else %}had no key `{{ key }}`{% endif %}.

  The API server does not check such references. The kubelet does, when it builds the environment, and reports
  the first that fails as `CreateContainerConfigError`. It keeps trying, so supplying what is missing needs no
  restart. A missing ConfigMap or Secret in a volume shows as `ContainerCreating` and `FailedMount` instead.

  In the exam, check every line under `Environment` in `kubectl describe pod` in one pass. `--from-literal` and
  `stringData` take plain text, and avoid the newline that `echo | base64` adds.
