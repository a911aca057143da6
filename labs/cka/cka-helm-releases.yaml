format: 1
title: Upgrade one release, retire another
domain: architecture
topics: [helm-and-kustomize]
minutes: 6
docs: https://kubernetes.io/docs/concepts/workloads/management/
needs: [helm]
vars:
  release: {pick: [market, library, clinic, harbour]}
  region: {pick: [north, coast, highlands, delta]}
  port: {between: [8100, 8900], step: 100}
  minor: {between: [2, 7]}
  trial: {pick: [amber, cobalt]}
  paid: "{% if trial == 'amber' %}cobalt{% else %}amber{% endif %}"
files:
  portal/Chart.yaml: |
    apiVersion: v2
    name: portal
    description: The address and the settings of one customer's portal
    version: 1.{{ minor }}.0
  portal/values.yaml: |
    plan: standard
    region: unset
    service:
      port: 80
  portal/templates/portal.yaml: |
    {% raw %}apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}-portal
      labels:
        helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
      annotations:
        portal/chart-version: {{ .Chart.Version | quote }}
        portal/values: "plan={{ .Values.plan }} region={{ .Values.region }} port={{ .Values.service.port }}"
    data:
      plan: {{ .Values.plan | quote }}
      region: {{ .Values.region | quote }}
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: {{ .Release.Name }}-portal
      labels:
        helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
    spec:
      selector:
        portal: {{ .Release.Name }}
      ports:
        - port: {{ .Values.service.port }}
          targetPort: 8080{% endraw %}
setup:
  - run: |
      cp -R {{ podlab.folder }}/portal old
      sed 's/^version: .*/version: 1.0.0/' {{ podlab.folder }}/portal/Chart.yaml >old/Chart.yaml
      helm install {{ release }} ./old -n {{ namespace }} --set plan=premium,region={{ region }}
      helm install {{ trial }} ./old -n {{ namespace }} --set plan=trial
      helm install {{ paid }} ./old -n {{ namespace }} --set plan=basic
outcome:
  - {object: "secrets -l owner=helm,status=deployed", count: 3}
steps:
  - id: task
    text: |
      This namespace has three Helm releases of the chart `portal`. A newer version of the chart is in
      `{{ podlab.folder }}/portal`. Work through Helm.

      - Upgrade the release `{{ release }}` to that version, keeping its history.
      - In that release, set the Service's port to {{ port }}, and keep the values that it was installed with.
      - Uninstall the release that is on the plan `trial`.
      - Leave the third release as it is.
    # Helm's own record is compressed, so the chart's annotations tell what Helm rendered from what kubectl changed.
    checks:
      - id: upgraded
        says: The release {{ release }} is upgraded to portal 1.{{ minor }}.0
        points: 2
        all:
          - object: secrets -l owner=helm,name={{ release }},status=deployed
            fields: {metadata.labels.version: {atLeast: 2}}
          - object: configmap/{{ release }}-portal
            fields:
              "metadata.labels['helm.sh/chart']": portal-1.{{ minor }}.0
              "metadata.annotations['portal/chart-version']": {text: "1.{{ minor }}.0"}
      - id: values
        says: The release has the port {{ port }}, and its earlier values
        points: 2
        conceal: true
        all:
          - {object: "secrets -l owner=helm,name={{ release }},status=deployed", exists: true}
          - object: service/{{ release }}-portal
            fields: {"spec.ports[*].port": "{{ port }}"}
          - object: configmap/{{ release }}-portal
            fields:
              data.plan: premium
              data.region: "{{ region }}"
              "metadata.annotations['portal/values']": plan=premium region={{ region }} port={{ port }}
      - id: retired
        says: The release on the plan trial is uninstalled
        points: 2
        conceal: true
        all:
          - {object: "secrets -l owner=helm,name={{ trial }},status=deployed", absent: true}
          - {object: "configmap/{{ trial }}-portal", absent: true}
          - {object: "service/{{ trial }}-portal", absent: true}
    guards:
      - id: third
        says: The third release is as it was
        conceal: true
        all:
          - {object: "secrets -l owner=helm,name={{ paid }},status=deployed", exists: true}
          - unchanged: {object: "configmap/{{ paid }}-portal", fields: [data, "metadata.labels['helm.sh/chart']"]}
          - unchanged: {object: "service/{{ paid }}-portal", fields: [spec.selector, spec.ports]}
    hints:
      - "`helm list` shows the releases, `helm get values` what one was given, and `helm show values` what a chart takes."
      - An upgrade that is given any value forgets the earlier ones, unless you tell it otherwise.
      - |
        Run `helm upgrade {{ release }} {{ podlab.folder }}/portal --reuse-values --set service.port={{ port }}`
        and `helm uninstall {{ trial }}`.
    solutions:
      - name: reuse the values
        run: |
          helm upgrade {{ release }} {{ podlab.folder }}/portal -n {{ namespace }} --reuse-values --set service.port={{ port }}
          helm uninstall {{ trial }} -n {{ namespace }}
      - name: pass the values in a file, and keep the retired release's history
        run: |
          helm get values {{ release }} -n {{ namespace }} -o yaml >mine.yaml
          echo 'service: {port: {{ port }} }' >>mine.yaml
          helm upgrade {{ release }} {{ podlab.folder }}/portal -n {{ namespace }} -f mine.yaml
          helm uninstall {{ trial }} -n {{ namespace }} --keep-history
    cheats:
      - name: upgrade with the port alone, and uninstall both others
        run: |
          helm upgrade {{ release }} {{ podlab.folder }}/portal -n {{ namespace }} --set service.port={{ port }}
          helm uninstall {{ trial }} {{ paid }} -n {{ namespace }}
        caughtBy: [values, third]
      - name: change the objects behind Helm's back
        run: |
          kubectl label configmap {{ release }}-portal helm.sh/chart=portal-1.{{ minor }}.0 --overwrite
          kubectl patch service {{ release }}-portal --type=json \
            -p '[{"op": "replace", "path": "/spec/ports/0/port", "value": {{ port }} }]'
          kubectl delete configmap,service {{ trial }}-portal
        caughtBy: [upgraded, retired]
      - name: upgrade through Helm, and set the port with kubectl
        run: |
          helm upgrade {{ release }} {{ podlab.folder }}/portal -n {{ namespace }} --reuse-values
          kubectl patch service {{ release }}-portal --type=json \
            -p '[{"op": "replace", "path": "/spec/ports/0/port", "value": {{ port }} }]'
          helm uninstall {{ trial }} -n {{ namespace }}
        caughtBy: values
      - name: install it anew, and lose its history
        run: |
          helm uninstall {{ release }} {{ trial }} -n {{ namespace }} --wait
          helm install {{ release }} {{ podlab.folder }}/portal -n {{ namespace }} \
            --set plan=premium,region={{ region }},service.port={{ port }}
        caughtBy: upgraded
        costs: 2
debrief: |
  Helm keeps each revision of a release, with its values, in a Secret in the release's namespace. Objects changed
  with kubectl leave that record as it was.

  `helm upgrade` with `--set` or `-f` starts again from the chart's defaults, so `{{ release }}` would have lost its
  plan and its region. `--reuse-values` keeps them. It also keeps the old chart's defaults, and
  `--reset-then-reuse-values` takes the new chart's instead.

  In the exam, run `helm get values` before and after an upgrade. `helm rollback {{ release }} 1` undoes a bad one.
  Helm's own reference is at <https://helm.sh/docs/>.
