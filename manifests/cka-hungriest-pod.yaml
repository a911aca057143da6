# Every pod runs the same program, so that no spec shows which holds the most.
apiVersion: v1
kind: ConfigMap
metadata:
  name: program
data:
  # dd fills its buffer, then blocks on a pipe that nobody reads.
  run.sh: |
    pages=$((1024 + (SHARD + {{ salt }}) % 3 * {{ stride * 256 }}))
    echo "loading shard $SHARD"
    mkfifo /tmp/shard
    exec dd if=/dev/zero bs=$((pages * 4096)) count=1 iflag=fullblock 1<>/tmp/shard
{% for offset in [0, 1, 2] %}
---
apiVersion: v1
kind: Pod
metadata:
  name: "{{ app }}-{{ first + offset }}"
  labels: {app: "{{ app }}"}
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: app
      image: busybox:1.37
      command: [sh, /app/run.sh]
      env:
        - {name: SHARD, value: "{{ first + offset }}"}
      resources:
        requests: {cpu: 5m, memory: 8Mi}
      volumeMounts:
        - {name: program, mountPath: /app}
  volumes:
    - {name: program, configMap: {name: program} }
{% endfor %}
