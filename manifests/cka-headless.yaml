apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: "{{ app }}"
spec:
  serviceName: "{{ service }}"
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: "{{ app }}"}
  template:
    metadata:
      labels: {app: "{{ app }}"}
    spec:
      terminationGracePeriodSeconds: 1
      # Nothing sets this condition, so the pods run without being Ready, and without the cost of a probe.
      readinessGates:
        - conditionType: podlab/joined
      containers:
        - name: app
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              mkdir /tmp/www
              echo "member $HOSTNAME" >/tmp/www/index.html
              exec httpd -f -p {{ port }} -h /tmp/www
          ports:
            - containerPort: {{ port }}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
