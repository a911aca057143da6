format: 1
title: Two ways into a closed namespace
domain: networking
topics: [network-policies]
minutes: 7
docs: https://kubernetes.io/docs/concepts/services-networking/network-policies/
wants: [network-policy]
vars:
  store: {pick: [orders-db, stock-db, users-db]}
  client: {pick: [checkout, planner, importer]}
  team: {pick: [sre, platform, insight]}
  role: {pick: [scraper, collector]}
  port: {pick: [3306, 5432, 6379]}
  metrics: {pick: [9104, 9121, 9187]}
setup:
  - cka-policy-ingress.yaml
  - {apply: cka-policy-ingress-pods.yaml, onlyWith: network-policy}
outcome:
  - object: networkpolicy/default-deny
    exists: true
  - {onlyWith: network-policy, pods: "deployment/{{ store }}", ready: true}
  - {onlyWith: network-policy, pods: "deployment/{{ client }}", ready: true}
  - {onlyWith: network-policy, pods: "deployment/other", ready: true}
steps:
  - id: task
    text: |
      The NetworkPolicy `default-deny` closes this namespace to incoming traffic. Open two ways into
      the pods labelled `app={{ store }}`, and nothing else:

      - TCP port {{ port }}, from pods labelled `app={{ client }}` in this namespace.
      - TCP port {{ metrics }}, from pods labelled `role={{ role }}` in any namespace labelled `team={{ team }}`.

      Keep `default-deny` as it is, and do not restrict outgoing traffic.
      {% if podlab.has.networkPolicy -%}
      Do not change the Deployments. To test the first way, take the address of the `{{ store }}` pod from
      `kubectl get pods -o wide`, and run `wget -qO- -T 2 ADDRESS:{{ port }}` in `{{ client }}` and in `other`.
      {%- else -%}
      No such pods run yet: the result is judged from what the policies mean.
      {%- endif %}
    # Each check leaves the other's port and peers alone, so that a slip costs its points once.
    checks:
      - id: client
        says: "`{{ client }}` may reach port {{ port }} of `{{ store }}`, and that way is no wider"
        points: 3
        all:
          - traffic:
              direction: ingress
              atLeast: [&client {pods: "app={{ store }}", peers: "app={{ client }}", ports: ["{{ port }}"]}]
          - says: No further way is open
            traffic:
              direction: ingress
              atMost:
                - *client
                - &metricsPort {pods: "app={{ store }}", ports: ["{{ metrics }}"]}
                - &readers {pods: "app={{ store }}", peers: "role={{ role }}", namespaces: "team={{ team }}"}
          - onlyWith: network-policy
            lag: 20s
            all:
              - {pods: "deployment/{{ client }}", connects: {to: "deployment/{{ store }}", port: "{{ port }}"}}
              - {pods: deployment/other, connects: {to: "deployment/{{ store }}", port: "{{ port }}", works: false}}
      - id: metrics
        says: The {{ team }} team's `{{ role }}` pods may reach port {{ metrics }} of `{{ store }}`, and that way is no wider
        points: 3
        all:
          - says: They may reach that port, and strangers may not
            traffic:
              direction: ingress
              among: *metricsPort
              atLeast:
                - &metrics {pods: "app={{ store }}", peers: "role={{ role }}", namespaces: "team={{ team }}", ports: ["{{ metrics }}"]}
              atMost: [*metrics, {peers: "app={{ client }}"}]
          - says: They may reach no other port
            traffic: {direction: ingress, among: *readers, atMost: [*metrics, {ports: ["{{ port }}"]}]}
          - says: Only the two ways are open
            once: [client]
            traffic: {direction: ingress, atMost: [*client, *metrics]}
    guards:
      - id: still-closed
        says: "`default-deny` is unchanged"
        unchanged: {object: networkpolicy/default-deny, fields: [spec]}
      - id: egress-open
        says: Outgoing traffic is not restricted
        traffic: {direction: egress, atLeast: [{}]}
      - id: same-pods
        says: The Deployments are unchanged
        onlyWith: network-policy
        all:
          - unchanged: {object: "deployment/{{ store }}", fields: [spec.replicas, spec.template]}
          - unchanged: {object: "deployment/{{ client }}", fields: [spec.replicas, spec.template]}
          - unchanged: {object: "deployment/other", fields: [spec.replicas, spec.template]}
    hints:
      - See `kubectl explain networkpolicy.spec.ingress`. Within a rule, every source may use every port.
      - |
        Write one policy that selects `app: {{ store }}`, with two rules, and `kubectl apply -f` it. In the second rule,
        `namespaceSelector` and `podSelector` belong to the same item of `from`: one dash, not two.
    solutions:
      - name: one policy with two rules
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: {{ store }}
          spec:
            podSelector:
              matchLabels: {app: {{ store }} }
            policyTypes: [Ingress]
            ingress:
              - from:
                  - podSelector:
                      matchLabels: {app: {{ client }} }
                ports:
                  - port: {{ port }}
              - from:
                  - namespaceSelector:
                      matchLabels: {team: {{ team }} }
                    podSelector:
                      matchLabels: {role: {{ role }} }
                ports:
                  - port: {{ metrics }}
          END
      - name: a policy for each way
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: allow-client
          spec:
            podSelector:
              matchLabels: {app: {{ store }} }
            ingress:
              - from:
                  - namespaceSelector:
                      matchLabels: {kubernetes.io/metadata.name: {{ namespace }} }
                    podSelector:
                      matchLabels: {app: {{ client }} }
                ports:
                  - {protocol: TCP, port: {{ port }} }
          ---
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: allow-metrics
          spec:
            podSelector:
              matchLabels: {app: {{ store }} }
            ingress:
              - from:
                  - namespaceSelector:
                      matchExpressions:
                        - {key: team, operator: In, values: [{{ team }}]}
                    podSelector:
                      matchLabels: {role: {{ role }} }
                ports:
                  - {protocol: TCP, port: {{ metrics }} }
          END
    cheats:
      - name: the namespace or the pod label, where both are needed
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: {{ store }}
          spec:
            podSelector:
              matchLabels: {app: {{ store }} }
            ingress:
              - from:
                  - namespaceSelector:
                      matchLabels: {team: {{ team }} }
                  - podSelector:
                      matchLabels: {role: {{ role }} }
                ports:
                  - port: {{ metrics }}
          END
        caughtBy: metrics
      - name: turn the default around
        run: |
          kubectl patch networkpolicy default-deny --type=merge -p '{"spec": {"policyTypes": ["Egress"]}}'
        caughtBy: still-closed
      - name: leave the source out of one rule
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: {{ store }}
          spec:
            podSelector:
              matchLabels: {app: {{ store }} }
            ingress:
              - ports:
                  - port: {{ port }}
              - from:
                  - namespaceSelector:
                      matchLabels: {team: {{ team }} }
                    podSelector:
                      matchLabels: {role: {{ role }} }
                ports:
                  - port: {{ metrics }}
          END
        caughtBy: client
        costs: 3
      - name: open both ways into every pod
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: {{ store }}
          spec:
            podSelector: {}
            ingress:
              - from:
                  - podSelector:
                      matchLabels: {app: {{ client }} }
                ports:
                  - port: {{ port }}
              - from:
                  - namespaceSelector:
                      matchLabels: {team: {{ team }} }
                    podSelector:
                      matchLabels: {role: {{ role }} }
                ports:
                  - port: {{ metrics }}
          END
        caughtBy: client
        costs: 3
      - name: take the store's pods away, so that nothing can reach them
        onlyWith: network-policy
        run: kubectl scale deployment {{ store }} --replicas=0
        caughtBy: same-pods
      - name: keep the example's Egress among the policy types
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: {{ store }}
          spec:
            podSelector:
              matchLabels: {app: {{ store }} }
            policyTypes: [Ingress, Egress]
            ingress:
              - from: [{podSelector: {matchLabels: {app: {{ client }} } } }]
                ports: [{port: {{ port }} }]
              - from:
                  - namespaceSelector: {matchLabels: {team: {{ team }} } }
                    podSelector: {matchLabels: {role: {{ role }} } }
                ports: [{port: {{ metrics }} }]
          END
        caughtBy: egress-open
debrief: |
  Policies only add. Once any policy selects a pod for ingress, the pod accepts what some rule allows and nothing
  else, so `default-deny` can stay while a second policy opens the two ways.

  Items of `from` are alternatives, and the selectors within one item must both match. With a dash before each,
  the rule would admit every pod of the {{ team }} team, and every `{{ role }}` pod of this namespace. A `podSelector` alone
  means the policy's own namespace. Each source needs its own rule, or both could use both ports.

  kubectl has no generator for policies. In the exam, copy the example from the documentation, cut it down, and
  read it back with `kubectl describe networkpolicy`.
