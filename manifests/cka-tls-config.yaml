apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ app }}-config"
data:
  site.conf: |
    ssl_certificate /etc/nginx/tls/tls.crt;
    ssl_certificate_key /etc/nginx/tls/tls.key;

    server {
        listen {{ public }} ssl;
        ssl_protocols TLSv1.2 TLSv1.3; # browsers
        return 200 "browsers\n";
    }

    server {
        listen {{ devices }} ssl;
        ssl_protocols TLSv1.3; # {{ fleet }}
        return 200 "{{ fleet }}\n";
    }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      volumes:
        - {name: config, configMap: {name: "{{ app }}-config"} }
        - {name: tls, secret: {secretName: "{{ app }}-tls"} }
      containers:
        - name: nginx
          image: nginx:1.29-alpine
          ports:
            - {name: browsers, containerPort: {{ public }} }
            - {name: {{ fleet }}, containerPort: {{ devices }} }
          volumeMounts:
            - {name: config, mountPath: /etc/nginx/conf.d/default.conf, subPath: site.conf}
            - {name: tls, mountPath: /etc/nginx/tls}
          readinessProbe:
            tcpSocket: {port: browsers}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 5m, memory: 16Mi}
---
# Made for this exercise and signed by nobody, so its key protects nothing.
apiVersion: v1
kind: Secret
metadata:
  name: "{{ app }}-tls"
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
