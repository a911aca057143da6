format: 1
title: Replicas that come and go too fast
domain: workloads
topics: [autoscaling]
minutes: 7
docs: https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/
vars:
  app: {pick: [storefront, geocoder, captions, previews]}
  worker: {pick: [archiver, importer, packer]}
  pods: {between: [2, 3]}
  percent: {between: [30, 70], step: 10}
  upPeriod: {pick: [30, 45, 60]}
  choice: {pick: [Min, Max]}
  window: {between: [420, 720], step: 60}
  downPeriod: {between: [120, 240], step: 60}
  byPods: "@.type=='Pods' && @.value=={{ pods }} && @.periodSeconds=={{ upPeriod }}"
  byPercent: "@.type=='Percent' && @.value=={{ percent }} && @.periodSeconds=={{ upPeriod }}"
setup: [cka-scaling-behaviour.yaml]
steps:
  - id: task
    text: |
      Two HorizontalPodAutoscalers follow every swing of the load. Change how they scale. There is no load now, so
      they are judged from their objects.

      `{{ app }}` must have these limits on its pace, and no others:

      - Within {{ upPeriod }} seconds it may add {{ pods }} pods or {{ percent }}% of its pods, whichever is {% if choice == 'Min' %}fewer{% else %}more{% endif %}.
      - Within {{ downPeriod // 60 }} minutes it may remove one pod.
      - It scales up with no stabilisation. It scales down only as far as its highest recommendation of the
        last {{ window // 60 }} minutes.

      `{{ worker }}` must never scale down, and must scale up as it does now.

      Keep the target, metrics, minimum and maximum of both.
    checks:
      - id: up
        says: "{{ app }} may add {{ pods }} pods or {{ percent }}% within {{ upPeriod }} seconds"
        object: horizontalpodautoscaler/{{ app }}
        fields:
          "spec.behavior.scaleUp.policies[?{{ byPods }}]": {set: true}
          "spec.behavior.scaleUp.policies[?{{ byPercent }}]": {set: true}
          "spec.behavior.scaleUp.policies[?!({{ byPods }}) && !({{ byPercent }})]": {set: false}
      - id: choice
        says: Of the two, it takes whichever is {% if choice == 'Min' %}fewer{% else %}more{% endif %}
        conceal: true
        object: horizontalpodautoscaler/{{ app }}
        fields: {spec.behavior.scaleUp.selectPolicy: "{{ choice }}"}
      - id: down
        says: It may remove one pod within {{ downPeriod // 60 }} minutes
        object: horizontalpodautoscaler/{{ app }}
        fields:
          "spec.behavior.scaleDown.policies[*].type": Pods
          "spec.behavior.scaleDown.policies[*].value": 1
          "spec.behavior.scaleDown.policies[*].periodSeconds": "{{ downPeriod }}"
          spec.behavior.scaleDown.selectPolicy: {not: Disabled}
      - id: windows
        says: It looks back {{ window // 60 }} minutes to scale down, and not at all to scale up
        object: horizontalpodautoscaler/{{ app }}
        fields:
          spec.behavior.scaleUp.stabilizationWindowSeconds: 0
          spec.behavior.scaleDown.stabilizationWindowSeconds: "{{ window }}"
      - id: never-down
        says: "{{ worker }} never scales down, and scales up as before"
        points: 2
        conceal: true
        object: horizontalpodautoscaler/{{ worker }}
        fields: {spec.behavior.scaleDown.selectPolicy: Disabled}
        unchanged: {object: "horizontalpodautoscaler/{{ worker }}", fields: [spec.behavior.scaleUp]}
    guards:
      - id: same-range
        says: Both keep their target, metrics, minimum and maximum
        unchanged:
          object: horizontalpodautoscalers
          fields: [spec.scaleTargetRef, spec.metrics, spec.minReplicas, spec.maxReplicas]
    hints:
      - See `kubectl explain hpa.spec.behavior.scaleUp`. `scaleDown` has the same fields.
      - "`policies` limit the pace, `selectPolicy` chooses among them or forbids a direction, and the window looks back."
      - |
        Run `kubectl edit hpa {{ app }}`. Under `scaleUp`, set a `Pods` and a `Percent` policy, `selectPolicy: {{ choice }}` and
        a window of 0. Under `scaleDown`, set one `Pods` policy and a window of {{ window }}. In `{{ worker }}`, set
        `selectPolicy: Disabled` under `scaleDown`.
    solutions:
      - name: patch both
        run: |
          kubectl patch hpa {{ app }} --type=merge -p '{"spec": {"behavior": {
            "scaleUp": {"stabilizationWindowSeconds": 0, "selectPolicy": "{{ choice }}", "policies": [
              {"type": "Pods", "value": {{ pods }}, "periodSeconds": {{ upPeriod }} },
              {"type": "Percent", "value": {{ percent }}, "periodSeconds": {{ upPeriod }} }]},
            "scaleDown": {"stabilizationWindowSeconds": {{ window }}, "policies": [
              {"type": "Pods", "value": 1, "periodSeconds": {{ downPeriod }} }]} } } }'
          kubectl patch hpa {{ worker }} -p '{"spec": {"behavior": {"scaleDown": {"selectPolicy": "Disabled"} } } }'
      - name: write the behaviour afresh, and rely on the defaults
        run: |
          kubectl patch hpa {{ app }} --type=json -p '[{"op": "replace", "path": "/spec/behavior", "value": {
            "scaleUp": { {% if choice == 'Min' %}"selectPolicy": "Min", {% endif %}"policies": [
              {"type": "Percent", "value": {{ percent }}, "periodSeconds": {{ upPeriod }} },
              {"type": "Pods", "value": {{ pods }}, "periodSeconds": {{ upPeriod }} }]},
            "scaleDown": {"stabilizationWindowSeconds": {{ window }}, "selectPolicy": "Min", "policies": [
              {"type": "Pods", "value": 1, "periodSeconds": {{ downPeriod }} }]} } }]'
          kubectl patch hpa {{ worker }} --type=json \
            -p '[{"op": "replace", "path": "/spec/behavior/scaleDown", "value": {"selectPolicy": "Disabled"} }]'
    cheats:
      - name: add the new policy for scaling down, and leave the old one
        run: |
          kubectl patch hpa {{ app }} --type=merge -p '{"spec": {"behavior": {
            "scaleUp": {"stabilizationWindowSeconds": 0, "selectPolicy": "{{ choice }}", "policies": [
              {"type": "Pods", "value": {{ pods }}, "periodSeconds": {{ upPeriod }} },
              {"type": "Percent", "value": {{ percent }}, "periodSeconds": {{ upPeriod }} }]},
            "scaleDown": {"stabilizationWindowSeconds": {{ window }}, "policies": [
              {"type": "Percent", "value": 100, "periodSeconds": 15},
              {"type": "Pods", "value": 1, "periodSeconds": {{ downPeriod }} }]} } } }'
          kubectl patch hpa {{ worker }} -p '{"spec": {"behavior": {"scaleDown": {"selectPolicy": "Disabled"} } } }'
        caughtBy: down
        costs: 1
      - name: stop the worker from scaling at all
        run: |
          kubectl patch hpa {{ worker }} -p '{"spec": {"behavior": {
            "scaleUp": {"selectPolicy": "Disabled"}, "scaleDown": {"selectPolicy": "Disabled"} } } }'
        caughtBy: never-down
      - name: pin the worker by its range
        run: |
          kubectl patch hpa {{ worker }} -p '{"spec": {"maxReplicas": 1} }'
        caughtBy: same-range
      - name: keep the old period, choice and window for scaling up
        run: |
          kubectl patch hpa {{ app }} --type=merge -p '{"spec": {"behavior": {
            "scaleUp": {"policies": [
              {"type": "Pods", "value": {{ pods }}, "periodSeconds": {{ upPeriod }} },
              {"type": "Percent", "value": {{ percent }}, "periodSeconds": 15}]},
            "scaleDown": {"stabilizationWindowSeconds": {{ window }}, "policies": [
              {"type": "Pods", "value": 1, "periodSeconds": {{ downPeriod }} }]} } } }'
          kubectl patch hpa {{ worker }} -p '{"spec": {"behavior": {"scaleDown": {"selectPolicy": "Disabled"} } } }'
        caughtBy: [up, choice, windows]
debrief: |
  An autoscaler first works out a recommendation from its metrics. The stabilisation window then smooths it: to scale
  down, it takes the highest recommendation in the window. Last, the policies limit how far it may move in one period.

  With several policies the default, `Max`, takes the one that allows the biggest change. So a strict policy added
  beside a generous one does nothing. `Min` takes the strictest, and `Disabled` forbids that direction.

  In the exam, use `kubectl edit`, since `kubectl autoscale` has no flags for `behavior`. Read the object again
  afterwards: the API server fills in default policies for a direction that has none.
