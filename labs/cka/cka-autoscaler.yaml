format: 1
title: Scale with the load
domain: workloads
topics: [autoscaling]
minutes: 6
docs: https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale-walkthrough/
wants: [metrics]
vars:
  app: {pick: [search, thumbnails, quotes, ratings]}
  most: {between: [4, 9]}
  # Neither takes its default, 80 and 300.
  percent: {between: [45, 75], step: 5}
  window: {between: [60, 240], step: 30}
  cpu: {between: [10, 25], step: 5}
setup: [cka-autoscaler.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
steps:
  - id: task
    text: |
      Create a HorizontalPodAutoscaler named `{{ app }}` for the Deployment `{{ app }}`.

      - It keeps from 2 to {{ most }} replicas.
      - Its one metric is the pods' average CPU utilisation, with a target of {{ percent }}%.
      - It scales down with a stabilisation window of {{ window }} seconds.
      - The pods lack the setting that utilisation is measured against. Give it to them, so that 100% is
        {{ cpu }}m of CPU. They must be Ready.

      Keep the Deployment's image and command, and do not scale it to zero.
      {% if podlab.has.metrics -%}
      The autoscaler must get its figures: within a minute, `kubectl get hpa` shows a percentage in place of `<unknown>`.
      {%- else -%}
      The cluster may have no metrics, so the autoscaler is judged from its object.
      {%- endif %}
    checks:
      - id: baseline
        says: The pods are Ready, and 100% utilisation is {{ cpu }}m of CPU
        points: 2
        conceal: true
        pods: deployment/{{ app }}
        ready: true
        resources: {requests.cpu: "{{ cpu }}m"}
      - id: range
        says: The autoscaler keeps the Deployment at 2 to {{ most }} replicas
        points: 2
        object: horizontalpodautoscaler/{{ app }}
        fields:
          spec.scaleTargetRef.apiVersion: {matches: ^apps/}
          spec.scaleTargetRef.kind: Deployment
          spec.scaleTargetRef.name: "{{ app }}"
          spec.minReplicas: 2
          spec.maxReplicas: "{{ most }}"
      - id: target
        says: Its one metric is an average CPU utilisation of {{ percent }}%
        object: horizontalpodautoscaler/{{ app }}
        all:
          - fields:
              "spec.metrics[*].type": Resource
              "spec.metrics[*].resource.name": cpu
              "spec.metrics[*].resource.target.type": Utilization
              "spec.metrics[*].resource.target.averageUtilization": "{{ percent }}"
          - says: The autoscaler gets its figures
            onlyWith: metrics
            lag: 2m
            once: [baseline, range]
            condition: {type: ScalingActive}
      - id: window
        says: It scales down with a stabilisation window of {{ window }} seconds
        object: horizontalpodautoscaler/{{ app }}
        fields: {spec.behavior.scaleDown.stabilizationWindowSeconds: "{{ window }}"}
    guards:
      - id: same-app
        says: The Deployment keeps its image and command, and is not scaled to zero
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
          - {object: "deployment/{{ app }}", fields: {spec.replicas: {atLeast: 1}}}
    hints:
      - See `kubectl autoscale --help` and `kubectl explain hpa.spec.behavior.scaleDown`.
      - {when: baseline, text: Utilisation is a pod's use divided by its request.}
      - |
        Run `kubectl set resources deployment {{ app }} --requests=cpu={{ cpu }}m` and
        `kubectl autoscale deployment {{ app }} --min=2 --max={{ most }} --cpu-percent={{ percent }}`. Then add
        `behavior: {scaleDown: {stabilizationWindowSeconds: {{ window }} } }` with `kubectl edit hpa {{ app }}`.
    solutions:
      - name: kubectl autoscale, then a patch
        run: |
          kubectl set resources deployment {{ app }} --requests=cpu={{ cpu }}m
          kubectl autoscale deployment {{ app }} --min=2 --max={{ most }} --cpu-percent={{ percent }}
          kubectl patch hpa {{ app }} -p '{"spec": {"behavior": {"scaleDown": {"stabilizationWindowSeconds": {{ window }} } } } }'
      - name: an autoscaling/v1 manifest, and a limit beside the request
        run: |
          kubectl set resources deployment {{ app }} --requests=cpu={{ cpu }}m --limits=cpu=1
          kubectl apply -f - <<EOF
          apiVersion: autoscaling/v1
          kind: HorizontalPodAutoscaler
          metadata:
            name: {{ app }}
          spec:
            scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "{{ app }}"}
            minReplicas: 2
            maxReplicas: {{ most }}
            targetCPUUtilizationPercentage: {{ percent }}
          EOF
          kubectl patch hpa {{ app }} -p '{"spec": {"behavior": {"scaleDown": {"stabilizationWindowSeconds": {{ window }} } } } }'
    cheats:
      - name: an absolute target, which needs no request
        run: |
          kubectl apply -f - <<EOF
          apiVersion: autoscaling/v2
          kind: HorizontalPodAutoscaler
          metadata:
            name: {{ app }}
          spec:
            scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "{{ app }}"}
            maxReplicas: {{ most }}
            metrics:
              - type: Resource
                resource:
                  name: cpu
                  target: {type: AverageValue, averageValue: "{{ percent }}m"}
          EOF
        caughtBy: target
      - name: scale to zero, and expect the autoscaler to take over
        run: |
          kubectl scale deployment {{ app }} --replicas=0
          kubectl autoscale deployment {{ app }} --min=2 --max={{ most }} --cpu-percent={{ percent }}
        caughtBy: same-app
      - name: no minimum, the window on scaling up, and the target as the request
        run: |
          kubectl set resources deployment {{ app }} --requests=cpu={{ percent }}m
          kubectl autoscale deployment {{ app }} --max={{ most }} --cpu-percent={{ percent }}
          kubectl patch hpa {{ app }} \
            -p '{"spec": {"behavior": {"scaleUp": {"stabilizationWindowSeconds": {{ window }} } } } }'
        caughtBy: [baseline, range, window]
    acceptedMutants:
      - mutant: "* horizontalpodautoscaler/*: *policies*"
        because: The API server fills the policies in, and the text leaves them open.
debrief: |
  Utilisation is use divided by the **request**. Without a CPU request the autoscaler shows `<unknown>` and cannot
  follow the load, even on a cluster with metrics. It still enforces its minimum and maximum, unless the Deployment
  is at zero replicas, which switches it off.

  In the exam, use `kubectl autoscale`, then `kubectl edit` for `behavior`, which has no flag and is a field only in
  `autoscaling/v2`. kubectl 1.34 deprecates `--cpu-percent={{ percent }}` for `--cpu={{ percent }}%`, which older versions lack.
