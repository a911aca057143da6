#!/bin/bash
# dial HOST PORT: prints an empty line, then `connected` or why not, and then joins its input and output to that port.
echo
exec 2>&1
exec 3<>"/dev/tcp/$1/$2" || exit
echo connected
exec 2>/dev/null 4<&0
cat <&3 &
down=$!
cat <&4 >&3 &
wait -n
kill $down $!
