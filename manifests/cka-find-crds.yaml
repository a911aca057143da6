apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podlab-keyrings.{{ group }}
spec:
  group: {{ group }}
  scope: Namespaced
  names: {kind: Keyring, plural: podlab-keyrings, singular: keyring}
  versions:
{%- for version in ["v1", "v1beta1"] %}
    - name: {{ version }}
      served: true
      storage: {% if version == "v1" %}true{% else %}false{% endif %}
      schema:
        openAPIV3Schema:
          description: A set of keys that the operator makes and replaces.
          type: object
          properties:
            spec:
              type: object
              properties:
                {{ section }}:
                  description: When keys come and go.
                  type: object
                  properties:
                    {{ lead }}: {type: string, description: How long before a key expires its successor is made.}
                    {{ linger }}: {type: string, description: How long a replaced key is still accepted.}
                    {{ purge }}: {type: string, description: How long an expired key is kept before it is erased.}
                notices:
                  description: Whom to tell about keys.
                  type: object
                  properties:
                    address: {type: string, description: Where warnings are sent.}
                    {{ lead }}: {type: string, description: How long before a key expires a warning is sent.}
                storage:
                  type: object
{%- if version == "v1" %}
                  description: The Secret that holds the keys.
                  properties:
                    secretName: {type: string, description: The name of that Secret.}
{%- else %}
                  description: The vault that holds the keys.
                  properties:
                    vaultPath: {type: string, description: A folder within that vault.}
{%- endif %}
{%- endfor %}
{% for it in [
  ["Grant", group],
  ["Custodian", group],
  [extra, branch ~ "." ~ group],
  ["Export", "open" ~ group],
  ["Mirror", operator ~ ".example.net"]
] %}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podlab-{{ it[0] | lower }}s.{{ it[1] }}
spec:
  group: {{ it[1] }}
  scope: {% if it[0] == "Custodian" %}Cluster{% else %}Namespaced{% endif %}
  names: {kind: {{ it[0] }}, plural: podlab-{{ it[0] | lower }}s, singular: {{ it[0] | lower }} }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                keyring: {type: string, description: The name of a Keyring.}
{% endfor %}
