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
  # The two halves of this /23 are the net and its neighbour, so any wider range takes in the neighbour.
  wider: "{% if net == '198.51.100' %}198.51.100{% else %}203.0.112{% endif %}.0/23"
  neighbour: "{% if net == '198.51.100' %}198.51.101{% else %}203.0.112{% endif %}.1"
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
    # Each `any` passes over a slip that another check fails, so that it costs its points once.
    checks:
      - id: dns
        says: It may ask the cluster's DNS, and that way is no wider
        points: 2
        all:
          - policyAllows:
              from: &app {labels: {app: "{{ app }}"}}
              to: &dns {namespace: kube-system, labels: {k8s-app: kube-dns}, ports: {dns: 53, dns-tcp: 53}}
              port: 53
              protocol: UDP
              allowed: true
          - policyAllows: {from: *app, to: *dns, port: 53, protocol: TCP, allowed: true}
          - policyAllows: {from: *app, to: *dns, port: 9153, allowed: false}
          - says: It may not reach the DNS pods on port {{ port }}
            any:
              - policyAllows: {from: *app, to: *dns, port: "{{ port }}", allowed: false}
              - &peerPortIsOpen
                policyAllows: {from: *app, to: &stranger {namespace: elsewhere, labels: {app: "{{ peer }}"}}, port: "{{ port }}"}
          - policyAllows: {from: *app, to: &system {namespace: kube-system, labels: {k8s-app: other}}, port: 53, protocol: UDP, allowed: false}
          - policyAllows: {from: *app, to: *system, port: 53, protocol: TCP, allowed: false}
          - policyAllows: {from: *app, to: &otherDns {namespace: elsewhere, labels: {k8s-app: kube-dns}}, port: 53, protocol: UDP, allowed: false}
          - policyAllows: {from: *app, to: *otherDns, port: 53, protocol: TCP, allowed: false}
          - policyAllows: {from: *app, to: &outside {ip: 192.0.2.7}, port: 53, protocol: UDP, allowed: false}
          - policyAllows: {from: *app, to: *outside, port: 53, protocol: TCP, allowed: false}
          - says: Its questions to DNS are answered
            onlyWith: network-policy
            lag: 20s
            pods: deployment/{{ app }}
            exec: {command: [nslookup, -type=a, kubernetes.default.svc.cluster.local]}
      - id: peer
        says: It may reach `{{ peer }}` in `{{ space }}` on port {{ port }}, and that way is no wider
        points: 2
        all:
          - policyAllows:
              from: *app
              to: &peer {namespace: "{{ space }}", labels: {app: "{{ peer }}"}}
              port: "{{ port }}"
              allowed: true
          - policyAllows: {from: *app, to: *peer, port: "{{ port }}", protocol: UDP, allowed: false}
          - policyAllows: {from: *app, to: *peer, port: "{{ port + 1 }}", allowed: false}
          - says: It may not reach `{{ peer }}` on port 443
            any:
              - policyAllows: {from: *app, to: *peer, port: 443, allowed: false}
              - policyAllows: {from: *app, to: *outside, port: 443}
          - policyAllows: {from: *app, to: {namespace: "{{ space }}", labels: {app: other}}, port: "{{ port }}", allowed: false}
          - says: It may not reach `{{ peer }}` on port 53
            any:
              - policyAllows: {from: *app, to: *peer, port: 53, protocol: UDP, allowed: false}
              - policyAllows: {from: *app, to: *otherDns, port: 53, protocol: UDP}
          - policyAllows: {from: *app, to: *stranger, port: "{{ port }}", allowed: false}
          - policyAllows: {from: *app, to: {labels: {app: "{{ peer }}"}}, port: "{{ port }}", allowed: false}
          - onlyWith: network-policy
            lag: 20s
            pods: deployment/{{ app }}
            connects: {to: "deployment/{{ peer }}", port: "{{ port }}", works: false}
      - id: addresses
        says: It may reach {{ net }}.0/24 on port 443, apart from one address, and that way is no wider
        points: 2
        all:
          - policyAllows: {from: *app, to: &partner {ip: "{{ net }}.1"}, port: 443, allowed: true}
          - policyAllows: {from: *app, to: {ip: "{{ net }}.{{ barred + 1 }}"}, port: 443, allowed: true}
          - policyAllows: {from: *app, to: {ip: "{{ net }}.254"}, port: 443, allowed: true}
          - policyAllows: {from: *app, to: {ip: "{{ net }}.{{ barred }}"}, port: 443, allowed: false}
          - policyAllows: {from: *app, to: *partner, port: 443, protocol: UDP, allowed: false}
          - policyAllows: {from: *app, to: *partner, port: 80, allowed: false}
          - says: It may not reach those addresses on port {{ port }}
            any:
              - policyAllows: {from: *app, to: *partner, port: "{{ port }}", allowed: false}
              - *peerPortIsOpen
          - says: It may not reach those addresses on port 53
            any:
              - policyAllows: {from: *app, to: *partner, port: 53, protocol: UDP, allowed: false}
              - policyAllows: {from: *app, to: *outside, port: 53, protocol: UDP}
          - policyAllows: {from: *app, to: {ip: "{{ neighbour }}"}, port: 443, allowed: false}
          - policyAllows: {from: *app, to: *outside, port: 443, allowed: false}
    guards:
      - id: rest-open
        says: Incoming traffic, and the traffic of other pods, is not restricted
        all:
          - policyAllows: {from: &other {labels: {app: other}}, to: *app, port: 8080, allowed: true}
          - policyAllows: {from: *outside, to: *app, port: 8080, allowed: true}
          - policyAllows: {from: *outside, to: *other, port: 8080, allowed: true}
          - policyAllows: {from: *other, to: *outside, port: 8080, allowed: true}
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
