#!/bin/sh
# Puts the kubelet's files back from $copies, and restarts it. It is safe to run again after being cut short.
set -e
rm -rf "${copies:?}.partial"
[ -d "$copies" ] || exit 0
# A learner may have changed, masked or disabled a unit. An earlier podlab kept no copy of them.
if [ -d "$copies/units" ]; then
    rm -rf /etc/systemd/system
    cp -a "$copies/units" /etc/systemd/system
    systemctl daemon-reload
fi
systemctl stop kubelet
cp -a "$copies/config.yaml" /var/lib/kubelet/
rm -rf /etc/kubernetes/manifests
cp -a "$copies/kubelet.conf" "$copies/manifests" /etc/kubernetes/
systemctl start containerd
systemctl start kubelet
# Renamed first, so that a later run cannot meet half of it.
mv "$copies" "$copies.partial"
rm -r "$copies.partial"
