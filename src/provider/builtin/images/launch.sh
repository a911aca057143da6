#!/bin/sh
# Starts the program of a system image, under whose name it is installed. kubeadm expects a newer etcd and CoreDNS than
# are packaged, so what only those understand is left out.
name=${0##*/}
# The node's /etc/default/go gives the reasons for these.
export GOGC=300 GOMAXPROCS=1 GODEBUG=asyncpreemptoff=1,tlsmlkem=0
for argument; do
    shift
    case $name:$argument in
    etcd:--feature-gates=*) ;;
    etcd:--watch-progress-notify-interval=*) set -- "$@" "--experimental-${argument#--}" ;;
    *) set -- "$@" "$argument" ;;
    esac
done
case $name in
pause)
    # kubeadm runs `pause -v` to see that Jobs work.
    [ "${1:-}" = -v ] && exit
    exec sleep infinity
    ;;
coredns)
    copy() { grep -v '^ *disable ' /etc/coredns/Corefile >/dev/shm/next && mv /dev/shm/next /dev/shm/Corefile; }
    copy
    # CoreDNS reloads its file when that changes.
    while sleep 15; do copy; done &
    exec /podlab/programs/coredns -conf /dev/shm/Corefile
    ;;
etcd | etcdctl | etcdutl) exec "/podlab/tools/usr/bin/$name" "$@" ;;
*) exec "/podlab/programs/$RELEASE/$name" "$@" ;;
esac
