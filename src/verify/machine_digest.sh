#!/bin/bash
# Prints what changes with the files and units that people change on a machine.
set +e
exec 2>/dev/null
{
    find /etc /opt /root /srv /tmp /var/backups /var/lib/kubelet/config.yaml /var/lib/dpkg/status -xdev -type f -size -64k -exec cksum {} +
    find /etc /opt /root /srv /tmp /var/backups /usr/bin/kube* -xdev -printf '%p %y %s %l\n'
    # These parts of /run change by themselves.
    find /run -xdev -regextype posix-extended -regex '/run/(containerd|lock|log|mount|netns|sudo|udev|user|utmp|xtables.lock|systemd/[^s].*|systemd/se.*)' -prune \
        -o -type f -size -64k ! -name '*.pid' -exec cksum {} +
    find /var/lib -maxdepth 1
    systemctl is-active containerd kubelet
} | sort | cksum
