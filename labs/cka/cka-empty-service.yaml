format: 1
title: A Service with nothing behind it
domain: troubleshooting
topics: [sick-networking, services]
minutes: 7
docs: https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/
vars:
  app: {pick: [stock, prices, reviews, baskets]}
  tier: {pick: [backend, internal, core]}
  port: {between: [8100, 8900], step: 100}
  path: {pick: [/ready, /readyz, /serving]}
  selectorFault: {pick: [key, value, extra]}
  probeFault: {pick: [path, port]}
setup: [cka-empty-service.yaml]
outcome:
  - pods: deployment/{{ app }}
    logs: {text: {contains: listening}}
    ready: false
steps:
  - id: task
    text: |
      The Service `{{ app }}-api` has no endpoints, though the pod of the Deployment `{{ app }}` is
      running. Remove every cause, so that:

      - the Service selects that pod, by labels from the Deployment's pod template,
      - the pod is Ready,
      - an HTTP request for `/` to port 80 of the Service gets the pod's answer.

      Keep the Deployment's pod labels, image and command. It must keep an HTTP readiness probe.
    checks:
      # The fields rule out a label that is put on the running pod, and would go with it.
      - id: selects
        says: The Service selects the pod by labels from its template
        points: 2
        all:
          - pods: service/{{ app }}-api
            fields: {metadata.labels.app: "{{ app }}"}
          - object: service/{{ app }}-api
            fields:
              "spec.selector.*": {oneOf: ["{{ app }}", "{{ tier }}"]}
              spec.selector.name: {set: false}
      - id: ready
        says: The pod is Ready
        points: 2
        pods: deployment/{{ app }}
        ready: true
      - id: answers
        says: A request through the Service gets the answer of the pod that it selects
        points: 2
        all:
          # A hand-written EndpointSlice would carry the request with no pod selected.
          - {pods: "service/{{ app }}-api", exists: true}
          - pods: deployment/{{ app }}
            connects: {to: "service/{{ app }}-api", port: 80, path: /, body: {contains: "{{ app }} is open"}}
    guards:
      - id: same-pods
        says: The Deployment keeps its pod labels, image and command
        unchanged: {object: "deployment/{{ app }}", fields: [spec.template.metadata.labels, image, command, args]}
      - id: probed
        says: It has an HTTP readiness probe
        object: deployment/{{ app }}
        fields: {"spec.template.spec.containers[0].readinessProbe.httpGet": {set: true}}
    hints:
      - Compare `kubectl get service -o wide` with `kubectl get pods --show-labels`, and look at the `READY` column.
      - The pod's events say how its probe fails. Its log says where it does answer.
      - |
        Run `kubectl set selector service/{{ app }}-api app={{ app }},tier={{ tier }}`. Then run
        `kubectl edit deployment {{ app }}`, and point the probe at `{{ path }}` on port {{ port }}.
    solutions:
      - name: correct the selector and the probe
        run: |
          kubectl set selector service/{{ app }}-api app={{ app }},tier={{ tier }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": {{ port }} }}}]}}}}'
      - name: make the Service anew, and probe the port by its name
        run: |
          kubectl delete service {{ app }}-api
          kubectl expose deployment {{ app }} --name={{ app }}-api --port=80 --target-port={{ port }}
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": "http"}}}]}}}}'
    cheats:
      - name: publish the pod though it is not Ready
        run: |
          kubectl set selector service/{{ app }}-api app={{ app }}
          kubectl patch service {{ app }}-api -p '{"spec": {"publishNotReadyAddresses": true}}'
        caughtBy: ready
      - name: relabel the pods, and remove the probe
        run: |
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {
            "metadata": {"labels": {"name": "{{ app }}", "tier": "{{ tier }}{% if selectorFault == 'value' %}-v2{% endif %}", "track": "stable"}},
            "spec": {"containers": [{"name": "app", "readinessProbe": null}]}}}}'
        caughtBy: [same-pods, probed]
      - name: write the endpoint by hand
        run: |
          kubectl patch service {{ app }}-api -p '{"spec": {"selector": null}}'
          kubectl apply -f - <<END
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata:
            name: by-hand
            labels: {kubernetes.io/service-name: "{{ app }}-api"}
          addressType: IPv4
          ports: [{name: "", port: {{ port }} }]
          endpoints:
            - addresses: ["$(kubectl get pods -l app={{ app }} -o jsonpath='{.items[0].status.podIP}')"]
          END
        caughtBy: answers
      - name: label the running pod to suit the selector
        run: |
          old=$(kubectl get pods -l app={{ app }} -o name)
          kubectl patch deployment {{ app }} -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": "http"}}}]}}}}'
          kubectl rollout status deployment/{{ app }} --timeout=120s
          kubectl delete "$old" --ignore-not-found
          kubectl label pods -l app={{ app }} --overwrite \
            name={{ app }} tier={{ tier }}{% if selectorFault == 'value' %}-v2{% endif %} track=stable
        caughtBy: selects
    acceptedMutants:
      - mutant: "incomplete service/*: selector.app left out"
        because: The label that is left is from the template too, and selects the same pod.
debrief: |
  A Service sends traffic to the pods that have every label of its selector and are Ready. Here both failed. The
  selector {% if selectorFault == 'key' %}had the key `name` for `app`{% elif selectorFault == 'value' %}had the wrong value for `tier`{% else %}asked for a label, `track`, that the pod lacks{% endif %}, and the readiness probe used the wrong {{ probeFault }}.

  In the exam, `kubectl describe endpointslices` tells the two apart. No address at all points to the selector.
  An address with `Ready: false` points to the pod. To try a selector, pass it to `kubectl get pods -l`.
