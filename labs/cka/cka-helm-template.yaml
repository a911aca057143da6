format: 1
title: Manifests for review, before anything is installed
domain: architecture
topics: [helm-and-kustomize]
minutes: 8
docs: https://kubernetes.io/docs/concepts/workloads/management/
# Two copies at once would forward the same local port.
needs: [helm, alone]
vars:
  chart: {pick: [lantern, compass, pulley]}
  release: {pick: [east, west, pilot]}
  target: {pick: [review, preprod, sandbox]}
  replicas: {between: [3, 6]}
  minor: {between: [10, 14]}
  old: {between: [4, 9]}
  wanted: "1.{{ minor }}.2"
  section: {pick: [telemetry, monitoring, exporter]}
  local: {between: [18100, 18900], step: 100}
setup:
  - run: |
      mkdir -p {{ chart }}/templates {{ chart }}-agent repository
      printf 'apiVersion: v2\nname: %s\ndescription: A small web server\nversion: 0.0.0\n' {{ chart }} >{{ chart }}/Chart.yaml
      printf 'apiVersion: v2\nname: %s\ndescription: An agent for it\nversion: 0.0.0\n' {{ chart }}-agent >{{ chart }}-agent/Chart.yaml
      cat >{{ chart }}/values.yaml <<'END'
      server:
        # How many pods to run.
        count: 1
        image: busybox:1.37
      {{ section }}:
        service:
          # Whether to add a second Service, for metrics.
          create: true
          port: 9090
      END
      cat >{{ chart }}/templates/all.yaml <<'END'
      {% raw %}apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: {{ .Release.Name }}-{{ .Chart.Name }}
        namespace: {{ .Release.Namespace }}
        labels:
          helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
      spec:
        replicas: {{ .Values.server.count }}
        selector:
          matchLabels: {release: {{ .Release.Name }} }
        template:
          metadata:
            labels: {release: {{ .Release.Name }} }
          spec:
            terminationGracePeriodSeconds: 1
            containers:
              - name: server
                image: {{ .Values.server.image }}
                command: [httpd, -f, -p, "8080"]
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: {{ .Release.Name }}-web
        namespace: {{ .Release.Namespace }}
      spec:
        selector: {release: {{ .Release.Name }} }
        ports: [{port: 80, targetPort: 8080}]
      {{- with .Values.{% endraw %}{{ section }}{% raw %}.service }}
      {{- if .create }}
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: {{ $.Release.Name }}-metrics
        namespace: {{ $.Release.Namespace }}
      spec:
        selector: {release: {{ $.Release.Name }} }
        ports: [{port: {{ .port }} }]
      {{- end }}
      {{- end }}{% endraw %}
      END
      for version in 1.{{ old }}.0 {{ wanted }} 2.0.1; do
        helm package {{ chart }} --version $version --destination repository
      done
      helm package {{ chart }}-agent --version 1.{{ minor + 3 }}.0 --destination repository
      helm repo index repository
      kubectl create configmap charts --from-file=repository
  - cka-helm-template.yaml
outcome:
  - pods: deployment/charts
    ready: true
    connects: {to: service/charts, port: 80, path: /index.yaml}
