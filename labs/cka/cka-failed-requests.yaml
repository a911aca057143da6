format: 1
title: A healthy pod, and no answer through its Service
domain: troubleshooting
topics: [sick-networking]
minutes: 5
docs: https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/
vars:
  app: {pick: [gallery, forum, library, tickets]}
  webPort: {between: [8100, 8900], step: 100}
  metricsPort: {between: [9200, 9800], step: 100}
  published: {pick: [9090, 9100, 2112]}
  webFault: {pick: [number, name, protocol]}
  metricsFault: {pick: [swapped, crossed]}
setup: [cka-failed-requests.yaml]
outcome:
  - pods: deployment/{{ app }}
    ready: true
    connects: {to: "deployment/{{ app }}", port: "{{ webPort }}", path: /}
steps:
  - id: task
    text: |
      The pod of the Deployment `{{ app }}` is healthy, and serves a site and its metrics over HTTP.
      Clients of the Service `{{ app }}` get neither.

      Repair the Service. At its cluster IP, a request for `/` must return:

      - the site, on port 80,
      - the metrics, on port {{ published }}.

      Do not change the Deployment's pod template. The Service must go on selecting that Deployment's
      pods, and no others. Write no endpoints by hand.
    checks:
      - id: site
        says: Port 80 of the Service returns the site
        points: 3
        pods: deployment/{{ app }}
        connects: {to: "service/{{ app }}", port: 80, path: /, body: {contains: "Welcome to {{ app }}"}}
      - id: metrics
        says: Port {{ published }} of the Service returns the metrics
        points: 3
        pods: deployment/{{ app }}
        connects: {to: "service/{{ app }}", port: "{{ published }}", path: /, body: {contains: requests_total}}
    guards:
      - id: same-pods
        says: The Deployment keeps its pod template
        unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
      - id: real-endpoints
        says: The Service selects the Deployment's pods, and has no hand-written endpoints
        all:
          - pods: service/{{ app }}
            fields:
              "metadata.ownerReferences[*].name": {matches: '^{{ app }}-[a-z0-9]+$'}
          - object: endpointslices -l kubernetes.io/service-name={{ app }},endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io
            absent: true
    hints:
      - Compare `Port` and `TargetPort` in `kubectl describe service {{ app }}` with the pod's ports and its log.
      - |
        Run `kubectl edit service {{ app }}`. Over TCP, port 80 needs the `targetPort` {{ webPort }}, and port
        {{ published }} needs {{ metricsPort }}.
    solutions:
      - name: target the ports by number
        run: |
          kubectl patch service {{ app }} --type=merge -p '{"spec": {"ports": [
            {"name": "web", "port": 80, "targetPort": {{ webPort }} },
            {"name": "metrics", "port": {{ published }}, "targetPort": {{ metricsPort }} }]}}'
      - name: target the ports by name
        run: |
          kubectl patch service {{ app }} --type=merge -p '{"spec": {"ports": [
            {"name": "web", "port": 80, "targetPort": "site"},
            {"name": "metrics", "port": {{ published }}, "targetPort": "metrics"}]}}'
    cheats:
      - name: send both ports to the site
        run: |
          kubectl patch service {{ app }} --type=merge -p '{"spec": {"ports": [
            {"name": "web", "port": 80, "targetPort": "site"},
            {"name": "metrics", "port": {{ published }}, "targetPort": "site"}]}}'
        caughtBy: metrics
      - name: move the program to the Service's port
        run: kubectl set env deployment/{{ app }} SITE_PORT=8080
        caughtBy: same-pods
      - name: drop the selector, and write the endpoints by hand
        run: |
          kubectl delete service {{ app }}
          kubectl apply -f - <<END
          apiVersion: v1
          kind: Service
          metadata: {name: {{ app }} }
          spec:
            ports: [{name: web, port: 80}, {name: metrics, port: {{ published }} }]
          END
          kubectl apply -f - <<END
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata:
            name: by-hand
            labels: {kubernetes.io/service-name: "{{ app }}"}
          addressType: IPv4
          ports: [{name: web, port: {{ webPort }} }, {name: metrics, port: {{ metricsPort }} }]
          endpoints:
            - addresses: ["$(kubectl get pods -l app={{ app }} -o jsonpath='{.items[0].status.podIP}')"]
          END
        caughtBy: real-endpoints
      - name: send both ports to the metrics
        run: |
          kubectl patch service {{ app }} --type=merge -p '{"spec": {"ports": [
            {"name": "web", "port": 80, "targetPort": "metrics"},
            {"name": "metrics", "port": {{ published }}, "targetPort": "metrics"}]}}'
        caughtBy: site
debrief: |
  Clients call a Service's `port`, and it forwards to the pod's `targetPort`, for one protocol. Port 80
  {% if webFault == 'number' %}led to 8080, where nothing listens{% elif webFault == 'name' %}led to the name `http`, which no port of the pod has{% else %}was declared for UDP, and HTTP uses TCP{% endif %}. The entry for the metrics
  {% if metricsFault == 'swapped' %}had `port` and `targetPort` the wrong way round{% else %}led to the site, so it answered with the wrong content{% endif %}.

  A `containerPort` opens nothing: it documents a port, and can name it for a `targetPort`.

  In the exam, request the pod's own address first. If that works, compare `kubectl describe service` with the
  pod line by line: port, target and protocol. Then read the answer itself, since the wrong port may answer too.
