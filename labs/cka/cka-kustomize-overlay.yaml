format: 1
title: One base, another environment
domain: architecture
topics: [helm-and-kustomize]
minutes: 7
docs: https://kubernetes.io/docs/tasks/manage-kubernetes-objects/kustomization/
vars:
  app: {pick: [booking, gallery, rota, pantry, almanac]}
  stage: {pick: [staging, preview, demo, qa]}
  level: {pick: [debug, warn, trace]}
  currency: {pick: [EUR, JPY, CAD, NOK]}
files:
  base/kustomization.yaml: |
    apiVersion: kustomize.config.k8s.io/v1beta1
    kind: Kustomization
    resources:
      - deployment.yaml
      - service.yaml
    configMapGenerator:
      - name: settings
        literals:
          - LOG_LEVEL=info
          - CURRENCY={{ currency }}
  base/deployment.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: {{ app }}
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: {{ app }}
      template:
        metadata:
          labels:
            app: {{ app }}
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: app
              image: busybox:1.36
              command: [httpd, -f, -p, "8080"]
              envFrom:
                - configMapRef:
                    name: settings
              resources:
                requests: {cpu: 5m, memory: 8Mi}
  base/service.yaml: |
    apiVersion: v1
    kind: Service
    metadata:
      name: {{ app }}
    spec:
      selector:
        app: {{ app }}
      ports:
        - port: 80
          targetPort: 8080
outcome:
  - {object: deployments, absent: true}
