format: 1
title: A canary behind a Gateway
domain: networking
topics: [gateway]
minutes: 9
docs: https://kubernetes.io/docs/concepts/services-networking/gateway/
needs: [cluster-wide]
wants: [ingress]
vars:
  class: "{% if podlab.has.ingress %}traefik{% else %}podlab-gateway{% endif %}"
  site: {pick: [maps, recipes, forum]}
  host: "{{ site }}.example.com"
  gateway: {pick: [edge, front-door, public]}
  listen: {pick: [80, 8080]}
  # None is a path of the Ingress task, whose requests a route with no host name would take in an exam.
  prefix: {pick: [/rpc, /graphql]}
  api_port: {between: [8100, 8500], step: 100}
  header: {pick: [x-audience, x-channel]}
  share: {pick: [10, 20, 25, 30]}
setup:
  - {apply: gateway-api.yaml, ifAbsent: true}
  - cka-gateway.yaml
  - {apply: cka-gateway-pods.yaml, onlyWith: ingress}
outcome:
  - object: gatewayclass/{{ class }}
    exists: true
  - {onlyWith: ingress, pods: "deployment/backends", ready: true}
  - {onlyWith: ingress, pods: "deployment/client", ready: true}
steps:
  - id: task
    text: |
      Create a Gateway `{{ gateway }}` of the class `{{ class }}`, with an HTTP listener on port {{ listen }} for
      the host name `{{ host }}`. Attach an HTTPRoute `{{ site }}` to it, which sends that host's
      requests to the ports of these Services:

      - `{{ prefix }}` and every path below it go to `{{ site }}-api`, whatever their headers.
      - Other requests with the header `{{ header }}: testers` all go to `{{ site }}-canary`.
      - Of the rest, {{ share }}% go to `{{ site }}-canary` and {{ 100 - share }}% to `{{ site }}-stable`.

      {% if podlab.has.ingress -%}
      Do not change the Services or the Deployments. Each backend answers with its name. To test, take the address from
      `kubectl get gateway`, and run `kubectl exec deployment/client -- curl -s -H 'Host: {{ host }}' ADDRESS:{{ listen }}`.
      {%- else -%}
      Do not change the Services. No controller runs: the result is judged from what the objects mean.
      {%- endif %}
    checks:
      - id: gateway
        says: The Gateway has the class, and an HTTP listener on port {{ listen }} for `{{ host }}`
        object: gateway/{{ gateway }}
        fields:
          spec.gatewayClassName: "{{ class }}"
          "spec.listeners[?@.protocol=='HTTP' && @.port=={{ listen }} && @.hostname=='{{ host }}'].name": {set: true}
      - id: prefix
        says: "`{{ prefix }}` and the paths below it go to `{{ site }}-api`"
        object: httproute/{{ site }}
        all:
          - routeTable:
              gateway: "{{ gateway }}"
              host: "{{ host }}"
              rows: [{prefix: "{{ prefix }}", to: "{{ site }}-api", port: "{{ api_port }}"}]
          - not: {routes: {host: "{{ host }}", path: /about, to: "{{ site }}-api", port: "{{ api_port }}"}}
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [gateway]
            pods: deployment/client
            connects:
              to: gateway/{{ gateway }}
              port: "{{ listen }}"
              hostName: "{{ host }}"
              path: "{{ prefix }}/v2/items"
              body: api
      - id: header
        says: Other requests with `{{ header }}` set to `testers` all go to `{{ site }}-canary`
        points: 2
        object: httproute/{{ site }}
        all:
          - routes:
              gateway: "{{ gateway }}"
              host: "{{ host }}"
              path: /about/team
              headers: {"{{ header }}": testers}
              to: "{{ site }}-canary"
              port: 80
          - not:
              routes: {host: "{{ host }}", path: /about/team, headers: {"{{ header }}": other}, to: "{{ site }}-canary", port: 80}
          - once: [prefix]
            routeTable:
              gateway: "{{ gateway }}"
              host: "{{ host }}"
              rows: [&api {prefix: "{{ prefix }}"}, {headers: {"{{ header }}": testers}, to: "{{ site }}-canary", port: 80}]
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [gateway]
            pods: deployment/client
            connects:
              to: gateway/{{ gateway }}
              port: "{{ listen }}"
              hostName: "{{ host }}"
              path: "/about/team"
              headers: {"{{ header }}": testers}
              body: canary
      - id: split
        says: The rest is split {{ 100 - share }} to {{ share }} between `{{ site }}-stable` and `{{ site }}-canary`
        points: 2
        object: httproute/{{ site }}
        all:
          - routes: {gateway: "{{ gateway }}", host: "{{ host }}", path: /, to: "{{ site }}-stable", port: 80, share: "{{ 100 - share }}"}
          - routes: {gateway: "{{ gateway }}", host: "{{ host }}", path: /about/team, to: "{{ site }}-canary", port: 80, share: "{{ share }}"}
          - says: That holds for every other request
            once: [prefix, header]
            all:
              - routeTable:
                  gateway: "{{ gateway }}"
                  host: "{{ host }}"
                  rows: [*api, &testers {headers: {"{{ header }}": testers}}, {to: "{{ site }}-stable", port: 80, share: "{{ 100 - share }}"}]
              - routeTable:
                  gateway: "{{ gateway }}"
                  host: "{{ host }}"
                  rows: [*api, *testers, {to: "{{ site }}-canary", port: 80, share: "{{ share }}"}]
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [gateway]
            pods: deployment/client
            connects:
              to: gateway/{{ gateway }}
              port: "{{ listen }}"
              hostName: "{{ host }}"
              path: "/"
              body: {oneOf: [stable, canary]}
    guards:
      - id: same-services
        says: The Services are unchanged
        all:
          - unchanged: {object: "service/{{ site }}-stable", fields: [spec.selector, spec.ports]}
          - unchanged: {object: "service/{{ site }}-canary", fields: [spec.selector, spec.ports]}
          - unchanged: {object: "service/{{ site }}-api", fields: [spec.selector, spec.ports]}
      - id: same-pods
        says: The Deployments are unchanged
        onlyWith: ingress
        all:
          - unchanged: {object: "deployment/backends", fields: [spec.replicas, spec.template]}
          - unchanged: {object: "deployment/client", fields: [spec.replicas, spec.template]}
    hints:
      - See `kubectl get services`, `kubectl explain gateway.spec.listeners` and `kubectl explain httproute.spec --recursive`.
      - |
        Write both objects as `gateway.networking.k8s.io/v1`, and `kubectl apply -f` them. The route names the Gateway in
        `parentRefs`, and has three rules: one matches a `path`, one `headers`, and one has two `backendRefs` with a `weight` each.
    solutions:
      - name: three rules, with the weights as percentages
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          metadata:
            name: {{ gateway }}
          spec:
            gatewayClassName: {{ class }}
            listeners:
              - {name: http, protocol: HTTP, port: {{ listen }}, hostname: {{ host }} }
          ---
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata:
            name: {{ site }}
          spec:
            parentRefs:
              - name: {{ gateway }}
            hostnames: [{{ host }}]
            rules:
              - matches:
                  - path: {type: PathPrefix, value: {{ prefix }} }
                backendRefs:
                  - {name: {{ site }}-api, port: {{ api_port }} }
              - matches:
                  - headers:
                      - {name: {{ header }}, value: testers}
                backendRefs:
                  - {name: {{ site }}-canary, port: 80}
              - backendRefs:
                  - {name: {{ site }}-stable, port: 80, weight: {{ 100 - share }} }
                  - {name: {{ site }}-canary, port: 80, weight: {{ share }} }
          END
      - name: attach to the listener by name, with the rules in another order and other weights
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          metadata:
            name: {{ gateway }}
          spec:
            gatewayClassName: {{ class }}
            listeners:
              - {name: web, protocol: HTTP, port: {{ listen }}, hostname: {{ host }} }
          ---
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata:
            name: {{ site }}
          spec:
            parentRefs:
              - {name: {{ gateway }}, sectionName: web}
            rules:
              - backendRefs:
                  - {name: {{ site }}-canary, port: 80, weight: {{ share * 10 }} }
                  - {name: {{ site }}-stable, port: 80, weight: {{ 1000 - share * 10 }} }
              - matches:
                  - headers:
                      - {type: Exact, name: {{ header }}, value: testers}
                backendRefs:
                  - {name: {{ site }}-canary, port: 80}
              - matches:
                  - path: {value: {{ prefix }} }
                backendRefs:
                  - {name: {{ site }}-api, port: {{ api_port }} }
          END
    cheats:
      - name: a route that is attached to nothing
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata:
            name: {{ site }}
          spec:
            hostnames: [{{ host }}]
            rules:
              - backendRefs:
                  - {name: {{ site }}-stable, port: 80, weight: {{ 100 - share }} }
                  - {name: {{ site }}-canary, port: 80, weight: {{ share }} }
          END
        caughtBy: split
      - name: mix the pods behind one Service
        run: kubectl set selector service {{ site }}-stable app={{ site }}
        caughtBy: same-services
      - name: stop the backends
        onlyWith: ingress
        run: kubectl scale deployment backends --replicas=0
        caughtBy: same-pods
      - name: a listener for every host, an exact path, and a mistyped header value
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          metadata: {name: {{ gateway }} }
          spec:
            gatewayClassName: {{ class }}
            listeners: [{name: http, protocol: HTTP, port: {{ listen }} }]
          ---
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata: {name: {{ site }} }
          spec:
            parentRefs: [{name: {{ gateway }} }]
            hostnames: [{{ host }}]
            rules:
              - matches: [{path: {type: Exact, value: {{ prefix }} } }]
                backendRefs: [{name: {{ site }}-api, port: {{ api_port }} }]
              - matches: [{headers: [{name: {{ header }}, value: tester}]}]
                backendRefs: [{name: {{ site }}-canary, port: 80}]
              - backendRefs:
                  - {name: {{ site }}-stable, port: 80, weight: {{ 100 - share }} }
                  - {name: {{ site }}-canary, port: 80, weight: {{ share }} }
          END
        caughtBy: [gateway, prefix, header]
debrief: |
  A GatewayClass names a controller, a Gateway says where traffic comes in, and an HTTPRoute says where it goes.
  A route does nothing until its `parentRefs` name a Gateway with a listener that admits it.

  Among the rules that match, an exact path wins, then the longest prefix, and only later the most headers. That is
  why `{{ prefix }}` beats the header rule in any order. Weights are parts of their sum, and need not add up to 100.

  The Gateway API is an add-on. Unless the cluster had it already, the kinds here are podlab's cut-down
  definitions, which check less than the real ones. kubectl has no generator for them, so in the exam copy the Gateway and the HTTPRoute from the documentation.
