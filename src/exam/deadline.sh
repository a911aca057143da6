#!/bin/bash
# Opens the API server to the host, and closes it again after $seconds if that is not empty.
timer=/run/podlab-deadline
[ ! -e $timer ] || kill "$(cat $timer)" || :
rm -f $timer
nft destroy table ip podlab-deadline
if [ -z "${seconds:-}" ]; then
    # It is resumed for grading. Its clock has jumped, so a change that the kubelet has yet to act on would look old.
    touch /run/podlab-changed
    exit
fi
rules='table ip podlab-deadline { chain over { type filter hook input priority 0; iifname eth0 tcp dport 6443 reject with tcp reset; }; }'
setsid sh -c "sleep $seconds; rm $timer; nft '$rules'" >/dev/null 2>&1 &
echo $! >$timer
