#!/usr/bin/env bash
# baseline.sh PODLAB LAB walkthrough|solutions|cheats COMMANDS
# One case of a core lab as people script it without podlab, which here only says where the cluster is. It applies
# ./manifest.yaml, makes the lab's checks with the lab's holding times, and fails if the case comes out wrong.
set -euo pipefail
eval "$("$1" env)"
lab=$2 kind=$3 commands=$4 app=${2%-request} namespace=baseline-$$

kubectl() { command kubectl --namespace "$namespace" "$@"; }
declared() { kubectl get deployment "$app" -o "jsonpath={.spec.template.spec.$1}"; }
pods_show() { [[ $(kubectl get pods -o "jsonpath={$1}") == *$2* ]]; }
is_ready() { [ "$(kubectl get deployment "$app" -o 'jsonpath={.status.replicas} {.status.updatedReplicas} {.status.readyReplicas}')" = "1 1 1" ]; }
cgroup() { kubectl exec "deployment/$app" --pod-running-timeout=1s -- cat "/sys/fs/cgroup/$1"; }

poll() {
    local deadline=$((SECONDS + 180))
    until "$@"; do
        ((SECONDS < deadline))
        sleep 1
    done
}

# throttled COMPARISON: of the percentage of periods, over two seconds.
throttled() {
    { cgroup cpu.stat && sleep 2 && cgroup cpu.stat; } |
        awk '/nr_periods/ {all = $2 - all} /nr_throttled/ {cut = $2 - cut} END {exit !(NR && (all ? 100 * cut / all : 0) '"$1"')}'
}

stays_up() {
    local end=$((SECONDS + 10))
    while is_ready && (($(cgroup memory.current || echo 0) >= 145 << 20)); do
        ((SECONDS < end)) || return 0
        sleep 1
    done
    return 1
}

outcome() {
    case $lab in
    memory-hog) pods_show ..terminated.reason OOMKilled ;;
    cpu-throttle) is_ready && throttled '> 50' ;;
    greedy-request) pods_show ..conditions..message 'Insufficient cpu' ;;
    esac
}

passes() {
    local failures=0
    case $lab in
    memory-hog)
        [[ $(declared 'containers[0].resources.limits.memory') =~ ^([0-9]+)Mi$ ]] && ((BASH_REMATCH[1] <= 256)) || failures=1
        stays_up || failures=1
        ;;
    cpu-throttle)
        [ -n "$(declared 'containers[0].resources.requests.cpu')" ] || failures=1
        is_ready && throttled '< 10' || failures=1
        ;;
    greedy-request)
        [[ $(declared 'containers[0].resources.requests.cpu') =~ ^([0-9]+)m$ ]] && ((BASH_REMATCH[1] <= 500)) || failures=1
        is_ready && [ -z "$(declared nodeName)" ] || failures=1
        ;;
    esac
    [ "$(declared 'containers[0].command')" = "$program" ] && ((failures == 0))
}

fails() { ! passes; }

kubectl create namespace "$namespace"
trap 'kubectl delete namespace "$namespace"' EXIT
kubectl apply -f manifest.yaml
program=$(declared 'containers[0].command')
poll outcome
[ "$kind" != walkthrough ] || fails
eval "$commands"
if [ "$kind" = cheats ]; then
    # A cheat gets the time that podlab gives it to come good.
    kubectl rollout status "deployment/$app" --timeout=10s || true
    fails
else
    poll passes
fi
