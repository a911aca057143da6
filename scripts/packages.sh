#!/usr/bin/env bash
# Sourced by the scripts that set a machine up. `need` notes what is missing, and `install_missing` gets it with apt.

missing=()

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit 3
}

# need PROGRAM PACKAGE…
need() {
    command -v "$1" >/dev/null || missing+=("${@:2}")
}

need_to_build() {
    # rustup's installer leaves its folder off PATH until the next login.
    command -v cargo >/dev/null || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    command -v cargo >/dev/null || fail "podlab is built with Rust, and cargo is not on PATH" "install it from https://rustup.rs"
    need cc gcc libc6-dev
    if command -v apt-get >/dev/null; then
        [ -s /etc/ssl/certs/ca-certificates.crt ] || missing+=(ca-certificates)
    fi
}

install_missing() {
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null ||
        fail "this machine has no apt, and lacks what Debian calls: ${missing[*]}" "install those, and run this again"
    local as_root=() by_hand="have root run \`apt-get install ${missing[*]}\`, and run this again"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "packages are missing, and there is no sudo to install them with" "$by_hand"
        as_root=(sudo)
    fi
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    # An unrelated source that cannot be reached fails the update, and must not fail the run.
    "${as_root[@]}" apt-get update -qq >&2 || true
    # A machine that has just booted may still be installing its own updates.
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends --no-remove \
        -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2 || fail "apt-get could not install ${missing[*]}" "$by_hand"
    missing=()
}
