apiVersion: v1
kind: ConfigMap
metadata:
  name: program
data:
  front.sh: |
    n=1
    while [ $n -le 80 ]; do
      case $((n % 17)) in 3) status=404 ;; 8) status=500 ;; *) status=200 ;; esac
      [ $n -ne {{ line }} ] || status={{ status }}
      echo "GET /{{ pod }}/$((n * 13 % 97)) id=r$((10000 + ({{ salt }} + n * 7919) % 90000)) status=$status bytes=$((497 + n % 9))"
      n=$((n + 1))
    done
    exec sleep infinity
  back.sh: |
    say() {
      echo "$1 code=E$((100 + ({{ salt }} * 37 + $2) % 900)) $3"
    }
    echo "starting"
    if [ -e /state/started ]; then
      say error 411 "the last run did not close its journal; replaying it"
      echo "accepting work"
      exec sleep infinity
    fi
    : >/state/started
    say warning 127 "the journal is nearly full"
    say fatal 0 "the journal cannot grow"
    say notice 263 "shutting down"
    exit 1
---
apiVersion: v1
kind: Pod
metadata:
  name: "{{ pod }}"
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: "{{ front }}"
      image: busybox:1.37
      command: [sh, /app/front.sh]
      resources:
        requests: {cpu: 5m, memory: 8Mi}
      volumeMounts:
        - {name: program, mountPath: /app}
    - name: "{{ back }}"
      image: busybox:1.37
      command: [sh, /app/back.sh]
      resources:
        requests: {cpu: 5m, memory: 8Mi}
      volumeMounts:
        - {name: program, mountPath: /app}
        - {name: state, mountPath: /state}
  volumes:
    - {name: program, configMap: {name: program} }
    - {name: state, emptyDir: {} }
