#!/bin/sh
# Gives kind's control plane etcd's tools, root's kubeconfig and $pod_network, and prints podlab's credentials.
# etcd's image has static builds of both tools. An older one lacks etcdutl, which few labs need.
etcd=$(pgrep -xo etcd)
for tool in etcdctl etcdutl; do
    [ -x /usr/local/bin/$tool ] || cp "/proc/$etcd/root/usr/local/bin/$tool" /usr/local/bin/ || :
done
install -D -m 600 /etc/kubernetes/admin.conf /root/.kube/config
if [ -n "${pod_network:-}" ]; then
    mkdir -p /opt
    printf %s "$pod_network" >/opt/pod-network.yaml
    kubectl apply -f /opt/pod-network.yaml >&2 </dev/null
fi
cat /etc/kubernetes/super-admin.conf
