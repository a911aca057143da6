# shellcheck shell=bash
export EDITOR=vim
PS1='\w \$ '

# Labs name podlab's commands, and here the page stands in for them.
podlab() {
    if [ "${1-}" = kubectl ]; then
        "$@"
    else
        echo "In this class, use the page: it checks your work as you go, and has the answer box, Hint, Why and Usage." >&2
        return 2
    fi
}
