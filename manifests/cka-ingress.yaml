apiVersion: v1
kind: Service
metadata:
  name: "{{ site }}"
spec:
  selector: {app: backends}
  ports:
    - {name: http, port: 80, targetPort: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: "{{ api }}"
spec:
  selector: {app: backends}
  ports:
    - {name: metrics, port: 9090}
    - {name: http, port: {{ api_port }}, targetPort: 3000}
---
apiVersion: v1
kind: Service
metadata:
  name: status
spec:
  selector: {app: backends}
  ports:
    - {name: http, port: {{ status_port }}, targetPort: 8081}
---
# Made for this exercise and signed by nobody, so its key protects nothing.
apiVersion: v1
kind: Secret
metadata:
  name: "{{ site }}-cert"
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBnzCCAUWgAwIBAgIUIUSiExw5dors5a9W0TACsd8UrgEwCgYIKoZIzj0EAwIw
    GjEYMBYGA1UEAwwPcG9kbGFiLWV4ZXJjaXNlMCAXDTI2MTIyOTE0MDQxNVoYDzIx
    MjYxMjA1MTQwNDE1WjAaMRgwFgYDVQQDDA9wb2RsYWItZXhlcmNpc2UwWTATBgcq
    hkjOPQIBBggqhkjOPQMBBwNCAARhd8GyUrbk+b198/dTOfw8SM6Zo00J2Yr8YsTA
    5mpJD/p0GRwPbHbadfj13IJjq/RMSStaypbx0zpOaPaRxXv5o2cwZTAdBgNVHQ4E
    FgQUNEMu8u4M2ogdAfPQVikYDIlwoC8wHwYDVR0jBBgwFoAUNEMu8u4M2ogdAfPQ
    VikYDIlwoC8wGAYDVR0RBBEwD4INKi5leGFtcGxlLmNvbTAJBgNVHRMEAjAAMAoG
    CCqGSM49BAMCA0gAMEUCIFytV1aAPjJx2hMRkR6/Z5hG4pd/ta88nKKEBEaiBSkf
    AiEA2cuMDF2tbdFOOesLQvUgttr4ziYF38PcrJ7jjsBzEyc=
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgRAxbC0/76JnCX8yL
    4BNMu0nhDerW3d8S2tYAQzZn23WhRANCAARhd8GyUrbk+b198/dTOfw8SM6Zo00J
    2Yr8YsTA5mpJD/p0GRwPbHbadfj13IJjq/RMSStaypbx0zpOaPaRxXv5
    -----END PRIVATE KEY-----
