# Every container runs the same program, so that no spec shows what it uses.
apiVersion: v1
kind: ConfigMap
metadata:
  name: program
data:
  # dd fills its buffer, then blocks on a pipe that nobody reads. The loop works for a twentieth of each second.
  run.sh: |
    case $(((SHARD + {{ salt }}) % 4))$(((PART + {{ salt }} / 4) % 2)) in
      0?) size=12 ;;
      10) size=18 ;;
      20) size=6 ;;
      21) while :; do (while :; do :; done) & sleep 0.05; kill $!; sleep 1; done ;;
      30) size=30 ;;
      *) exec sleep infinity ;;
    esac
    mkfifo /tmp/shard
    exec dd if=/dev/zero bs=${size}M count=1 iflag=fullblock 1<>/tmp/shard
{% for offset in [0, 1, 2, 3] %}
---
apiVersion: v1
kind: Pod
metadata:
  name: "{{ app }}-{{ first + offset }}"
  labels:
    app: "{{ app }}"
    tier: {% if (first + offset + salt) % 4 == 3 %}frontend{% else %}{{ tier }}{% endif %}
spec:
  terminationGracePeriodSeconds: 1
  containers:
{%- for name in ["reader", "writer"] %}
    - name: {{ name }}
      image: busybox:1.37
      command: [sh, /app/run.sh]
      env:
        - {name: SHARD, value: "{{ first + offset }}"}
        - {name: PART, value: "{{ loop.index0 }}"}
      resources:
        requests: {cpu: 5m, memory: 8Mi}
      volumeMounts:
        - {name: program, mountPath: /app}
{%- endfor %}
  volumes:
    - {name: program, configMap: {name: program} }
{% endfor %}
