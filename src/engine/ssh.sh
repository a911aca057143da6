#!/bin/sh
# In podlab's shells, `ssh controlplane` and `ssh node01` lead to the lab's machines. Any other host is the real ssh's.
open_node() {
    while case $1 in -[tTq] | -tt) ;; *) false ;; esac; do shift; done
    node=${1#root@}
    case $node in controlplane | node01) shift ;; *) return ;; esac
    [ $# = 0 ] || set -- -- bash -c "$*"
    exec "${0%/*}/podlab" node "$node" "$@"
}
open_node "$@"
PATH=$(printf %s "$PATH" | tr : '\n' | grep -vxF "${0%/*}" | paste -sd : -)
exec ssh "$@"
