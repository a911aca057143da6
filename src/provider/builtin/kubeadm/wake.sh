#!/bin/sh
# Brings a machine up to date after a pause. Its hardware clock has followed the host's.
tally=/run/podlab-lost-seconds
lost=0
[ ! -s $tally ] || read -r lost <$tally
before=$(date +%s)
busybox hwclock -u -s
lost=$((lost + $(date +%s) - before))

# In a cluster that a learner has made, each controller has a token of its own. It renews that 12 minutes before its end,
# by a clock that has not counted the lost time. The kubelet starts a new controller manager, which takes new tokens.
if [ $lost -ge 600 ]; then
    pkill -f '^[^ ]*kube-controller-manager .*--use-service-account-credentials(=true)?( |$)' || :
    lost=0
fi
echo $lost >$tally
