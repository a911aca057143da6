# The program is not in the pod's command, where `kubectl describe` would show its rules.
apiVersion: v1
kind: ConfigMap
metadata:
  name: program
data:
  run.sh: |
    fatal() {
      echo "fatal: $1"
      exit {{ ownCode }}
    }
    echo "reading settings"
    [ "$WORKERS" -ge 1 ] && [ "$WORKERS" -le {{ most }} ] || fatal "WORKERS is $WORKERS, and must be from 1 to {{ most }}"
    echo "opening the journal"
    echo opened >/data/journal || fatal "cannot write /data/journal"
    echo "sorting the backlog in memory"
    dd if=/dev/zero of=/dev/null bs=48M count=1 iflag=fullblock 2>/dev/null || exit
    echo "accepting work"
    exec sleep infinity
---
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
          command: [sh, /app/run.sh]
          env:
            - {name: WORKERS, value: "{% if fault == 'setting' %}{{ most * 4 }}{% else %}{{ most - 1 }}{% endif %}"}
          resources:
            requests: {cpu: 5m, memory: 8Mi}
            limits: {memory: "{% if fault == 'memory' %}20Mi{% else %}96Mi{% endif %}"}
          volumeMounts:
            - {name: program, mountPath: /app, readOnly: true}
            - {name: data, mountPath: /data{% if fault == 'mount' %}, readOnly: true{% endif %} }
      volumes:
        - {name: program, configMap: {name: program} }
        - {name: data, emptyDir: {} }
