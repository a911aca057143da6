#!/bin/sh
# Copies the kubelet's files to $copies, which appears whole or not at all.
set -e
mkdir -p /etc/kubernetes/manifests "${copies:?}.partial"
cp -a /var/lib/kubelet/config.yaml /etc/kubernetes/kubelet.conf /etc/kubernetes/manifests "$copies.partial"
mv "$copies.partial" "$copies"
