#!/busybox sh
# shellcheck shell=dash
# QEMU cannot save a guest with an NVMe disk, and the kernel has the driver for a virtio disk only as a module.
set -e
/busybox mount -t devtmpfs devtmpfs /dev
/busybox insmod /virtio_blk.ko
/busybox mount -t ext4 -o noinit_itable,noatime /dev/vda /root
/busybox mount -o move /dev /root/dev
exec /busybox switch_root /root /loader
