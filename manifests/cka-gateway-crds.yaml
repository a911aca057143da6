# Cut-down definitions of the Gateway API. The common fields have a schema and the API's defaults; the others are
# kept as written. The API server wants the annotation on every definition in a k8s.io group.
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
                      tls: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      allowedRoutes:
                        description: The routes that may attach.
                        type: object
                        default: {namespaces: {from: Same} }
                        properties:
                          kinds:
                            type: array
                            items: {type: object, x-kubernetes-preserve-unknown-fields: true}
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
                              items:
                                type: object
                                required: [name, value]
                                properties:
                                  type: {type: string, enum: [Exact, RegularExpression], default: Exact}
                                  name: {type: string}
                                  value: {type: string}
                            method: {type: string}
                            queryParams:
                              type: array
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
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
                            filters:
                              type: array
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      filters:
                        type: array
                        items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      timeouts: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
