#!/bin/bash
# Prints a line for each unit and file that a lab lets its learner change: its kind, its name and its content.
# Names and contents are in base64, so that each is one word.
word() { printf %s "$1" | base64 -w0; }
for unit in containerd kubelet; do
    echo "unit $(word $unit) $(word "$(systemctl is-active $unit)")"
done
find /var/lib/kubelet/config.yaml /etc/kubernetes/kubelet.conf /etc/kubernetes/manifests /etc/systemd/system \
    \( -type l -o -type f \) -printf '%y %s %p\0%l\0' 2>/dev/null |
    while read -r -d '' kind size path && read -r -d '' target; do
        if [ "$kind" = l ]; then
            echo "link $(word "$path") $(word "$target")"
        elif [ "$size" -le 65536 ]; then
            echo "file $(word "$path") $(base64 -w0 <"$path")"
        else
            echo "other $(word "$path") $(word "$size")"
        fi
    done
