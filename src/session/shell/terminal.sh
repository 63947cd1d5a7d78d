# Runs the shell code in $1 on a terminal of its own.
command -v script >/dev/null || { echo 'it needs a terminal, and the program script is not installed' >&2; exit 127; }
# util-linux's and BusyBox's script take the command after -c, and have $SHELL read it. Apple's and FreeBSD's have no -c.
if SHELL=/bin/sh script -qc : /dev/null </dev/null >/dev/null 2>&1
then set -- env SHELL=/bin/sh script -qc "$1" /dev/null
else set -- script -q /dev/null /bin/sh -c "$1"
fi

# No script ends when its input does, which would leave a root shell behind. So each program reports its id and its end
# on descriptor 4, and the first to end takes the other with it. They cannot be signalled as a group, because crun
# leaves them in the engine's own. util-linux's script blocks SIGHUP.
watched() { /bin/sh -c 'echo "$$" >&4; exec "$@" 3>&- 4>&-' sh "$@"; echo ended >&4; }
end_together() {
  ended=; set --
  while read -r report; do
    if [ "$report" = ended ]; then ended=yes; else set -- "$@" "$report"; fi
    [ -z "$ended" ] || { kill -s KILL "$@"; set --; }
  done 2>/dev/null
}

# Apple's and FreeBSD's script refuse a socket as input, which is what Node gives a child, so dd makes it a pipe.
exec 3>&1
{ watched dd bs=65536 2>/dev/null | watched "$@" >&3; } 4>&1 | end_together
