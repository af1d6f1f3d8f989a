#!/bin/sh
# Runs a command in the current folder, with Swift at hand. Without a `swift` on the PATH, it runs
# in a folder of Debian 13, where the current folder is all that it sees of this machine.
# Making and entering that folder needs root. DEBIAN_MIRROR replaces debootstrap's own mirror.
set -eu
if command -v swift >/dev/null; then
    exec "$@"
fi

root=$(cd "$(dirname "$0")/../../.." && pwd)/build/debian13
if [ "$(id -u)" != 0 ] || ! command -v debootstrap >/dev/null; then
    echo "There is no swift on the PATH. Install Swift 6, or install debootstrap and run this as root." >&2
    exit 1
fi
if [ ! -e "$root/ready" ]; then
    # The mounts live in a namespace of their own, so that none outlasts an interrupted run.
    [ -e "$root/usr/bin/apt-get" ] && [ ! -e "$root/debootstrap" ] ||
        unshare --mount debootstrap --variant=minbase trixie "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
    chroot "$root" apt-get update
    DEBIAN_FRONTEND=noninteractive chroot "$root" \
        apt-get install --yes --no-install-recommends swiftlang swiftlang-dev libc6-dev libstdc++-14-dev
    touch "$root/ready"
fi

exec unshare --mount sh -ec '
    root=$1
    shift
    mount -t proc proc "$root/proc"
    mount --bind . "$root/mnt"
    exec chroot "$root" env -i -C /mnt HOME=/root PATH=/usr/bin LANG=C.UTF-8 "$@"' - "$root" "$@"
