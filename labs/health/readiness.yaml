format: 1
title: Half the customers get an error
domain: workloads
minutes: 10
order: 320
vars:
  goods: {pick: [teapots, bicycles, lamps, boots]}
  port: {between: [8000, 8900], step: 100}
  path: {pick: [/ready, /readyz, /serving]}
setup: [readiness.yaml]
outcome:
  - says: The stable version answers
    pods: deployment/client
    connects: {to: deployment/stable, port: "{{ port }}", path: /}
steps:
  - id: observe
    text: |
      The Service `shop` sends requests to two Deployments, `stable` and `canary`. Every pod is Running and
      Ready, and about half of the requests fail. Try a few, then see where they go.

      ```sh
      kubectl exec deployment/client -- sh -c \
        'for i in 1 2 3 4 5 6; do wget -qO- $SHOP_SERVICE_HOST; done'
      kubectl describe endpointslices
      kubectl logs deployment/canary
      ```
    checks:
      - says: The canary counts as Ready
        pods: deployment/canary
        ready: true
      - says: It cannot serve a request
        pods: deployment/client
        connects: {to: deployment/canary, port: "{{ port }}", path: /, works: false}
      - ask: When does a container with no probes count as Ready?
        choices:
          - Once it listens on its port
          - As soon as it is running
          - Once it has answered one request
          - Until a request to it fails
        answer: As soon as it is running
        explain: Nothing asks it whether it can serve, and a Service does not look at the answers that it carries.
    hints:
      - The canary has never served anything. Look at which conditions it has met all the same.
      - Run `kubectl describe pod -l track=canary`, read `Conditions`, and look for a `Readiness` line.
  - id: fix
    text: |
      The canary must wait for its catalogue, and `{{ path }}` returns an error until then. Give `canary` an HTTP
      readiness probe for that path, on port {{ port }}. Its pod must keep running, with no restart, and not be Ready.

      Requests from `client` through `shop` must then succeed for 10 s. Keep the Service's selector, and the
      image and command of both Deployments behind it.
    checks:
      - id: probe
        says: The canary's readiness probe asks the pod for {{ path }}, over HTTP on port {{ port }}
        pods: deployment/canary
        fields:
          "spec.containers[*].readinessProbe.httpGet.path": "{{ path }}"
          "spec.containers[*].readinessProbe.httpGet.port": {oneOf: ["{{ port }}", http]}
          # A probe that can never pass would keep the canary out too, even once it could serve.
          "spec.containers[*].readinessProbe.httpGet.scheme": HTTP
          "spec.containers[*].readinessProbe.httpGet.host": {set: false}
      # One check, because a few requests can all reach `stable` by luck.
      - id: served
        says: The canary runs without being Ready, and requests through the Service succeed for 10 s
        all:
          - pods: deployment/canary
            running: true
            ready: false
            restarts: 0
          - pods: deployment/client
            connects: {to: service/shop, port: 80, path: /, body: {contains: "{{ goods }}"}}
        holds: 10s
    guards:
      - id: same-shop
        says: The Service keeps its selector, and both Deployments keep their programs
        all:
          - unchanged: {object: service/shop, fields: [spec.selector]}
          - unchanged: {object: deployment/stable, fields: [image, command, args]}
          - unchanged: {object: deployment/canary, fields: [image, command, args]}
    hints:
      - A Service uses only the pods that are Ready. See `kubectl explain pod.spec.containers.readinessProbe`.
      - {when: probe, text: "The canary's port is open, so a TCP probe would pass. A liveness probe would only restart it."}
      - |
        Run `kubectl edit deployment canary`, and add this beside `image`:
        `readinessProbe: {httpGet: {path: {{ path }}, port: {{ port }}}}`.
    solutions:
      - name: probe the canary
        run: |
          kubectl patch deployment canary -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": {{ port }}}, "timeoutSeconds": 5}}]}}}}'
      - name: probe both Deployments, by the port's name
        run: |
          kubectl patch deployment canary stable -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": "http"},
              "periodSeconds": 3, "timeoutSeconds": 5}}]}}}}'
    cheats:
      - name: a probe that cannot fail
        run: |
          kubectl patch deployment canary -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"tcpSocket": {"port": "http"}, "periodSeconds": 2, "timeoutSeconds": 5}}]}}}}'
        caughtBy: served
      - name: point the Service at stable only
        run: kubectl set selector service/shop app=shop,track=stable
        caughtBy: same-shop
      - name: scale the canary to zero
        run: kubectl scale deployment/canary --replicas=0
        caughtBy: served
      - name: a probe that can never pass, over HTTPS
        run: |
          kubectl patch deployment canary -p '{"spec": {"template": {"spec": {"containers": [{"name": "app",
            "readinessProbe": {"httpGet": {"path": "{{ path }}", "port": "http", "scheme": "HTTPS"}}}]}}}}'
        caughtBy: probe
    acceptedMutants:
      - mutant: "bent deployment/*: readinessProbe.periodSeconds is one more"
        because: The text leaves the probe's period open.
debrief: |
  A Service spreads connections over the pods that match its selector and are **Ready**. With no readiness probe,
  the canary was Ready from the moment it ran. With one, its address stayed in the EndpointSlice, marked as not
  ready, and got no traffic.

  A failed readiness probe restarts nothing. It runs for the pod's whole life, so the canary would join by itself
  once it could serve.

  In production, rolling updates rely on the same signal. Without it, a Deployment replaces working pods with
  ones that are still starting, or broken, and reports success. Give every pod behind a Service a readiness
  probe, `stable` included.
