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

# Goes to the lab's folder when the shell starts, and again whenever the lab changes.
_podlab_follow() {
    local folder=
    [ -f "$PODLAB_SHELL_FILES/folder" ] && IFS= read -r folder <"$PODLAB_SHELL_FILES/folder"
    if [ "$folder" != "${_podlab_folder-}" ] && [ -d "$folder" ]; then
        _podlab_folder=$folder
        builtin cd -- "$folder" || return 0
    fi
}

# It is given each command before that runs. What is changed inside a container cannot be saved, so podlab warns of it.
_podlab_before() {
    # A command that was typed anywhere but in the last lab's folder is meant for where it was typed.
    [ "$PWD" != "${_podlab_folder-}" ] || _podlab_follow
    case $1 in
    k\ exec\ * | k\ cp\ * | k\ *\ exec\ * | *kubectl*\ exec\ * | *kubectl*\ cp\ *)
        command cp "$PODLAB_SHELL_FILES/lab" "$PODLAB_SHELL_FILES/entered" 2>/dev/null
        ;;
    esac
    return 0
}
_podlab_follow
