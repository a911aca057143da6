format: 1
title: The last site on an Ingress
domain: networking
topics: [gateway, ingress]
minutes: 10
docs: https://kubernetes.io/docs/concepts/services-networking/gateway/
needs: [cluster-wide]
wants: [ingress]
vars:
  class: "{% if podlab.has.ingress %}traefik{% else %}podlab-successor{% endif %}"
  site: {pick: [museum, theatre, archive]}
  host: "{{ site }}.example.org"
  gateway: {pick: [secure, entrance, outer]}
  issue: {pick: [tls, keypair, https]}
  secret: "{{ site }}-{{ issue }}"
  prefix: {pick: [/images, /assets, /downloads]}
  # Traefik would send a shorter exact path of an Ingress to the rule for `/`.
  exact: {pick: [/account/signin, /session/start]}
  media_port: {between: [8100, 8500], step: 100}
  login_port: {pick: [81, 8001]}
setup:
  - {apply: gateway-api.yaml, ifAbsent: true}
  - cka-ingress-to-gateway.yaml
  - {apply: cka-ingress-to-gateway-pods.yaml, onlyWith: ingress}
outcome:
  - {object: "gatewayclass/{{ class }}", exists: true}
  - {onlyWith: ingress, pods: deployment/backends, ready: true}
