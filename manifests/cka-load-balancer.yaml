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
      # The check dials this node, which under the policy Local answers only if it has the pod.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields: [{key: metadata.name, operator: In, values: ["{{ node.name }}"]}]
      containers:
        - name: app
          image: busybox:1.37
          command:
            - sh
            - -c
            - |
              mkdir /tmp/www
              echo "{{ app }} is open" >/tmp/www/index.html
              exec httpd -f -p {{ target }} -h /tmp/www
          ports:
            - {name: http, containerPort: {{ target }} }
          resources:
            requests: {cpu: 5m, memory: 8Mi}
