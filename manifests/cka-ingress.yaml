apiVersion: v1
kind: Service
metadata:
  name: "{{ site }}"
spec:
  selector: {app: "{{ site }}"}
  ports:
    - {name: http, port: 80, targetPort: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: "{{ api }}"
spec:
  selector: {app: "{{ api }}"}
  ports:
    - {name: metrics, port: 9090}
    - {name: http, port: {{ api_port }}, targetPort: 3000}
---
apiVersion: v1
kind: Service
metadata:
  name: status
spec:
  selector: {app: status}
  ports:
    - {name: http, port: {{ status_port }}, targetPort: 8080}
---
# No controller reads it, and the API server asks only that both keys are there.
apiVersion: v1
kind: Secret
metadata:
  name: "{{ site }}-cert"
type: kubernetes.io/tls
stringData:
  tls.crt: placeholder
  tls.key: placeholder
