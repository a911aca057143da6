{% if not podlab.has.ingress %}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: "{{ class }}"
spec:
  controllerName: example.com/no-controller
{% endif %}
---
apiVersion: v1
kind: Service
metadata:
  name: pages
spec:
  selector: {app: backends}
  ports:
    - {name: http, port: 80, targetPort: 3001}
---
apiVersion: v1
kind: Service
metadata:
  name: media
spec:
  selector: {app: backends}
  ports:
    - {name: metrics, port: 9090}
    - {name: http, port: {{ media_port }}, targetPort: 3002}
---
apiVersion: v1
kind: Service
metadata:
  name: login
spec:
  selector: {app: backends}
  ports:
    - {name: http, port: {{ login_port }}, targetPort: 3003}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: "{{ site }}"
spec:
  ingressClassName: "{{ class }}"
  tls:
    - hosts: ["{{ host }}"]
      secretName: "{{ secret }}"
  rules:
    - host: "{{ host }}"
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: pages, port: {number: 80} }
          - path: {{ prefix }}
            pathType: Prefix
            backend:
              service: {name: media, port: {name: http} }
          - path: {{ exact }}
            pathType: Exact
            backend:
              service: {name: login, port: {number: {{ login_port }} } }
---
# Made for this exercise and signed by nobody, so its key protects nothing.
apiVersion: v1
kind: Secret
metadata:
  name: "{{ secret }}"
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBnjCCAUWgAwIBAgIUO+vTjYPp3FGlzwrhs8X8TTA+YSkwCgYIKoZIzj0EAwIw
    GjEYMBYGA1UEAwwPcG9kbGFiLWV4ZXJjaXNlMCAXDTI2MTIyOTE3MTc0NFoYDzIx
    MjYxMjA1MTcxNzQ0WjAaMRgwFgYDVQQDDA9wb2RsYWItZXhlcmNpc2UwWTATBgcq
    hkjOPQIBBggqhkjOPQMBBwNCAASChK7Fj6pxxymAgY+J3doOmGG+8dQBLnSV1CWj
    phxr48xeEhn4OcCu5hUJi7gvtuhvdUkmSRoAq09jPb1Xu++Wo2cwZTAdBgNVHQ4E
    FgQUy8Fm0DNM24Z8gyQoz359BYCKEpowHwYDVR0jBBgwFoAUy8Fm0DNM24Z8gyQo
    z359BYCKEpowGAYDVR0RBBEwD4INKi5leGFtcGxlLm9yZzAJBgNVHRMEAjAAMAoG
    CCqGSM49BAMCA0cAMEQCIGyvBRp9xMcUsn/qTQHHbqY2GAeajY/KmmSXfzarhMTw
    AiAlaFxy042HZtewHjgEW0SuuFtJYhNnVF6MDBG2DLjmiw==
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgrsyCpVtr14vTS3uQ
    Vmoo+3bexFnHIjrM+CM6OXMusE6hRANCAASChK7Fj6pxxymAgY+J3doOmGG+8dQB
    LnSV1CWjphxr48xeEhn4OcCu5hUJi7gvtuhvdUkmSRoAq09jPb1Xu++W
    -----END PRIVATE KEY-----