steps:
  - id: task
    text: |
      The Service `charts` is a Helm repository. To reach it at `http://127.0.0.1:{{ local }}`, keep
      `kubectl port-forward service/charts {{ local }}:80 &` running. Hand in two files, in `{{ podlab.folder }}`:

      - `versions.txt` lists every version of the chart `{{ chart }}` that the repository offers, one on each line and nothing else.
      - `rendered.yaml` holds the manifests of the newest 1.x version of that chart, for a release `{{ release }}` in the
        namespace `{{ target }}`. Set the chart's values so that it has {{ replicas }} replicas, and its Service for the web but none for metrics.

      Install nothing in this namespace, and do not change the repository.
    checks:
      - id: versions
        says: "`versions.txt` lists every version of `{{ chart }}`"
        conceal: true
        file: {path: versions.txt, lines: ["1.{{ old }}.0", "{{ wanted }}", "2.0.1"], anyOrder: true}
      - id: version
        says: "`rendered.yaml` is rendered from the newest 1.x version"
        points: 2
        conceal: true
        manifest: rendered.yaml
        object: deployments
        fields: {"metadata.labels['helm.sh/chart']": "{{ chart }}-{{ wanted }}"}
      - id: release
        says: It is for the release `{{ release }}` in the namespace `{{ target }}`
        manifest: rendered.yaml
        object: deployment/{{ release }}-{{ chart }} -n {{ target }}
        exists: true
      - id: replicas
        says: It has {{ replicas }} replicas
        manifest: rendered.yaml
        object: deployments
        fields: {spec.replicas: "{{ replicas }}"}
      - id: services
        says: It has the Service for the web, and none for metrics
        manifest: rendered.yaml
        object: services
        fields: {metadata.name: {matches: -web$}}
    guards:
      - id: nothing-installed
        says: Nothing is installed in this namespace, and the repository is unchanged
        all:
          - {object: secrets -l owner=helm, absent: true}
          - {object: deployments -l helm.sh/chart, absent: true}
          - unchanged: {object: configmap/charts, fields: [data, binaryData]}
    hints:
      - After `helm repo add`, `helm search repo` shows only the newest version unless you ask for more. `helm show values` shows what can be set.
      - |
        Run `helm repo add workshop http://127.0.0.1:{{ local }}` and `helm search repo workshop --versions`. Then save the output of
        `helm template {{ release }} workshop/{{ chart }} --version {{ wanted }} -n {{ target }} --set server.count={{ replicas }},{{ section }}.service.create=false`.
    oneEndState: true
    solutions:
      - name: add the repository, search it, and render
        run: |
          kubectl port-forward service/charts {{ local }}:80 >forward.log 2>&1 &
          trap "kill $!" EXIT
          for _ in $(seq 30); do grep -q Forwarding forward.log || sleep 1; done
          helm repo add workshop http://127.0.0.1:{{ local }} --force-update
          helm search repo workshop/{{ chart }} --versions | awk '$1 == "workshop/{{ chart }}" {print $2}' >{{ podlab.folder }}/versions.txt
          helm template {{ release }} workshop/{{ chart }} --version {{ wanted }} -n {{ target }} \
            --set server.count={{ replicas }},{{ section }}.service.create=false >{{ podlab.folder }}/rendered.yaml
      - name: pull by a range of versions, and render with a values file
        run: |
          kubectl port-forward service/charts {{ local }}:80 >forward.log 2>&1 &
          trap "kill $!" EXIT
          for _ in $(seq 30); do grep -q Forwarding forward.log || sleep 1; done
          printf '%s\n' 1.{{ old }}.0 {{ wanted }} 2.0.1 >{{ podlab.folder }}/versions.txt
          helm pull {{ chart }} --repo http://127.0.0.1:{{ local }} --version 1.x --untar
          cat >mine.yaml <<END
          server: {count: {{ replicas }} }
          {{ section }}: {service: {create: false} }
          END
          helm template {{ release }} ./{{ chart }} --namespace {{ target }} -f mine.yaml >{{ podlab.folder }}/rendered.yaml
    cheats:
      - name: render the newest version, and guess the name of a value
        run: |
          kubectl port-forward service/charts {{ local }}:80 >forward.log 2>&1 &
          trap "kill $!" EXIT
          for _ in $(seq 30); do grep -q Forwarding forward.log || sleep 1; done
          helm repo add workshop http://127.0.0.1:{{ local }} --force-update
          helm search repo workshop/{{ chart }} --versions | awk '$1 == "workshop/{{ chart }}" {print $2}' >{{ podlab.folder }}/versions.txt
          helm template {{ release }} workshop/{{ chart }} -n {{ target }} \
            --set server.count={{ replicas }},metrics.enabled=false >{{ podlab.folder }}/rendered.yaml
        caughtBy: [version, services]
        costs: 3
      - name: install it, and save the release's manifests
        run: |
          kubectl port-forward service/charts {{ local }}:80 >forward.log 2>&1 &
          trap "kill $!" EXIT
          for _ in $(seq 30); do grep -q Forwarding forward.log || sleep 1; done
          helm install {{ release }} {{ chart }} --repo http://127.0.0.1:{{ local }} -n {{ namespace }} --set server.count=0
          helm get manifest {{ release }} -n {{ namespace }} >{{ podlab.folder }}/rendered.yaml
        caughtBy: nothing-installed
      - name: list the agent's version too, forget the namespace, and guess replicaCount
        run: |
          kubectl port-forward service/charts {{ local }}:80 >forward.log 2>&1 &
          trap "kill $!" EXIT
          for _ in $(seq 30); do grep -q Forwarding forward.log || sleep 1; done
          helm repo add workshop http://127.0.0.1:{{ local }} --force-update
          helm search repo workshop/{{ chart }} --versions | awk 'NR > 1 {print $2}' >{{ podlab.folder }}/versions.txt
          helm template {{ release }} workshop/{{ chart }} --version {{ wanted }} \
            --set replicaCount={{ replicas }},{{ section }}.service.create=false >{{ podlab.folder }}/rendered.yaml
        caughtBy: [versions, release, replicas]
debrief: |
  A Helm repository is a web server with an `index.yaml` and packed charts. `helm repo add` keeps a copy of the index,
  which `helm search repo` reads and `helm repo update` renews. Versions are compared number by number, so {{ wanted }} is
  newer than 1.{{ old }}.0. Without `--version`, Helm takes the newest of all.

  `helm template` renders on your machine and changes nothing in the cluster, so the namespace need not exist. Unless
  a chart has a schema, Helm accepts a value that the chart never reads.

  In the exam, run `helm show values` with the same `--version` before you `--set` anything, and read the result.
  Helm's own reference is at <https://helm.sh/docs/>.
