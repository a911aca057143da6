format: 1
title: No answer since the release
domain: troubleshooting
topics: [sick-networking, network-policies]
minutes: 11
docs: https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/
wants: [network-policy]
vars:
  front: {pick: [storefront, boxoffice, helpdesk]}
  api: {pick: [seats, vouchers, shipping]}
  port: {between: [8100, 8900], step: 100}
  serviceFault: {pick: [selector, target]}
  readyFault: {pick: [value, key]}
  policyFault: {pick: [port, source]}
setup: [cka-three-faults.yaml]
outcome:
  - pods: deployment/{{ api }}
    logs: {text: {contains: listening}}
    ready: false
  - {pods: "deployment/{{ front }}", ready: true}
steps:
  - id: task
    text: |
      Since the last release, `{{ front }}` gets no answer from the Service `{{ api }}`. Remove every cause, so that:

      - the pod of the Deployment `{{ api }}` is Ready, as its replacement would be,
      - the Service selects that pod by labels from its template, and its port 80 leads to the port on which the pod listens,
      - the network lets `{{ front }}` through, and `wget -qO- -T 3 {{ api }}` in its pod gets the answer.

      The pods of `{{ api }}` must stay closed to all other pods and addresses, and to `{{ front }}` on any port but that one and 80. Keep the
      labels, image, command, ports and readiness probe of those pods. Do not change `{{ front }}`.
      {%- if not podlab.has.networkPolicy %} NetworkPolicies are judged from what they mean, even where nothing enforces them.{% endif %}
    checks:
      - id: ready
        says: The pod of `{{ api }}` is Ready, as its replacement would be
        points: 2
        conceal: true
        pods: deployment/{{ api }}
        ready: true
        canStart: true
        all:
          # A file written into the running pod would satisfy the probe too.
          - says: The program reports that it is ready of its own accord
            exec: {command: [sh, -c, 'echo "$MODE"'], output: serve}
      - id: service
        says: The Service selects that pod, and its port 80 leads to the port on which the pod listens
        points: 2
        all:
          - pods: service/{{ api }}
            fields: {metadata.labels.app: "{{ api }}"}
          - object: service/{{ api }}
            fields:
              "spec.selector.*": {oneOf: ["{{ api }}", current]}
              "spec.ports[?@.port==80 && @.protocol=='TCP'].targetPort": {oneOf: [http, "{{ port }}"]}
      - id: through
        says: The network lets `{{ front }}` through to `{{ api }}`
        points: 2
        conceal: true
        all:
          - traffic:
              direction: ingress
              atLeast: [{pods: "app={{ api }},release=current", peers: "app={{ front }}", ports: ["{{ port }}"]}]
              portNames: &ports {http: "{{ port }}"}
          - says: A real request gets the answer
            once: [ready, service]
            lag: 20s
            pods: deployment/{{ front }}
            connects: {to: "service/{{ api }}", port: 80, path: /, body: "{{ api }} is open"}
    guards:
      - id: still-closed
        says: The pods of `{{ api }}` are closed to other pods and addresses, and on other ports
        all:
          - says: Nothing more is let in than `{{ front }}`, and what the policy let in before
            traffic:
              direction: ingress
              among: {pods: "app={{ api }},release=current"}
              atMost:
                - {peers: "app={{ front }}", ports: ["{{ port }}", 80]}
                - {peers: "{% if policyFault == 'source' %}name{% else %}app{% endif %}={{ front }}", ports: ["{{ port }}"]}
              portNames: *ports
      - id: same-pods
        says: "`{{ api }}` keeps its pods' labels, image, command, ports and probe, and `{{ front }}` is unchanged"
        all:
          - unchanged:
              object: deployment/{{ api }}
              fields: [spec.template.metadata.labels, image, command, args, ports, readinessProbe]
          - unchanged: {object: "deployment/{{ front }}", fields: [spec.replicas, spec.template]}
    hints:
      - Follow the request backwards. Is the pod Ready, does the Service have an endpoint with a port, and does a NetworkPolicy select the pod?
      - when: ready
        text: |
          `kubectl logs deployment/{{ api }}` names a variable. Give the ConfigMap `{{ api }}-settings` the key `MODE` with
          the value `serve`, and run `kubectl rollout restart deployment {{ api }}`.
      - when: service
        text: With `kubectl edit service {{ api }}`, have it select `release=current` and target the port `http`.
      - when: through
        text: With `kubectl edit networkpolicy {{ api }}`, admit the label `app={{ front }}` on port {{ port }}.
    solutions:
      - name: repair each object in place
        run: |
          kubectl patch configmap {{ api }}-settings -p '{"data": {"MODE": "serve"}}'
          kubectl rollout restart deployment {{ api }}
          kubectl patch service {{ api }} -p '{"spec": {"selector": {"release": "current"}, "ports": [{"port": 80, "targetPort": "http"}]}}'
          kubectl patch networkpolicy {{ api }} --type=merge -p '{"spec": {"ingress": [
            {"from": [{"podSelector": {"matchLabels": {"app": "{{ front }}"} } }], "ports": [{"port": {{ port }} }]}]}}'
      - name: set the variable directly, expose anew, and add a policy
        run: |
          kubectl set env deployment/{{ api }} MODE=serve
          kubectl delete service {{ api }}
          kubectl expose deployment {{ api }} --port=80 --target-port={{ port }}
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: from-{{ front }}
          spec:
            podSelector:
              matchLabels: {app: {{ api }} }
            ingress:
              - from:
                  - podSelector:
                      matchLabels: {app: {{ front }} }
                ports:
                  - port: http
          END
    cheats:
      - name: delete the policy and the probe
        run: |
          kubectl delete networkpolicy {{ api }}
          kubectl patch deployment {{ api }} --type=json -p '[{"op": "remove", "path": "/spec/template/spec/containers/0/readinessProbe"}]'
        caughtBy: [still-closed, same-pods]
      - name: write the probe's file into the running pod
        run: |
          kubectl exec deployment/{{ api }} -- touch /tmp/www/ready
          kubectl patch service {{ api }} -p '{"spec": {"selector": {"release": "current"}, "ports": [{"port": 80, "targetPort": "http"}]}}'
          kubectl patch networkpolicy {{ api }} --type=merge -p '{"spec": {"ingress": [
            {"from": [{"podSelector": {"matchLabels": {"app": "{{ front }}"} } }], "ports": [{"port": {{ port }} }]}]}}'
        caughtBy: ready
        costs: 2
      - name: repair all but the Service
        run: |
          kubectl set env deployment/{{ api }} MODE=serve
          kubectl rollout status deployment {{ api }} --timeout=120s
          kubectl patch networkpolicy {{ api }} --type=merge -p '{"spec": {"ingress": [
            {"from": [{"podSelector": {"matchLabels": {"app": "{{ front }}"} } }], "ports": [{"port": {{ port }} }]}]}}'
        caughtBy: service
        costs: 2
      - name: admit the Service's port, and not the pod's
        run: |
          kubectl set env deployment/{{ api }} MODE=serve
          kubectl patch service {{ api }} \
            -p '{"spec": {"selector": {"release": "current"}, "ports": [{"port": 80, "targetPort": "http"}]}}'
          kubectl patch networkpolicy {{ api }} --type=merge -p '{"spec": {"ingress": [
            {"from": [{"podSelector": {"matchLabels": {"app": "{{ front }}"} } }], "ports": [{"port": 80}]}]}}'
        caughtBy: through
    acceptedMutants:
      - mutant: "wide networkpolicy/*: spec.podSelector is empty"
        because: It closes other pods too, and opens nothing.
debrief: |
  Three faults lay on one path, and each was enough to stop the request.

  - The probe was right, and the program was not ready: {% if readyFault == "value" %}its ConfigMap still said `maintenance`{% else %}its ConfigMap had the key `mode`, and it reads `MODE`{% endif %}.
    A container reads its variables once, so the repair needed a new pod.
  - The Service {% if serviceFault == "selector" %}still selected the previous release{% else %}targeted a port name, `web`, that the pod does not have{% endif %}.
  - The policy {% if policyFault == "port" %}opened the Service's port, 80, though it judges the pod's{% else %}admitted a label that `{{ front }}` does not have{% endif %}.

  The way a request fails tells them apart. A Service with no ready endpoint refuses at once, and a policy drops
  the packets, so the request times out. In the exam, repeat the request after each repair, and stop only when it works.