steps:
  - id: task
    text: |
      `{{ podlab.folder }}/base` is a Kustomize base. Write an overlay in a folder beside it,
      and apply that to this namespace, so that:

      - the Deployment and the Service have the name prefix `{{ stage }}-` and the label `stage={{ stage }}`, and
        keep the base's command and ports;
      - the pod runs `busybox:1.37` and is Ready;
      - the generated ConfigMap, still with a hash in its name, gives the pod `LOG_LEVEL={{ level }}`
        and the base's other setting.

      Only what reaches the cluster is graded. No Deployment without the prefix may be left there.
    checks:
      - id: named
        says: The Deployment and the Service have the prefix, the label and the base's server, and no Deployment lacks the prefix
        points: 2
        all:
          - {object: "deployment/{{ stage }}-{{ app }}", fields: {metadata.labels.stage: "{{ stage }}"}}
          - {object: "service/{{ stage }}-{{ app }}", fields: {metadata.labels.stage: "{{ stage }}"}}
          - {object: deployments, fields: {metadata.name: {matches: "^{{ stage }}-"}}}
          - says: The Service leads to the base's server, as the base has it
            all:
              - object: service/{{ stage }}-{{ app }}
                fields: {"spec.ports[*].port": 80, "spec.ports[*].targetPort": 8080, "spec.ports[*].protocol": TCP}
              - {pods: "service/{{ stage }}-{{ app }}", exists: true}
              - {object: "deployment/{{ stage }}-{{ app }}", fields: {"spec.template.spec.containers[0].command[0]": httpd}}
      - id: image
        says: The pod runs busybox:1.37 and is Ready
        points: 2
        any:
          - pods: deployment/{{ stage }}-{{ app }}
            all: &image
              - ready: true
              - fields: {"spec.containers[*].image": {matches: '(^|/)busybox:1\.37$'}}
          # A wrong name costs the points of `named` alone, so a Deployment of another name is judged in its place.
          - all:
              - &misnamed {object: "deployment/{{ stage }}-{{ app }}", absent: true}
              - {pods: deployments, all: *image}
      - id: settings
        says: The generated ConfigMap gives the pod LOG_LEVEL={{ level }} and the base's other setting
        points: 2
        all:
          - object: configmaps
            match: any
            fields:
              metadata.name: {matches: "settings-[a-z0-9]{10}$"}
              data.LOG_LEVEL: "{{ level }}"
              data.CURRENCY: "{{ currency }}"
          - any:
              - pods: deployment/{{ stage }}-{{ app }}
                all: &settings
                  - fields: {"spec.containers[*].envFrom[*].configMapRef.name": {matches: "settings-[a-z0-9]{10}$"}}
                  - any:
                      - exec: {command: [sh, -c, 'echo "$LOG_LEVEL $CURRENCY"'], output: "{{ level }} {{ currency }}"}
                      # A pod without its image cannot be asked, and has cost the points of `image` already.
                      - waiting: {oneOf: [ErrImagePull, ImagePullBackOff]}
              - all:
                  - *misnamed
                  - {pods: deployments, all: *settings}
    hints:
      - An overlay is a `kustomization.yaml` with `../base` under `resources`. `kubectl kustomize FOLDER` prints its result.
      - It needs `namePrefix`, `labels`, `images`, and a `configMapGenerator` of the same name as the base's.
      - "Give the generator `behavior: merge`, then run `kubectl apply -k` on the overlay's folder."
    solutions:
      - name: transformers and a merged generator
        run: |
          mkdir -p {{ podlab.folder }}/{{ stage }}
          cd {{ podlab.folder }}/{{ stage }}
          cat >kustomization.yaml <<EOF
          resources: [../base]
          namePrefix: {{ stage }}-
          labels:
            - pairs: {stage: {{ stage }} }
          images:
            - {name: busybox, newTag: "1.37"}
          configMapGenerator:
            - name: settings
              behavior: merge
              literals: [LOG_LEVEL={{ level }}]
          EOF
          kubectl apply -k .
      - name: a patch for the image, and the label in the selectors too
        run: |
          mkdir -p {{ podlab.folder }}/overlay
          cd {{ podlab.folder }}/overlay
          cat >kustomization.yaml <<EOF
          resources: [../base]
          namePrefix: {{ stage }}-
          labels:
            - pairs: {stage: {{ stage }} }
              includeSelectors: true
          patches:
            - target: {kind: Deployment}
              patch: |
                - {op: replace, path: /spec/template/spec/containers/0/image, value: "busybox:1.37"}
          configMapGenerator:
            - name: settings
              behavior: replace
              literals: [LOG_LEVEL={{ level }}, CURRENCY={{ currency }}]
          EOF
          kubectl kustomize . | kubectl apply -f -
    cheats:
      - name: replace the settings, and lose one
        run: |
          cp -R {{ podlab.folder }}/base base
          mkdir overlay
          cat >overlay/kustomization.yaml <<EOF
          resources: [../base]
          namePrefix: {{ stage }}-
          labels:
            - pairs: {stage: {{ stage }} }
          images:
            - {name: busybox, newTag: "1.37"}
          configMapGenerator:
            - name: settings
              behavior: replace
              literals: [LOG_LEVEL={{ level }}]
          EOF
          kubectl apply -k overlay
        caughtBy: settings
      - name: make empty objects with the right names
        run: |
          kubectl create deployment {{ stage }}-{{ app }} --image=busybox:1.37 --replicas=0
          kubectl create service clusterip {{ stage }}-{{ app }} --tcp=80:8080
          kubectl create configmap {{ stage }}-settings --from-literal=LOG_LEVEL={{ level }} --from-literal=CURRENCY={{ currency }}
        caughtBy: settings
      - name: forget the prefix
        run: |
          cp -R {{ podlab.folder }}/base base
          mkdir overlay
          cat >overlay/kustomization.yaml <<EOF
          resources: [../base]
          labels:
            - pairs: {stage: {{ stage }} }
          images:
            - {name: busybox, newTag: "1.37"}
          configMapGenerator:
            - name: settings
              behavior: merge
              literals: [LOG_LEVEL={{ level }}]
          EOF
          kubectl apply -k overlay
        caughtBy: named
        costs: 2
      - name: forget the image
        run: |
          cp -R {{ podlab.folder }}/base base
          mkdir overlay
          cat >overlay/kustomization.yaml <<EOF
          resources: [../base]
          namePrefix: {{ stage }}-
          labels:
            - pairs: {stage: {{ stage }} }
          configMapGenerator:
            - name: settings
              behavior: merge
              literals: [LOG_LEVEL={{ level }}]
          EOF
          kubectl apply -k overlay
        caughtBy: image
        costs: 2
    acceptedMutants:
      - mutant: "* configmap/*: labels.stage *"
        because: The text asks for the label on the Deployment and the Service only.
debrief: |
  An overlay lists a base under `resources` and says what differs, so the base stays as it is for other
  environments. Kustomize also rewrites references: the Deployment's `envFrom` followed the ConfigMap to its new name.

  A generator with `behavior: merge` changes some keys, and `replace` drops the rest. The hash in the name comes
  from the content, so a new setting changes the pod template and starts a rollout.

  In the exam, read the output of `kubectl kustomize FOLDER` before `kubectl apply -k FOLDER`. Quote a tag such as
  `"1.37"`, or YAML reads it as a number.
