#!/bin/sh
# Copies the kubelet's files to $copies, which appears whole or not at all.
set -e
mkdir -p /etc/kubernetes/manifests "${copies:?}.partial"
cp -a /var/lib/kubelet/config.yaml /etc/kubernetes/kubelet.conf /etc/kubernetes/manifests "$copies.partial"
[ ! -d /run/systemd/system ] || cp -a /etc/systemd/system "$copies.partial/units"
mv "$copies.partial" "$copies"
