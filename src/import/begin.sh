#!/bin/bash
# Runs the scripts of the pages that are named, such as `intro` and `1`, on the node. One that fails stops nothing.
exec </dev/null >>/var/log/scenario.log 2>&1
cd /root || exit
for page; do
    scripts=/opt/scenario/scripts/$page
    [ ! -e "$scripts-background" ] || setsid --wait bash -c "$scripts-background" &
    background=$!
    [ ! -e "$scripts-foreground" ] || timeout -k 1 60 bash -c "$scripts-foreground"
    # The step is graded from the moment that this returns, but a script may also be meant to go on for ever.
    timeout 80 tail --pid=$background -s 0.2 -f /dev/null
done
exit 0
