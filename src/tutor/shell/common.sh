# shellcheck shell=bash
alias k=kubectl

# The file holds the lab's namespace, which is its name between a prefix and a suffix.
_podlab_read_lab() {
    _podlab_lab=
    [ -f "$PODLAB_SHELL_FILES/lab" ] && read -r _podlab_lab <"$PODLAB_SHELL_FILES/lab"
    _podlab_lab=${_podlab_lab#podlab-}
    _podlab_lab=${_podlab_lab%-*}
    _podlab_lab=${_podlab_lab//[^a-z0-9-]/}
    _podlab_lab=${_podlab_lab:-no lab}
}
