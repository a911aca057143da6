#!/bin/bash
# Prints how the static pods of a kubeadm control plane stand. A file or a process that is missing is left out.
set +e
exec 2>/dev/null
read -r uptime _ </proc/uptime
echo "now $EPOCHSECONDS $uptime"
find /etc/kubernetes/manifests /etc/kubernetes/pki /etc/kubernetes/*.conf /run/podlab-changed -printf 'changed %C@\n'
stat -c 'run %W %n' /var/log/pods/kube-system_{etcd,kube-}*/*/*.log
grep -hE '^[0-9]+ \((etcd|kube-apiserver|kube-controller|kube-scheduler)\)' /proc/[0-9]*/stat
cd /etc/kubernetes/manifests && grep -lE '^ {1,4}name: kube-apiserver$' -- * | sed 's/^/manifest /'
exit 0
