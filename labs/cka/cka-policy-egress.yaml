format: 1
title: Only three places to call
domain: networking
topics: [network-policies]
minutes: 9
docs: https://kubernetes.io/docs/concepts/services-networking/network-policies/
wants: [network-policy]
vars:
  app: {pick: [payouts, invoicer, exporter]}
  peer: {pick: [broker, rates, archive]}
  space: {pick: [finance-prod, shared-data, back-office]}
  port: {pick: [5672, 8443, 9092]}
  net: {pick: ["198.51.100", "203.0.113"]}
  wider: "{% if net == '198.51.100' %}198.51.100{% else %}203.0.112{% endif %}.0/23"
  barred: {between: [20, 240], step: 20}
  leftover: {pick: [migration, trial-run]}
  fault: {pick: [everything, namespaces, ports]}
setup:
  - cka-policy-egress.yaml
  - {apply: cka-policy-egress-pods.yaml, onlyWith: network-policy}
outcome:
  - object: networkpolicy/{{ leftover }}
    exists: true
  - {onlyWith: network-policy, pods: "deployment/{{ app }}", ready: true}
  - {onlyWith: network-policy, pods: "deployment/{{ peer }}", ready: true}
steps:
  - id: task
    text: |
      Pods labelled `app={{ app }}` in this namespace must be able to open connections to these, and to
      nothing else:

      - Pods labelled `k8s-app=kube-dns` in the namespace `kube-system`, on port 53, UDP and TCP.
      - Pods labelled `app={{ peer }}` in the namespace `{{ space }}`, on TCP port {{ port }}.
      - The addresses {{ net }}.0/24, apart from {{ net }}.{{ barred }}, on TCP port 443.

      You may change or delete any NetworkPolicy in this namespace. Do not restrict incoming traffic,
      or the traffic of other pods.
      {% if podlab.has.networkPolicy -%}
      Do not change the Deployments. In `{{ app }}`, `nslookup kubernetes.default.svc.cluster.local` must still work, and
      port {{ port }} of the `{{ peer }}` pod in this namespace must not answer. `{{ space }}` need not exist.
      {%- else -%}
      Neither `{{ space }}` nor the pods need to exist: the result is judged from what the policies mean.
      {%- endif %}
    # Each check leaves the others' ports and peers alone, so that a slip costs its points once.
    checks:
      - id: dns
        says: It may ask the cluster's DNS, and that way is no wider
        points: 2
        all:
          - says: On port 53, it may reach the DNS pods, and no strangers
            traffic:
              direction: egress
              among: {pods: "app={{ app }}", ports: [53/UDP, 53]}
              atLeast: [&dns {pods: "app={{ app }}", peers: k8s-app=kube-dns, namespace: kube-system, ports: [53/UDP, 53]}]
              atMost:
                - &dnsPods {pods: "app={{ app }}", peers: k8s-app=kube-dns, namespace: kube-system}
                - &peerPods {pods: "app={{ app }}", peers: "app={{ peer }}", namespace: "{{ space }}"}
                - &range {pods: "app={{ app }}", cidr: "{{ net }}.0/24", except: ["{{ net }}.{{ barred }}/32"]}
              portNames: &dnsPorts {dns: 53, dns-tcp: 53}
          - says: It may reach no other port of theirs
            traffic: {direction: egress, among: *dnsPods, atMost: [&stated {ports: [53/UDP, 53, "{{ port }}", 443]}]}
          - says: Its questions to DNS are answered
            onlyWith: network-policy
            lag: 20s
            pods: deployment/{{ app }}
            exec: {command: [nslookup, -type=a, kubernetes.default.svc.cluster.local]}
      - id: peer
        says: It may reach `{{ peer }}` in `{{ space }}` on port {{ port }}, and that way is no wider
        points: 2
        all:
          - says: On port {{ port }}, it may reach those pods, and no strangers
            traffic:
              direction: egress
              among: {pods: "app={{ app }}", ports: ["{{ port }}"]}
              atLeast: [&peer {pods: "app={{ app }}", peers: "app={{ peer }}", namespace: "{{ space }}", ports: ["{{ port }}"]}]
              atMost: [*dnsPods, *peerPods, *range]
          - says: It may reach no other port of theirs
            traffic: {direction: egress, among: *peerPods, atMost: [*stated]}
          - onlyWith: network-policy
            lag: 20s
            pods: deployment/{{ app }}
            connects: {to: "deployment/{{ peer }}", port: "{{ port }}", works: false}
      - id: addresses
        says: It may reach {{ net }}.0/24 on port 443, apart from one address, and that way is no wider
        points: 2
        all:
          - says: On port 443, it may reach those addresses, and no strangers
            traffic:
              direction: egress
              among: {pods: "app={{ app }}", ports: [443]}
              atLeast: [&addresses {pods: "app={{ app }}", cidr: "{{ net }}.0/24", except: ["{{ net }}.{{ barred }}/32"], ports: [443]}]
              atMost: [*dnsPods, *peerPods, *range]
          - says: It may reach no other port of theirs
            traffic: {direction: egress, among: *range, atMost: [*stated]}
          - says: Only the three ways are open
            once: [dns, peer]
            traffic: {direction: egress, among: {pods: "app={{ app }}"}, atMost: [*dns, *peer, *addresses], portNames: *dnsPorts}
    guards:
      - id: rest-open
        says: Incoming traffic, and the traffic of other pods, is not restricted
        all:
          - traffic: {direction: ingress, atLeast: [{}]}
          - traffic: {direction: egress, atLeast: [{pods: "app!={{ app }}"}]}
      - id: same-pods
        says: The Deployments are unchanged
        onlyWith: network-policy
        all:
          - unchanged: {object: "deployment/{{ app }}", fields: [spec.replicas, spec.template]}
          - unchanged: {object: "deployment/{{ peer }}", fields: [spec.replicas, spec.template]}
    hints:
      - Start with `kubectl describe networkpolicies`. What any one policy allows, no other can forbid.
      - Every namespace has the label `kubernetes.io/metadata.name`. See `kubectl explain networkpolicy.spec.egress.to.ipBlock`.
      - |
        Run `kubectl edit networkpolicy {{ leftover }}`, and replace its `egress` with three rules, each with its own `to`
        and `ports`. The `except` of the `ipBlock` is `{{ net }}.{{ barred }}/32`.
    solutions:
      - name: replace the old policy with a new one
        run: |
          kubectl delete networkpolicy {{ leftover }}
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: {{ app }}-egress
          spec:
            podSelector:
              matchLabels: {app: {{ app }} }
            policyTypes: [Egress]
            egress:
              - to:
                  - namespaceSelector:
                      matchLabels: {kubernetes.io/metadata.name: kube-system}
                    podSelector:
                      matchLabels: {k8s-app: kube-dns}
                ports:
                  - {protocol: UDP, port: 53}
                  - {protocol: TCP, port: 53}
              - to:
                  - namespaceSelector:
                      matchLabels: {kubernetes.io/metadata.name: {{ space }} }
                    podSelector:
                      matchLabels: {app: {{ peer }} }
                ports:
                  - port: {{ port }}
              - to:
                  - ipBlock:
                      cidr: {{ net }}.0/24
                      except: [{{ net }}.{{ barred }}/32]
                ports:
                  - port: 443
          END
      - name: rewrite the rules of the old policy
        run: |
          kubectl patch networkpolicy {{ leftover }} --type=merge -p '{"spec": {"egress": [
            {"to": [{"ipBlock": {"cidr": "{{ net }}.0/24", "except": ["{{ net }}.{{ barred }}/32"]}}], "ports": [{"port": 443}]},
            {"to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "{{ space }}"}},
              "podSelector": {"matchLabels": {"app": "{{ peer }}"}}}], "ports": [{"port": {{ port }} }]},
            {"to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}},
              "podSelector": {"matchLabels": {"k8s-app": "kube-dns"}}}],
              "ports": [{"port": 53, "protocol": "UDP"}, {"port": 53}]}]}}'
    cheats:
      - name: allow the ports, wherever they are
        run: |
          kubectl patch networkpolicy {{ leftover }} --type=merge -p '{"spec": {"egress": [{"ports": [
            {"port": 53, "protocol": "UDP"}, {"port": 53}, {"port": {{ port }} }, {"port": 443}]}]}}'
        caughtBy: dns
      - name: close the whole namespace
        run: |
          kubectl apply -f - <<END
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: deny-all
          spec:
            podSelector: {}
            policyTypes: [Ingress, Egress]
          END
        caughtBy: rest-open
      - name: a range that is twice as wide
        run: |
          kubectl patch networkpolicy {{ leftover }} --type=merge -p '{"spec": {"egress": [
            {"to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}},
              "podSelector": {"matchLabels": {"k8s-app": "kube-dns"}}}],
              "ports": [{"port": 53, "protocol": "UDP"}, {"port": 53}]},
            {"to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "{{ space }}"}},
              "podSelector": {"matchLabels": {"app": "{{ peer }}"}}}], "ports": [{"port": {{ port }} }]},
            {"to": [{"ipBlock": {"cidr": "{{ wider }}", "except": ["{{ net }}.{{ barred }}/32"]}}], "ports": [{"port": 443}]}]}}'
        caughtBy: addresses
        costs: 2
      - name: leave the destination out of one rule
        run: |
          kubectl patch networkpolicy {{ leftover }} --type=merge -p '{"spec": {"egress": [
            {"to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}},
              "podSelector": {"matchLabels": {"k8s-app": "kube-dns"}}}],
              "ports": [{"port": 53, "protocol": "UDP"}, {"port": 53}]},
            {"ports": [{"port": {{ port }} }]},
            {"to": [{"ipBlock": {"cidr": "{{ net }}.0/24", "except": ["{{ net }}.{{ barred }}/32"]}}], "ports": [{"port": 443}]}]}}'
        caughtBy: peer
        costs: 2
      - name: take away the pod that must not be reached
        onlyWith: network-policy
        run: kubectl scale deployment {{ peer }} --replicas=0
        caughtBy: same-pods
debrief: |
  A pod may open whatever any policy that selects it allows. `{{ leftover }}` allowed too much, and a stricter policy
  beside it would have taken nothing away: it had to be rewritten or deleted.

  Restricting egress also cuts off DNS, so nearly every egress policy needs a rule for port 53, on both protocols.
  A namespace is selected by name through its label `kubernetes.io/metadata.name`.

  Always write `policyTypes`. Left out, it includes `Ingress`, and a policy with no ingress rules then closes the
  pods to all incoming traffic. In the exam, list the policies that exist before you write one.