steps:
  - id: task
    text: |
      The Ingress `{{ site }}` serves one host over HTTPS. Move that site to the Gateway API.

      - Create a Gateway `{{ gateway }}` of the class `{{ class }}`. Give it an HTTPS listener on port 443 for the
        Ingress's host name, which ends TLS with the Ingress's Secret.
      - Attach an HTTPRoute `{{ site }}` to it. It must send every path to the same Service and port as the
        Ingress's rules do.
      - Once the route exists, delete the Ingress.

      {% if podlab.has.ingress -%}
      Do not change the Services, the Secret or the Deployment. Each backend answers with its name. To test, take the
      address from `kubectl get gateway`, and run
      `kubectl exec deployment/backends -- curl -sk --resolve HOST:443:ADDRESS https://HOST/`.
      {%- else -%}
      Do not change the Services or the Secret. No controller runs: the result is judged from what the objects mean.
      {%- endif %}
    checks:
      - id: gateway
        says: The Gateway has the class, and an HTTPS listener on port 443 with the Ingress's host name and Secret
        points: 2
        object: gateway/{{ gateway }}
        fields:
          spec.gatewayClassName: "{{ class }}"
          "spec.listeners[?@.protocol=='HTTPS' && @.port==443 && @.hostname=='{{ host }}' && @.tls.mode!='Passthrough'].tls.certificateRefs[?@.name=='{{ secret }}' && @.kind=='Secret' && (!@.namespace || @.namespace=='{{ namespace }}')].name": {set: true}
      - id: prefix
        says: "`{{ prefix }}` and the paths below it go where the Ingress sent them"
        object: httproute/{{ site }}
        all:
          - routeTable: {gateway: "{{ gateway }}", host: "{{ host }}", rows: [{prefix: "{{ prefix }}", to: media, port: "{{ media_port }}"}]}
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [gateway]
            pods: deployment/backends
            connects: {to: "gateway/{{ gateway }}", port: 443, tls: true, hostName: "{{ host }}", path: "{{ prefix }}/2/a.png", body: media}
      - id: exact
        says: "`{{ exact }}`, and no path below it, goes where the Ingress sent it"
        object: httproute/{{ site }}
        all:
          - routeTable: {gateway: "{{ gateway }}", host: "{{ host }}", rows: [{exact: "{{ exact }}", to: login, port: "{{ login_port }}"}]}
          - not: {routes: {host: "{{ host }}", path: "{{ exact }}/more", to: login}}
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [gateway]
            pods: deployment/backends
            connects: {to: "gateway/{{ gateway }}", port: 443, tls: true, hostName: "{{ host }}", path: "{{ exact }}", body: login}
      - id: rest
        says: Every other path goes where the Ingress sent it
        object: httproute/{{ site }}
        all:
          - routes: {gateway: "{{ gateway }}", host: "{{ host }}", path: /, to: pages, port: 80}
          - routes: {gateway: "{{ gateway }}", host: "{{ host }}", path: /visit/hours, to: pages, port: 80}
          - once: [prefix, exact]
            routeTable:
              gateway: "{{ gateway }}"
              host: "{{ host }}"
              rows: [{prefix: "{{ prefix }}"}, {exact: "{{ exact }}"}, {to: pages, port: 80}]
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [gateway]
            pods: deployment/backends
            connects: {to: "gateway/{{ gateway }}", port: 443, tls: true, hostName: "{{ host }}", path: /visit/hours, body: pages}
      - id: retired
        says: The HTTPRoute exists, and the Ingress is gone
        all:
          - {object: "httproute/{{ site }}", exists: true}
          - {object: "ingress/{{ site }}", absent: true}
    guards:
      - id: same-backends
        says: The Services and the Secret are unchanged
        all:
          - unchanged: {object: service/pages, fields: [spec.selector, spec.ports]}
          - unchanged: {object: service/media, fields: [spec.selector, spec.ports]}
          - unchanged: {object: service/login, fields: [spec.selector, spec.ports]}
          - unchanged: {object: "secret/{{ secret }}", fields: [data]}
      - id: same-pods
        says: The Deployment is unchanged
        onlyWith: ingress
        unchanged: {object: deployment/backends, fields: [spec.replicas, spec.template]}
    hints:
      - Read `kubectl get ingress {{ site }} -o yaml` and `kubectl explain gateway.spec.listeners.tls`. A route gives a port by number only.
      - |
        `kubectl apply -f` a Gateway whose listener has the `hostname` `{{ host }}` and names `{{ secret }}` in
        `tls.certificateRefs`, and an HTTPRoute with a rule for each path. `Prefix` becomes `PathPrefix`, and the port
        `http` of `media` is {{ media_port }}. Then run `kubectl delete ingress {{ site }}`.
    solutions:
      - name: a rule for each path, and then the Ingress goes
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          metadata:
            name: {{ gateway }}
          spec:
            gatewayClassName: {{ class }}
            listeners:
              - name: https
                protocol: HTTPS
                port: 443
                hostname: {{ host }}
                tls:
                  mode: Terminate
                  certificateRefs:
                    - name: {{ secret }}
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
                  - path: {type: PathPrefix, value: /}
                backendRefs:
                  - {name: pages, port: 80}
              - matches:
                  - path: {type: PathPrefix, value: {{ prefix }} }
                backendRefs:
                  - {name: media, port: {{ media_port }} }
              - matches:
                  - path: {type: Exact, value: {{ exact }} }
                backendRefs:
                  - {name: login, port: {{ login_port }} }
          END
          kubectl delete ingress {{ site }}
      - name: attach to the listener by name, and lean on the defaults
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          metadata: {name: {{ gateway }} }
          spec:
            gatewayClassName: {{ class }}
            listeners:
              - {name: site, protocol: HTTPS, port: 443, hostname: {{ host }}, tls: {certificateRefs: [{name: {{ secret }}, namespace: {{ namespace }} }]} }
          ---
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata: {name: {{ site }} }
          spec:
            parentRefs: [{name: {{ gateway }}, sectionName: site}]
            rules:
              - {matches: [{path: {type: Exact, value: {{ exact }} } }], backendRefs: [{name: login, port: {{ login_port }} }]}
              - {matches: [{path: {value: {{ prefix }} } }], backendRefs: [{name: media, port: {{ media_port }} }]}
              - {backendRefs: [{name: pages, port: 80}]}
          END
          kubectl delete ingress {{ site }}
    cheats:
      - name: plain HTTP, and a prefix for the exact path
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          metadata: {name: {{ gateway }} }
          spec:
            gatewayClassName: {{ class }}
            listeners: [{name: http, protocol: HTTP, port: 80, hostname: {{ host }} }]
          ---
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata: {name: {{ site }} }
          spec:
            parentRefs: [{name: {{ gateway }} }]
            rules:
              - {matches: [{path: {value: {{ exact }} } }], backendRefs: [{name: login, port: {{ login_port }} }]}
              - {matches: [{path: {value: {{ prefix }} } }], backendRefs: [{name: media, port: {{ media_port }} }]}
              - {backendRefs: [{name: pages, port: 80}]}
          END
          kubectl delete ingress {{ site }}
        caughtBy: [gateway, exact]
        costs: 3
      - name: take the whole site down
        run: kubectl delete ingress,services,deployments --all
        caughtBy: same-backends
      - name: the Service's first port, an exact path for the rest, and the Ingress left in place
        run: |
          kubectl apply -f - <<END
          apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          metadata: {name: {{ gateway }} }
          spec:
            gatewayClassName: {{ class }}
            listeners:
              - name: https
                protocol: HTTPS
                port: 443
                hostname: {{ host }}
                tls: {certificateRefs: [{name: {{ secret }} }]}
          ---
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata: {name: {{ site }} }
          spec:
            parentRefs: [{name: {{ gateway }} }]
            rules:
              - matches: [{path: {type: Exact, value: {{ exact }} } }]
                backendRefs: [{name: login, port: {{ login_port }} }]
              - {matches: [{path: {value: {{ prefix }} } }], backendRefs: [{name: media, port: 9090}]}
              - {matches: [{path: {type: Exact, value: /} }], backendRefs: [{name: pages, port: 80}]}
          END
        caughtBy: [prefix, rest, retired]
      - name: stop the backends
        onlyWith: ingress
        run: kubectl scale deployment backends --replicas=0
        caughtBy: same-pods
debrief: |
  An Ingress holds two things that the Gateway API keeps apart. The host name and the certificate go to a listener of
  the Gateway, and the paths go to an HTTPRoute. `Prefix` becomes `PathPrefix`, and `Exact` stays. A `backendRef`
  takes no port name, so `http` had to be looked up in the Service.

  In production, both run side by side until DNS points to the Gateway, and the Ingress goes last. Where one
  controller serves both, the Ingress can answer a test that was meant for the route, so test again after deleting it.

  In the exam, save the Ingress with `kubectl get ingress -o yaml` before you delete it. It is the only record of
  what the route must do.
