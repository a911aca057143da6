# shellcheck shell=bash
export EDITOR=vim
PS1='\w \$ '
# With flow control, a Ctrl-S that was meant to save would freeze the terminal.
stty -ixon 2>/dev/null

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
