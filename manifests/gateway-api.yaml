# Cut-down definitions of every kind in the standard channel of the Gateway API v1.5, for the ingress add-on and for
# labs on a cluster without it. The common fields have a schema and the API's defaults; the others are kept as written.
# The API server wants the annotation on every definition in a k8s.io group.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gatewayclasses.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Cluster
  names: {kind: GatewayClass, plural: gatewayclasses, singular: gatewayclass, shortNames: [gc]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {} }
      additionalPrinterColumns:
        - {name: Controller, type: string, jsonPath: .spec.controllerName}
        - {name: Accepted, type: string, jsonPath: '.status.conditions[?(@.type=="Accepted")].status'}
      schema:
        openAPIV3Schema:
          description: A kind of Gateway, and the controller that serves it.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [controllerName]
              properties:
                controllerName: {type: string, description: The controller that serves Gateways of this class.}
                description: {type: string}
                parametersRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gateways.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: Gateway, plural: gateways, singular: gateway, shortNames: [gtw]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {} }
      additionalPrinterColumns:
        - {name: Class, type: string, jsonPath: .spec.gatewayClassName}
        - {name: Address, type: string, jsonPath: ".status.addresses[*].value"}
        - {name: Programmed, type: string, jsonPath: '.status.conditions[?(@.type=="Programmed")].status'}
      schema:
        openAPIV3Schema:
          description: A place where traffic comes in, to which routes attach.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [gatewayClassName, listeners]
              properties:
                gatewayClassName: {type: string, description: The name of a GatewayClass.}
                listeners:
                  description: The ports and host names on which it takes requests.
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name, port, protocol]
                    properties:
                      name: {type: string, description: What a route's sectionName refers to.}
                      hostname: {type: string, description: The host that it serves. Every host when left out.}
                      port: {type: integer, minimum: 1, maximum: 65535}
                      protocol: {type: string, description: "HTTP, HTTPS, TLS, TCP or UDP."}
                      tls:
                        type: object
                        properties:
                          mode: {type: string, enum: [Terminate, Passthrough], default: Terminate}
                          options: {type: object, additionalProperties: {type: string} }
                          certificateRefs:
                            description: The Secrets that hold its certificates.
                            type: array
                            items:
                              type: object
                              required: [name]
                              properties:
                                group: {type: string, default: ""}
                                kind: {type: string, default: Secret}
                                name: {type: string}
                                namespace: {type: string}
                      allowedRoutes:
                        description: The routes that may attach.
                        type: object
                        default: {namespaces: {from: Same} }
                        properties:
                          kinds:
                            type: array
                            items:
                              type: object
                              required: [kind]
                              properties:
                                group: {type: string, default: gateway.networking.k8s.io}
                                kind: {type: string}
                          namespaces:
                            type: object
                            default: {from: Same}
                            properties:
                              from: {type: string, enum: [All, Selector, Same], default: Same}
                              selector: {type: object, x-kubernetes-preserve-unknown-fields: true}
                addresses:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                infrastructure: {type: object, x-kubernetes-preserve-unknown-fields: true}
                allowedListeners: {type: object, x-kubernetes-preserve-unknown-fields: true}
                tls: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: httproutes.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: HTTPRoute, plural: httproutes, singular: httproute}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {} }
      additionalPrinterColumns:
        - {name: Hostnames, type: string, jsonPath: .spec.hostnames}
      schema:
        openAPIV3Schema:
          description: Rules that send HTTP requests from a Gateway to Services.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                parentRefs:
                  description: The Gateways that it attaches to.
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      group: {type: string, default: gateway.networking.k8s.io}
                      kind: {type: string, default: Gateway}
                      name: {type: string}
                      namespace: {type: string}
                      sectionName: {type: string, description: Attach only to the listener with this name.}
                      port: {type: integer, minimum: 1, maximum: 65535, description: Attach only to listeners on this port.}
                hostnames:
                  description: The hosts that it serves. Those of the listener when left out.
                  type: array
                  items: {type: string}
                rules:
                  type: array
                  default:
                    - matches: [{path: {type: PathPrefix, value: /} }]
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      matches:
                        description: The rule takes a request that meets everything in any one of these.
                        type: array
                        default:
                          - path: {type: PathPrefix, value: /}
                        items:
                          type: object
                          properties:
                            path:
                              type: object
                              default: {type: PathPrefix, value: /}
                              properties:
                                type: {type: string, enum: [Exact, PathPrefix, RegularExpression], default: PathPrefix}
                                value: {type: string, default: /}
                            headers:
                              type: array
                              items: &valueMatch
                                type: object
                                required: [name, value]
                                properties:
                                  type: {type: string, enum: [Exact, RegularExpression], default: Exact}
                                  name: {type: string}
                                  value: {type: string}
                            method: {type: string}
                            queryParams: {type: array, items: *valueMatch}
                      backendRefs:
                        description: The Services that share the rule's requests.
                        type: array
                        items:
                          type: object
                          required: [name]
                          properties:
                            group: {type: string, default: ""}
                            kind: {type: string, default: Service}
                            name: {type: string}
                            namespace: {type: string}
                            port: {type: integer, minimum: 1, maximum: 65535, description: The Service's port. A Service needs one.}
                            weight: {type: integer, minimum: 0, maximum: 1000000, default: 1, description: Its part of the sum of the rule's weights.}
                            filters: &filters
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  requestRedirect:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties:
                                      statusCode: {type: integer, default: 302}
                      filters: *filters
                      timeouts: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: grpcroutes.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: GRPCRoute, plural: grpcroutes, singular: grpcroute}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {} }
      schema:
        openAPIV3Schema:
          description: Rules that send gRPC calls from a Gateway to Services.
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                parentRefs:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      group: {type: string, default: gateway.networking.k8s.io}
                      kind: {type: string, default: Gateway}
                rules:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      backendRefs:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            group: {type: string, default: ""}
                            kind: {type: string, default: Service}
                            weight: {type: integer, default: 1}
                      matches:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            method:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                type: {type: string, default: Exact}
                            headers:
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  type: {type: string, default: Exact}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tlsroutes.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: TLSRoute, plural: tlsroutes, singular: tlsroute}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {} }
      schema:
        openAPIV3Schema:
          description: Rules that send TLS connections from a Gateway to Services, by their host name.
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                parentRefs:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      group: {type: string, default: gateway.networking.k8s.io}
                      kind: {type: string, default: Gateway}
                rules:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      backendRefs:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            group: {type: string, default: ""}
                            kind: {type: string, default: Service}
                            weight: {type: integer, default: 1}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: referencegrants.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: ReferenceGrant, plural: referencegrants, singular: referencegrant, shortNames: [refgrant]}
  versions:
    - name: v1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema:
          description: Lets objects of other namespaces refer to objects in this one.
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - {name: v1beta1, served: true, storage: false, schema: *schema}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backendtlspolicies.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: BackendTLSPolicy, plural: backendtlspolicies, singular: backendtlspolicy, shortNames: [btlspolicy]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {} }
      schema:
        openAPIV3Schema:
          description: How a Gateway connects to a Service over TLS.
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: listenersets.gateway.networking.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a cut-down definition for practice
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: ListenerSet, plural: listenersets, singular: listenerset, shortNames: [lset]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {} }
      schema:
        openAPIV3Schema:
          description: More listeners for a Gateway.
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
