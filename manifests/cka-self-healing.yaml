apiVersion: apps/v1
kind: Deployment
metadata:
  name: "{{ app }}"
spec:
  replicas: 2
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      volumes:
        - name: state
          emptyDir: {}
      containers:
        - name: app
          image: busybox:1.37
          # The emptyDir outlives a restart, so only a pod's first server is stopped.
          command:
            - sh
            - -ec
            - |
              mkdir -p /state/www
              if [ -e /state/www{{ path }} ]; then exec httpd -f -p {{ port }} -h /state/www; fi
              httpd -p {{ port }} -h /state/www
              killall -STOP httpd
              echo ok >/state/www{{ path }}
              exec sleep infinity
          ports:
            - {name: http, containerPort: {{ port }} }
          volumeMounts:
            - {name: state, mountPath: /state}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
