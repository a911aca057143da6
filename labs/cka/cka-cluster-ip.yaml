format: 1
title: One address for two ports
domain: networking
topics: [services]
minutes: 5
docs: https://kubernetes.io/docs/concepts/services-networking/service/
vars:
  app: {pick: [ledger, catalog, tickets, parcels]}
  live: {pick: [live, stable, current]}
  service: "{{ app }}-internal"
  web_port: {pick: [80, 81, 88]}
  stats_port: {pick: [9090, 9100, 9200]}
  web_target: {between: [8010, 8090], step: 10}
  stats_target: {between: [7010, 7090], step: 10}
setup: [cka-cluster-ip.yaml]
outcome:
  - pods: deployment/{{ app }}
    ready: true
steps:
  - id: task
    text: |
      Create a Service `{{ service }}` of type ClusterIP for the pods of the Deployment `{{ app }}`.

      - Requests to its port {{ web_port }} must reach the container port named `web`.
      - Requests to its port {{ stats_port }} must reach the container port named `stats`.
      - Its selector must leave out the pods of `{{ app }}-preview`, which will be scaled up later.

      Keep both Deployments, and do not change their pod templates. Write no endpoints by hand.
    checks:
      - id: web
        says: Port {{ web_port }} of the Service reaches `web`
        points: 2
        pods: deployment/{{ app }}
        connects: {to: "service/{{ service }}", port: "{{ web_port }}", path: /, body: "{{ app }} {{ live }} site"}
      - id: stats
        says: Port {{ stats_port }} of the Service reaches `stats`
        points: 2
        pods: deployment/{{ app }}
        connects: {to: "service/{{ service }}", port: "{{ stats_port }}", path: /, body: "{{ app }} {{ live }} stats"}
      - id: selection
        says: It is a ClusterIP Service that selects the pods of `{{ app }}`, and not those of the preview
        points: 2
        conceal: true
        all:
          # With the templates guarded, `track` is the one label that tells the two apart.
          - object: service/{{ service }}
            fields: {spec.type: ClusterIP, spec.clusterIP: {not: None}, spec.selector.track: "{{ live }}"}
          - pods: service/{{ service }}
            exists: true
    guards:
      - id: same-deployments
        says: Both Deployments keep their pod templates
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [spec.template]}
          - unchanged: {object: "deployment/{{ app }}-preview", fields: [spec.template]}
      - id: real-endpoints
        says: The Service has no hand-written endpoints
        object: endpointslices -l kubernetes.io/service-name={{ service }},endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io
        absent: true
    hints:
      - Compare the selectors in `kubectl get deployments -o wide`. A Service with several ports must name each.
      - |
        Run `kubectl expose deployment {{ app }} --name={{ service }} --port={{ web_port }} --target-port=web`, then add
        the second port with `kubectl edit service {{ service }}`.
    solutions:
      - name: expose the Deployment, then list both ports by name
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --port={{ web_port }} --target-port=web
          kubectl patch service {{ service }} --type=merge -p '{"spec": {"ports": [
            {"name": "web", "port": {{ web_port }}, "targetPort": "web"},
            {"name": "stats", "port": {{ stats_port }}, "targetPort": "stats"}]}}'
      - name: create it with numbered ports, then set its selector
        run: |
          kubectl create service clusterip {{ service }} \
            --tcp={{ web_port }}:{{ web_target }} --tcp={{ stats_port }}:{{ stats_target }}
          kubectl set selector service {{ service }} app={{ app }},track={{ live }}
    cheats:
      - name: select by the shared label only
        run: |
          kubectl create service clusterip {{ service }} \
            --tcp={{ web_port }}:{{ web_target }} --tcp={{ stats_port }}:{{ stats_target }}
          kubectl set selector service {{ service }} app={{ app }}
        caughtBy: selection
      - name: delete the preview
        run: kubectl delete deployment {{ app }}-preview
        caughtBy: same-deployments
      - name: target ports that the pod lacks, and write the endpoints by hand
        run: |
          kubectl expose deployment {{ app }} --name={{ service }} --port={{ web_port }}
          kubectl patch service {{ service }} --type=merge -p '{"spec": {"ports": [
            {"name": "web", "port": {{ web_port }}, "targetPort": "http"},
            {"name": "stats", "port": {{ stats_port }}, "targetPort": "metrics"}]}}'
          kubectl apply -f - <<END
          apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata:
            name: by-hand
            labels: {kubernetes.io/service-name: "{{ service }}"}
          addressType: IPv4
          ports: [{name: web, port: {{ web_target }} }, {name: stats, port: {{ stats_target }} }]
          endpoints:
            - addresses: ["$(kubectl get pods -l app={{ app }} -o jsonpath='{.items[0].status.podIP}')"]
          END
        caughtBy: real-endpoints
      - name: cross the two target ports
        run: |
          kubectl create service clusterip {{ service }} \
            --tcp={{ web_port }}:{{ stats_target }} --tcp={{ stats_port }}:{{ web_target }}
          kubectl set selector service {{ service }} app={{ app }},track={{ live }}
        caughtBy: [web, stats]
    acceptedMutants:
      - mutant: "bent service/*: ports.name has a letter added*"
        because: The text names the containers' ports, and not the Service's.
      - mutant: "incomplete service/*: selector.app left out"
        because: "`track` alone selects the same pods."
debrief: |
  A Service knows nothing of Deployments: it sends to every Ready pod that has all the labels in its selector.
  Both Deployments label their pods `app={{ app }}`, so only `track={{ live }}` keeps the preview out.

  `port` is what clients dial, and `targetPort` is where the pod listens, by number or by name.

  In the exam, start from `kubectl expose deployment`, which copies the Deployment's selector.
  `kubectl create service` selects `app=` the Service's own name, which is rarely what you want.
