#!/busybox sh
# shellcheck shell=dash
# QEMU cannot save a guest with an NVMe disk, and the kernel has the driver for a virtio disk only as a module.
set -e
trap '/busybox poweroff -f' EXIT
/busybox mount -t devtmpfs devtmpfs /dev
/busybox insmod /virtio_blk.ko
/busybox mount -t ext4 -o noinit_itable,noatime,commit=2 /dev/vda /root
/busybox mount -o move /dev /root/dev
exec /busybox switch_root /root /loader
