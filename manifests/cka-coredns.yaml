apiVersion: v1
kind: ConfigMap
metadata:
  name: resolver
data:
  Corefile: |
    {{ zone }}:{{ port }} {
        errors
        hosts {
            192.0.2.10 {{ known }}.{{ zone }}
        }
    }
---
apiVersion: v1
kind: Service
metadata:
  name: resolver
spec:
  selector: {app: resolver}
  ports:
    - {name: dns, port: 53, protocol: UDP, targetPort: {{ port }} }
    - {name: dns-tcp, port: 53, protocol: TCP, targetPort: {{ port }} }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: resolver
spec:
  replicas: 1
  selector:
    matchLabels: {app: resolver}
  template:
    metadata:
      labels: {app: resolver}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: coredns
          image: "{{ podlab.dnsImage }}"
          imagePullPolicy: IfNotPresent
          command: [/coredns, -conf, /etc/coredns/Corefile]
          volumeMounts:
            - {name: config, mountPath: /etc/coredns, readOnly: true}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
      volumes:
        - name: config
          configMap: {name: resolver}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: client
spec:
  replicas: 1
  selector:
    matchLabels: {app: client}
  template:
    metadata:
      labels: {app: client}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
