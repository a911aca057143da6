format: 1
title: Six proposals for one way in
domain: networking
topics: [network-policies]
minutes: 6
docs: https://kubernetes.io/docs/concepts/services-networking/network-policies/
wants: [network-policy]
vars:
  server: {pick: [pricing, loyalty, invoices]}
  client: {pick: [till, webshop, counter]}
  port: {between: [8100, 8900], step: 100}
  # The number of each proposal.
  right: {between: [1, 6]}
  either: "{{ (right + 2) % 6 + 1 }}"
  anywhere: "{{ right % 6 + 1 }}"
  ranged: "{{ (right + 4) % 6 + 1 }}"
  closed: "{{ (right + 3) % 6 + 1 }}"
  tiered: "{{ (right + 1) % 6 + 1 }}"
files:
  "proposals/proposal-{{ right }}.yaml": |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: proposal-{{ right }}
    spec:
      podSelector:
        matchLabels:
          app: {{ server }}
      policyTypes: [Ingress]
      ingress:
        - from:
            - podSelector:
                matchLabels:
                  app: {{ client }}
              namespaceSelector:
                matchLabels:
                  kubernetes.io/metadata.name: {{ namespace }}
          ports:
            - port: {{ port }}
  "proposals/proposal-{{ either }}.yaml": |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: proposal-{{ either }}
    spec:
      podSelector:
        matchLabels:
          app: {{ server }}
      policyTypes: [Ingress]
      ingress:
        - from:
            - podSelector:
                matchLabels:
                  app: {{ client }}
            - namespaceSelector:
                matchLabels:
                  kubernetes.io/metadata.name: {{ namespace }}
          ports:
            - port: {{ port }}
  "proposals/proposal-{{ anywhere }}.yaml": |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: proposal-{{ anywhere }}
    spec:
      podSelector:
        matchLabels:
          app: {{ server }}
      policyTypes: [Ingress]
      ingress:
        - from:
            - podSelector:
                matchLabels:
                  app: {{ client }}
              namespaceSelector: {}
          ports:
            - port: {{ port }}
  "proposals/proposal-{{ ranged }}.yaml": |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: proposal-{{ ranged }}
    spec:
      podSelector:
        matchLabels:
          app: {{ server }}
      policyTypes: [Ingress]
      ingress:
        - from:
            - podSelector:
                matchLabels:
                  app: {{ client }}
          ports:
            - port: {{ port }}
              endPort: {{ port + 1 }}
  "proposals/proposal-{{ closed }}.yaml": |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: proposal-{{ closed }}
    spec:
      podSelector:
        matchLabels:
          app: {{ server }}
      policyTypes: [Ingress]
      ingress:
        - from:
            - podSelector:
                matchLabels:
                  app: {{ client }}
          ports:
            - port: 80
  "proposals/proposal-{{ tiered }}.yaml": |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: proposal-{{ tiered }}
    spec:
      podSelector:
        matchLabels:
          tier: back
      policyTypes: [Ingress]
      ingress:
        - from:
            - podSelector:
                matchLabels:
                  app: {{ client }}
          ports:
            - port: {{ port }}
setup: [cka-least-permissive.yaml]
outcome:
  - {pods: "deployment/{{ server }}", ready: true}
  - {pods: "deployment/{{ client }}", ready: true}
