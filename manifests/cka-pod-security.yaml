apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      hostIPC: true
      volumes: [{name: page, emptyDir: {} }]
      initContainers:
        - name: render
          image: busybox:1.37
          command: [sh, -c, "echo {{ app }} is open >/page/index.html"]
          volumeMounts: [{name: page, mountPath: /page}]
      containers:
        - name: app
          image: busybox:1.37
          command:
            - sh
            - -ec
            - |
              mkdir -p {{ cache }}
              cp /page/index.html {{ cache }}
              exec httpd -f -p {{ port }} -h {{ cache }}
          volumeMounts: [{name: page, mountPath: /page}]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
