# Policies add up, so this one undoes any other that restricts the same pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "{{ leftover }}"
spec:
  podSelector:
    matchLabels: {app: "{{ app }}"}
  policyTypes: [Egress]
  egress:
{%- if fault == "everything" %}
    - {}
{%- elif fault == "namespaces" %}
    - to:
        - namespaceSelector: {}
{%- else %}
    - ports:
        - {protocol: TCP, port: 443}
        - {protocol: UDP, port: 53}
{%- endif %}
