#!/bin/sh
# Options and a configuration file are for the server. Anything else is a command.
case ${1:-} in -* | *.conf) set -- redis-server "$@" ;; esac
[ "${1:-}" = redis-server ] || exec "$@"
shift
# Debian's build refuses other pods unless it is told otherwise. A configuration file must come first.
case ${1:--} in -*) exec redis-server --protected-mode no "$@" ;; esac
exec redis-server "$@" --protected-mode no
