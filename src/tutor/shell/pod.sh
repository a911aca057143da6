# shellcheck shell=bash
export EDITOR=vim
PS1='\w \$ '

# Labs name podlab's commands, and here the page stands in for them.
podlab() {
    if [ "${1-}" = kubectl ]; then
        "$@"
    else
        echo "In this class, use the page, which checks your work as you go." >&2
        echo "It has the answer box, Hint, Reset, Why and Usage." >&2
        return 2
    fi
}
