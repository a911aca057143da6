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
      containers:
        - name: app
          image: busybox:1.37
          # It waits in the shell's own `read`, on a pipe that stays empty, so that no line costs a new process.
          command:
            - sh
            - -c
            - |
              mkdir -p /var/log/{{ app }}
              sleep infinity | while true; do
                n=$((n + 1))
                echo "{{ thing }} $n accepted" >>/var/log/{{ app }}/{{ file }}
                read -t 3 _
              done
          resources:
            requests: {cpu: 5m, memory: 8Mi}
