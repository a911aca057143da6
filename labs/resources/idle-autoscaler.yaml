format: 1
title: The autoscaler that does nothing
domain: workloads
minutes: 8
order: 75
docs: https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/
needs: [metrics]
vars:
  name: {pick: [resizer, renderer, scorer, encoder]}
  percent: {pick: [40, 50, 60]}
  most: {pick: [20, 25, 30]}
setup: [idle-autoscaler.yaml]
outcome:
  - {pods: "deployment/{{ name }}", ready: true}
steps:
  - id: observe
    text: |
      `{{ name }}` is busy, and its autoscaler should add a pod once CPU use passes {{ percent }}%. It never has.
      Compare what the pod uses with what the autoscaler sees:

      ```sh
      kubectl top pods
      kubectl get hpa
      kubectl describe hpa {{ name }}
      ```
    checks:
      - says: The pod has been measured, and the autoscaler still cannot use the figure
        object: horizontalpodautoscaler/{{ name }}
        condition: {type: ScalingActive, status: false, message: {contains: missing request}}
      - ask: The target is {{ percent }}%. Of what?
        choices: [The node's CPU, One core, The pod's CPU request, The pod's CPU limit]
        answer: The pod's CPU request
        explain: Utilisation is use divided by the request. This pod has none, so the autoscaler shows `<unknown>`.
    hints:
      - The conditions and events at the end of the description say what is missing.
      - Run `kubectl describe hpa {{ name }}`, and read the message of `FailedGetResourceMetric`.
  - id: fix
    text: |
      Give the pods of `{{ name }}` a CPU request of 10m to {{ most }}m, so that the autoscaler adds a second pod by itself.
      That takes about a minute: watch it with `kubectl get hpa --watch`.

      Do not change the autoscaler, and keep the same image and command.
    checks:
      - id: scaled
        says: Its pods request 10m to {{ most }}m of CPU, and the autoscaler has made them two
        points: 2
        all:
          - {pods: "deployment/{{ name }}", resources: {requests.cpu: {atLeast: 10m, atMost: "{{ most }}m"}}}
          - lag: 2m
            all:
              - object: horizontalpodautoscaler/{{ name }}
                condition: {type: ScalingActive}
                fields: {status.desiredReplicas: 2}
              - {object: "deployment/{{ name }}", fields: {status.readyReplicas: 2}}
    guards:
      - id: same-autoscaler
        says: The autoscaler is unchanged
        unchanged: {object: "horizontalpodautoscaler/{{ name }}", fields: [spec]}
      - id: same-program
        says: It is the same program
        unchanged: {object: "deployment/{{ name }}", fields: [image, command, args]}
    hints:
      - The request belongs in the Deployment's pod template. See `kubectl set resources --help`.
      - Run `kubectl set resources deployment/{{ name }} --requests=cpu={{ most }}m`.
    solutions:
      - name: the largest request that is allowed
        run: kubectl set resources deployment/{{ name }} --requests=cpu={{ most }}m
      - name: the smallest, in cores, with a limit beside it
        run: kubectl set resources deployment/{{ name }} --requests=cpu=0.01 --limits=cpu=1
    cheats:
      - name: add the pod by hand
        run: kubectl scale deployment/{{ name }} --replicas=2
        caughtBy: scaled
      - name: raise the autoscaler's minimum
        run: |
          kubectl patch hpa {{ name }} -p '{"spec": {"minReplicas": 2} }'
        caughtBy: same-autoscaler
      - name: a program that is never idle
        run: |
          kubectl patch deployment {{ name }} --type=json \
            -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/command/2", "value": "while :; do :; done"}]'
        caughtBy: same-program
debrief: |
  An autoscaler's utilisation is use divided by the **request**. If any container of the pods has no CPU request, there
  is nothing to divide by. The autoscaler then shows `<unknown>` and leaves the replicas alone, and nothing else complains.

  So the request also sets how soon it scales. It asks for the present replicas times the utilisation, divided by the
  target. Halve the request, and the same load asks for twice the pods.

  A target of the type `AverageValue` names an amount such as `200m`, and needs no request. In production, alert on the
  condition `ScalingActive`: a sidecar without a request is enough to switch an autoscaler off.
