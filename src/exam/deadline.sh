#!/bin/bash
# Opens the API server to the host, and closes it again after $seconds if that is not empty.
timer=/run/podlab-deadline
script=/usr/lib/podlab/deadline
units=/etc/systemd/system
[ ! -e $timer ] || kill "$(cat $timer)" || :
rm -f $timer $script
# Adding it first lets the deletion succeed. kind's nft is too old for `destroy`.
nft 'add table ip podlab-deadline; delete table ip podlab-deadline'
if [ -z "${seconds:-}" ]; then
    # It is resumed for grading. Its clock has jumped, so a change that the kubelet has yet to act on would look old.
    touch /run/podlab-changed
    exit
fi
rules='table ip podlab-deadline { chain over { type filter hook input priority 0; iifname eth0 tcp dport 6443 reject with tcp reset; }; }'
mkdir -p ${script%/*} $units/multi-user.target.wants
cat >$script <<END
left=\$(($(($(date +%s) + seconds)) - \$(date +%s)))
[ \$left -le 0 ] || sleep \$left
rm $timer
nft '$rules'
END
setsid sh $script >/dev/null 2>&1 &
echo $! >$timer

# A reboot of the machine must not lift the deadline.
cat >$units/podlab-deadline.service <<END
[Unit]
ConditionPathExists=$script
[Service]
ExecStart=/usr/bin/sh -c 'echo \$\$\$\$ >$timer; . $script'
END
ln -sf ../podlab-deadline.service $units/multi-user.target.wants/
