#!/bin/sh
# The arguments are curl's, unless the first names a program.
case ${1:--} in
-*) ;;
*) ! command -v "$1" >/dev/null || exec "$@" ;;
esac
exec curl "$@"