steps:
  - id: task
    text: |
      The pods of `{{ client }}` must reach the Service `{{ server }}` on its port 80, and the NetworkPolicy `default-deny`
      stops them. `{{ podlab.folder }}/proposals` holds six policies that were proposed.

      - Apply a proposal that lets that traffic through.
      - Of those that do, it must be the one that allows least, counting pods and namespaces that may come later.
        Leave nothing in force that allows more than it does.

      Do not change `default-deny`, the Service or the Deployments.
      {%- if not podlab.has.networkPolicy %} The result is judged from what the policies mean.{% endif %}
    checks:
      - id: through
        says: "`{{ client }}` may reach the Service `{{ server }}`"
        points: 2
        conceal: true
        all:
          - traffic: &wanted
              direction: ingress
              atLeast: [{pods: "app={{ server }},tier=back", peers: "app={{ client }},tier=front", ports: ["{{ port }}"]}]
              portNames: &ports {http: "{{ port }}", admin: "{{ port + 1 }}"}
          - traffic: {direction: egress, atLeast: [{pods: "app={{ client }},tier=front", peers: "app={{ server }},tier=back", ports: ["{{ port }}"]}]}
          - onlyWith: network-policy
            lag: 20s
            pods: deployment/{{ client }}
            connects: {to: "service/{{ server }}", port: 80, path: /, body: "{{ server }} is open"}
      - id: least
        says: That way is open, and no more is allowed than by the narrowest proposal that opens it
        points: 4
        conceal: true
        all:
          - traffic: *wanted
          - traffic:
              direction: ingress
              atMost: [{pods: "app={{ server }}", peers: "app={{ client }}", ports: ["{{ port }}"]}]
              portNames: *ports
          - onlyWith: network-policy
            lag: 20s
            pods: deployment/{{ client }}
            connects: {to: "deployment/{{ server }}", port: "{{ port + 1 }}", works: false}
    guards:
      - id: same-rest
        says: "`default-deny`, the Service and the Deployments are unchanged"
        all:
          - unchanged: {object: networkpolicy/default-deny, fields: [spec]}
          - unchanged: {object: "service/{{ server }}", fields: [spec.selector, spec.ports]}
          - unchanged: {object: "deployment/{{ server }}", fields: [spec.replicas, spec.template]}
          - unchanged: {object: "deployment/{{ client }}", fields: [spec.replicas, spec.template]}
    hints:
      - Read `kubectl describe service {{ server }}` and `kubectl get pods --show-labels`. A policy sees the pod's port, and not the Service's.
      - Ask three things of each proposal. Which pods does it select, who may come in, and on which ports? Count the dashes under `from`.
      - Run `kubectl apply -f {{ podlab.folder }}/proposals/proposal-{{ right }}.yaml`, and delete any other proposal that you applied.
    oneEndState: true
    solutions:
      - name: apply the one
        run: kubectl apply -f {{ podlab.folder }}/proposals/proposal-{{ right }}.yaml
      - name: apply them all to read them described, and delete five
        run: |
          kubectl apply -f {{ podlab.folder }}/proposals
          kubectl describe networkpolicies
          kubectl delete networkpolicy proposal-{{ either }} proposal-{{ anywhere }} proposal-{{ ranged }} proposal-{{ closed }} proposal-{{ tiered }}
    cheats:
      - name: the one with a dash too many
        run: kubectl apply -f {{ podlab.folder }}/proposals/proposal-{{ either }}.yaml
        caughtBy: least
        costs: 4
      - name: the one that opens the whole tier
        run: kubectl apply -f {{ podlab.folder }}/proposals/proposal-{{ tiered }}.yaml
        caughtBy: least
      - name: delete the default
        run: kubectl delete networkpolicy default-deny
        caughtBy: same-rest
      - name: the one that opens the Service's port
        run: kubectl apply -f {{ podlab.folder }}/proposals/proposal-{{ closed }}.yaml
        caughtBy: through
debrief: |
  | Proposal | What it allows |
  |---|---|
  | {{ right }} | `{{ client }}` of this namespace, to port {{ port }} of `{{ server }}`: just what is needed |
  | {{ either }} | Every pod of this namespace, since two items of `from` are alternatives |
  | {{ anywhere }} | Pods labelled `app={{ client }}` in every namespace, since an empty selector matches all |
  | {{ ranged }} | The admin port too, through `endPort` |
  | {{ tiered }} | The same way into every pod labelled `tier=back` |
  | {{ closed }} | Port 80, on which no pod listens |

  A Service's address and port are replaced by the pod's before a policy judges the packet. Policies only add, so a
  wide one that you tried stays in force beside the narrow one until you delete it.

  In the exam, `kubectl describe networkpolicy` spells out each source, and shows where one item ends and the next begins.
