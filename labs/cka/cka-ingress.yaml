format: 1
title: One host, three Services
domain: networking
topics: [ingress]
minutes: 6
docs: https://kubernetes.io/docs/concepts/services-networking/ingress/
# Two copies at once would claim the same host.
needs: [alone]
wants: [ingress]
vars:
  site: {pick: [shop, library, travel]}
  host: "{{ site }}.example.com"
  api: {pick: [orders, search, accounts]}
  prefix: {pick: [/api, /rest, /data]}
  # Traefik would send a shorter exact path to the rule for `/`.
  exact: {pick: [/healthcheck, /status/live]}
  unserved_class: {pick: [edge, public]}
  class: "{% if podlab.has.ingress %}traefik{% else %}{{ unserved_class }}{% endif %}"
  api_port: {between: [8100, 8500], step: 100}
  status_port: {pick: [81, 8001]}
setup:
  - cka-ingress.yaml
  - {apply: cka-ingress-pods.yaml, onlyWith: ingress}
outcome:
  - object: secret/{{ site }}-cert
    exists: true
  - {onlyWith: ingress, pods: "deployment/backends", ready: true}
  - {onlyWith: ingress, pods: "deployment/client", ready: true}
steps:
  - id: task
    text: |
      Create an Ingress `{{ site }}` for the host `{{ host }}`. It must take no request for any other
      host. Send each request to the port named `http` of its Service:

      - `{{ prefix }}` and every path below it go to `{{ api }}`.
      - `{{ exact }}`, and no path below it, goes to `status`.
      - Every other path goes to `{{ site }}`.

      Give it the class `{{ class }}`, and TLS for that host with the Secret `{{ site }}-cert`.
      {% if podlab.has.ingress -%}
      Do not change the Services or the Deployments. Each backend answers with its name. To test, take the address
      from `kubectl get ingress`, and run `kubectl exec deployment/client -- curl -s -H 'Host: {{ host }}' ADDRESS/`.
      {%- else -%}
      Do not change the Services. No controller runs: the result is judged from what the rules mean.
      {%- endif %}
    checks:
      # By fields, so that these points do not depend on any one path being right.
      - id: class-and-tls
        says: It has the class `{{ class }}`, and TLS for the host with `{{ site }}-cert`
        points: 2
        object: ingress/{{ site }}
        fields:
          spec.ingressClassName: "{{ class }}"
          "spec.tls[?@.secretName=='{{ site }}-cert'].hosts[?@=='{{ host }}']": {set: true}
      - id: prefix
        says: "`{{ prefix }}` and the paths below it go to `{{ api }}`"
        points: 2
        object: ingress/{{ site }}
        all:
          - routeTable: {host: "{{ host }}", rows: [{prefix: "{{ prefix }}", to: "{{ api }}", port: "{{ api_port }}"}]}
          # One rule for every path earns nothing here. Beside the right rule, it is a slip for `rest` to judge.
          - any:
              - not: {routes: {host: "{{ host }}", path: /about/team, to: "{{ api }}", port: "{{ api_port }}"}}
              - fields: {"spec.rules[*].http.paths[?@.path=='{{ prefix }}' || @.path=='{{ prefix }}/'].path": {set: true}}
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [class-and-tls]
            pods: deployment/client
            connects: {to: "ingress/{{ site }}", port: 80, hostName: "{{ host }}", path: "{{ prefix }}/v2/items", body: "{{ api }}"}
      - id: exact
        says: "`{{ exact }}`, and no path below it, goes to `status`"
        object: ingress/{{ site }}
        all:
          - routes: {host: "{{ host }}", path: "{{ exact }}", to: status, port: "{{ status_port }}"}
          - any:
              - not: {routes: {host: "{{ host }}", path: "{{ exact }}/more", to: status, port: "{{ status_port }}"}}
              - routes: {host: "{{ host }}", path: /about/team, to: status, port: "{{ status_port }}"}
                fields: {"spec.rules[*].http.paths[?@.path=='{{ exact }}'].pathType": Exact}
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [class-and-tls]
            pods: deployment/client
            connects: {to: "ingress/{{ site }}", port: 80, hostName: "{{ host }}", path: "{{ exact }}", body: "status"}
      # Other hosts are judged here alone, so that a default backend costs its point once.
      - id: rest
        says: Every other path goes to `{{ site }}`, and no request for another host is taken
        object: ingress/{{ site }}
        all:
          - routes: {host: "{{ host }}", path: /, to: "{{ site }}", port: 80}
          - routes: {host: "{{ host }}", path: /about/team, to: "{{ site }}", port: 80}
          - routeTable: {host: "{{ host }}", rows: [], onlyThisHost: true}
          - once: [prefix, exact]
            routeTable:
              host: "{{ host }}"
              rows: [{prefix: "{{ prefix }}"}, {exact: "{{ exact }}"}, {to: "{{ site }}", port: 80}]
          - says: A real request gets the same answer
            onlyWith: ingress
            lag: 30s
            once: [class-and-tls]
            pods: deployment/client
            connects: {to: "ingress/{{ site }}", port: 443, hostName: "{{ host }}", path: "/about/team", body: "{{ site }}", tls: true}
    guards:
      - id: same-services
        says: The Services are unchanged
        all:
          - unchanged: {object: "service/{{ site }}", fields: [spec.selector, spec.ports]}
          - unchanged: {object: "service/{{ api }}", fields: [spec.selector, spec.ports]}
          - unchanged: {object: service/status, fields: [spec.selector, spec.ports]}
      - id: same-pods
        says: The Deployments are unchanged
        onlyWith: ingress
        all:
          - unchanged: {object: "deployment/backends", fields: [spec.replicas, spec.template]}
          - unchanged: {object: "deployment/client", fields: [spec.replicas, spec.template]}
    hints:
      - Read the examples in `kubectl create ingress --help`. A backend takes the Service's port, by number or by name.
      - |
        Run `kubectl create ingress {{ site }} --class={{ class }}` with three rules, such as
        `--rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert'`. A path without `*` is `Exact`.
    solutions:
      - name: generate it, with named ports
        run: |
          kubectl create ingress {{ site }} --class={{ class }} \
            --rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert' \
            --rule='{{ host }}{{ exact }}=status:http' \
            --rule='{{ host }}/*={{ site }}:http'
      - name: write it, with numbered ports and the shortest path first
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: Ingress
          metadata:
            name: {{ site }}
          spec:
            ingressClassName: {{ class }}
            tls:
              - hosts: [{{ host }}]
                secretName: {{ site }}-cert
            rules:
              - host: {{ host }}
                http:
                  paths:
                    - path: /
                      pathType: Prefix
                      backend:
                        service: {name: {{ site }}, port: {number: 80} }
                    - path: {{ prefix }}
                      pathType: Prefix
                      backend:
                        service: {name: {{ api }}, port: {number: {{ api_port }} } }
                    - path: {{ exact }}
                      pathType: Exact
                      backend:
                        service: {name: status, port: {number: {{ status_port }} } }
          END
    cheats:
      - name: a default backend, which takes every host
        run: |
          kubectl create ingress {{ site }} --class={{ class }} --default-backend={{ site }}:http \
            --rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert' \
            --rule='{{ host }}{{ exact }}=status:http'
        caughtBy: rest
        costs: 1
      - name: assume port 80, and move a Service to suit
        run: |
          kubectl create ingress {{ site }} --class={{ class }} --rule='{{ host }}{{ exact }}=status:80'
          kubectl patch service status --type=json -p '[{"op": "replace", "path": "/spec/ports/0/port", "value": 80}]'
        caughtBy: same-services
      - name: serve a second host too
        run: |
          kubectl create ingress {{ site }} --class={{ class }} \
            --rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert' \
            --rule='{{ host }}{{ exact }}=status:http' \
            --rule='{{ host }}/*={{ site }}:http' \
            --rule='www.{{ host }}/*={{ site }}:http'
        caughtBy: rest
        costs: 1
      - name: send every other path to the wrong Service
        run: |
          kubectl create ingress {{ site }} --class={{ class }} \
            --rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert' \
            --rule='{{ host }}{{ exact }}=status:http' \
            --rule='{{ host }}/*={{ api }}:http'
        caughtBy: rest
        costs: 1
      - name: the right rules, which an annotation keeps the controller from serving
        onlyWith: ingress
        run: |
          kubectl create ingress {{ site }} --class={{ class }} \
            --annotation traefik.ingress.kubernetes.io/router.entrypoints=websecure \
            --rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert' \
            --rule='{{ host }}{{ exact }}=status:http' \
            --rule='{{ host }}/*={{ site }}:http'
        caughtBy: prefix
      - name: the right rules, for a class that nothing serves
        run: |
          kubectl create ingress {{ site }} --class=nginx \
            --rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert' \
            --rule='{{ host }}{{ exact }}=status:http' \
            --rule='{{ host }}/*={{ site }}:http'
        caughtBy: class-and-tls
        costs: 2
      - name: stop the backends
        onlyWith: ingress
        run: kubectl scale deployment backends --replicas=0
        caughtBy: same-pods
      - name: a prefix in place of the exact path
        run: |
          kubectl create ingress {{ site }} --class={{ class }} \
            --rule='{{ host }}{{ prefix }}*={{ api }}:http,tls={{ site }}-cert' \
            --rule='{{ host }}{{ exact }}*=status:http' \
            --rule='{{ host }}/*={{ site }}:http'
        caughtBy: exact
debrief: |
  The longest matching path wins, whatever the order of the rules. `Prefix` matches whole segments, so `{{ prefix }}`
  takes `{{ prefix }}/v2` and not `{{ prefix }}x`. `Exact` matches the one path. A `defaultBackend`, or a rule with no host,
  also takes requests for every other host.

  A backend names a port of the Service, not of the pod. An Ingress does nothing until a controller for its class
  runs. {% if podlab.has.ingress %}Here that is Traefik, in `kube-system`.{% else %}There is none here.{% endif %}

  In the exam, `kubectl create ingress` writes all of it: `--rule='HOST/PATH*=SERVICE:PORT,tls=SECRET'`, where the
  `*` makes the path a `Prefix`.
