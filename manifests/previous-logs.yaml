apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  WORKERS: "{% if setting == 'WORKERS' %}{{ base * 2 }}{% else %}{{ base + 4 }}{% endif %}"
  BATCH_SIZE: "{% if setting == 'BATCH_SIZE' %}{{ base * 7 }}{% else %}{{ base * 5 }}{% endif %}"
  QUEUE_DEPTH: "{% if setting == 'QUEUE_DEPTH' %}{{ base * 15 }}{% else %}{{ base * 11 }}{% endif %}"
---
# The program is not in the pod's command, where `kubectl describe` would show its rules.
apiVersion: v1
kind: ConfigMap
metadata:
  name: program
data:
  run.sh: |
    echo "starting"
    if [ -e /state/lock ]; then
      echo "waiting for /state/lock, left by an earlier run"
      exec sleep infinity
    fi
    : >/state/lock
    require() {
      [ "$2" -ge "$3" ] && [ "$2" -le "$4" ] && return
      echo "fatal: $1 is $2, and must be from $3 to $4" | tee /state/last-error
      exit 78
    }
    require WORKERS "$WORKERS" {{ base }} {{ base + 8 }}
    require BATCH_SIZE "$BATCH_SIZE" {{ base * 4 }} {{ base * 5 }}
    require QUEUE_DEPTH "$QUEUE_DEPTH" {{ base * 10 }} {{ base * 12 }}
    mkdir /tmp/www
    echo ok >/tmp/www/ready
    echo "accepting work"
    exec httpd -f -p 8080 -h /tmp/www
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
          envFrom:
            - configMapRef: {name: settings}
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
            periodSeconds: 3
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 16Mi}
          volumeMounts:
            - {name: program, mountPath: /app}
            - {name: state, mountPath: /state}
      volumes:
        - {name: program, configMap: {name: program} }
        - {name: state, emptyDir: {} }
