#!/usr/bin/busybox sh
# shellcheck shell=dash
# The only script on a new node's disk. Configuration and credentials arrive from the host at the first boot, and a
# later boot keeps what has become of them.
set -e
trap 'busybox poweroff -f' EXIT
export PATH=/usr/sbin:/usr/bin
busybox mount -t proc proc /proc
busybox mount -t sysfs sysfs /sys
if [ ! -e /usr/sbin/node-init ]; then
    /usr/sbin/modprobe qemu_fw_cfg
    busybox tar -x -C / -f /sys/firmware/qemu_fw_cfg/by_name/opt/podlab/raw
fi
exec /usr/sbin/node-init
