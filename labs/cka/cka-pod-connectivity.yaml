format: 1
title: The wrong container answers the neighbours
domain: networking
topics: [pod-connectivity]
minutes: 8
docs: https://kubernetes.io/docs/concepts/workloads/pods/#pod-networking
vars:
  app: {pick: [timetable, noticeboard, atlas]}
  sitePort: {between: [8100, 8900], step: 100}
  cachePort: {between: [6100, 6900], step: 100}
  urlFault: {pick: [host, port]}
  portFault: {pick: [number, name]}
setup: [cka-pod-connectivity.yaml]
outcome:
  - {pods: "deployment/{{ app }}", ready: true}
  - pods: deployment/client
    connects: {to: "deployment/{{ app }}", port: "{{ cachePort }}", path: /}
steps:
  - id: task
    text: |
      The pod of the Deployment `{{ app }}` has two containers that speak HTTP, `site` and `cache`. Other pods can reach
      the cache, and not the site. Change the Deployment so that:

      - the pod of `client` gets the site's answer at the pod's own address, on the port on which `site` listens,
      - port 80 of the Service `{{ app }}` leads to that port,
      - in `site`, a request to `$CACHE_URL` gets the cache's answer,
      - the cache answers inside its pod, and not to `client`.

      Keep both containers' images and commands. Do not change the Service or `client`.
    checks:
      - id: direct
        says: "`client` gets the site's answer at the pod's address"
        points: 2
        pods: deployment/client
        connects: {to: "deployment/{{ app }}", port: "{{ sitePort }}", path: /, body: "{{ app }} is open"}
      - id: named
        says: Port 80 of the Service leads to the site's port
        conceal: true
        all:
          - pods: deployment/{{ app }}
            fields: {"spec.containers[*].ports[?@.name=='web' && @.protocol=='TCP'].containerPort": "{{ sitePort }}"}
          - says: A real request gets the answer
            lag: 20s
            pods: deployment/client
            once: [direct]
            connects: {to: "service/{{ app }}", port: 80, path: /, body: "{{ app }} is open"}
      - id: sibling
        says: In `site`, a request to `$CACHE_URL` gets the cache's answer
        points: 2
        pods: deployment/{{ app }}
        container: site
        # Without a limit, a name that no server knows could take longer to look up than a check may.
        exec: {command: [sh, -c, 'timeout 8 wget -q -T 4 -O- "$CACHE_URL" || exit 1'], output: cached sessions}
      - id: private
        says: The cache answers inside its pod, and not to `client`
        all:
          - pods: deployment/{{ app }}
            container: cache
            exec: {command: [sh, -c, 'wget -q -T 4 -O- "http://$BIND:{{ cachePort }}/"'], output: cached sessions}
          - pods: deployment/client
            connects: {to: "deployment/{{ app }}", port: "{{ cachePort }}", works: false}
    guards:
      - id: same-programs
        says: Both containers keep their images and commands
        unchanged: {object: "deployment/{{ app }}", fields: [image, command, args]}
      - id: same-rest
        says: The Service and `client` are unchanged
        all:
          - unchanged: {object: "service/{{ app }}", fields: [spec.selector, spec.ports]}
          - unchanged: {object: deployment/client, fields: [spec.replicas, spec.template]}
    hints:
      - Run `kubectl exec deployment/{{ app }} -c site -- netstat -ltn`. Why does it show both servers, and on which addresses?
      - when: named
        text: The Service targets a port by name. That name is looked up in the pod's `ports`.
      - |
        Run `kubectl edit deployment {{ app }}`. Set `BIND` to `0.0.0.0` in `site` and to `127.0.0.1` in `cache`, and `CACHE_URL` to
        `http://127.0.0.1:{{ cachePort }}/`. Give `site` the `containerPort` {{ sitePort }}, named `web`.
    solutions:
      - name: every address for the site, and loopback for the cache
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "replace", "path": "/spec/template/spec/containers/0/env/0/value", "value": "0.0.0.0"},
            {"op": "replace", "path": "/spec/template/spec/containers/0/env/1/value", "value": "http://127.0.0.1:{{ cachePort }}/"},
            {"op": "replace", "path": "/spec/template/spec/containers/0/ports", "value": [{"name": "web", "containerPort": {{ sitePort }} }]},
            {"op": "replace", "path": "/spec/template/spec/containers/1/env/0/value", "value": "127.0.0.1"}]'
      - name: bind the site to the pod's own address
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "replace", "path": "/spec/template/spec/containers/0/env", "value": [
              {"name": "BIND", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"} } },
              {"name": "CACHE_URL", "value": "http://localhost:{{ cachePort }}"}]},
            {"op": "replace", "path": "/spec/template/spec/containers/0/ports", "value": [{"name": "web", "containerPort": {{ sitePort }} }]},
            {"op": "replace", "path": "/spec/template/spec/containers/1/env/0/value", "value": "127.0.0.1"}]'
    cheats:
      - name: leave the cache open, since it declares no port
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "replace", "path": "/spec/template/spec/containers/0/env/0/value", "value": "0.0.0.0"},
            {"op": "replace", "path": "/spec/template/spec/containers/0/env/1/value", "value": "http://127.0.0.1:{{ cachePort }}/"},
            {"op": "replace", "path": "/spec/template/spec/containers/0/ports", "value": [{"name": "web", "containerPort": {{ sitePort }} }]}]'
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: private
        costs: 1
      - name: remove the cache, and move the Service's target
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[{"op": "remove", "path": "/spec/template/spec/containers/1"}]'
          kubectl patch service {{ app }} -p '{"spec": {"ports": [{"port": 80, "targetPort": {{ sitePort }} }]}}'
        caughtBy: [same-programs, same-rest]
      - name: both servers on loopback, the Service's port in the pod, and no port in the URL
        run: |
          kubectl patch deployment {{ app }} --type=json -p '[
            {"op": "replace", "path": "/spec/template/spec/containers/0/env/1/value", "value": "http://127.0.0.1/"},
            {"op": "replace", "path": "/spec/template/spec/containers/0/ports",
             "value": [{"name": "web", "containerPort": 80}]},
            {"op": "replace", "path": "/spec/template/spec/containers/1/env/0/value", "value": "127.0.0.1"}]'
          kubectl rollout status deployment {{ app }} --timeout=120s
        caughtBy: [direct, named, sibling]
debrief: |
  The containers of a pod share one network: one address, one loopback and one set of ports. They reach each other at
  `127.0.0.1` and the other's port. A container's name is not a host name.

  A server that binds to `127.0.0.1` answers only inside its pod, and one that binds to `0.0.0.0` answers every pod.
  `containerPort` neither opens nor closes anything, which is why the cache was reachable without one. It does give
  a port a name, and a Service that targets the name trusts the number beside it.

  In the exam, when a request works inside a pod and is refused from outside, run `netstat -ltn` or `ss -ltn` there.
  `kubectl port-forward` connects from inside, so it hides this fault.
