# The host's side of a connection that runs one command at a time. Each channel is a folder in the connection's private
# one, and a detached relay that feeds a command from files there and collects its output in others.

# Makes the connection's folder, and prints its path.
fettle_relay_begin() {
  for needed in base64 mkfifo dd; do
    command -v "$needed" >/dev/null || { echo "the program $needed is not installed" >&2; return 127; }
  done
  umask 077
  for parent in ${HOME:+"$HOME/.ansible/tmp"} "${TMPDIR:-/tmp}" /var/tmp; do
    if { mkdir -p "$parent" && mkdir "$parent/$1"; } 2>/dev/null; then
      printf '@ folder %s\n' "$parent/$1"
      return
    fi
  done
  echo 'no temporary folder can be written to' >&2
  return 1
}

# Starts the relay of the channel $2, for the command that follows. $1 is the text of this file.
fettle_relay_open() {
  code=$1; shift
  mkdir "$1" && mkfifo "$1/orders" || return
  set -- /bin/sh -c "$code"'fettle_relay_run "$@"' sh "$PWD/$1" "$@"
  (
    # Back to where the connection starts its commands, if that can be entered.
    cd "$OLDPWD" || cd / || exit
    # A job that the shell puts in the background ignores SIGINT, and so would every command that it starts.
    if setsid -f true
    then setsid -f "$@"
    elif command -v setsid
    then setsid "$@" &
    else nohup "$@" &
    fi
  ) </dev/null >/dev/null 2>&1
  # What is written to a FIFO that nobody has open is lost.
  tries=0
  until [ -s "$5/pid" ] || [ $((tries += 1)) -gt 1000 ]; do fettle_relay_nap; done
}

fettle_relay_run() {
  folder=$1; shift 2
  exec 4<>"$folder/orders"
  : >"$folder/heard"
  echo "$$" >"$folder/pid"
  if command -v setsid >/dev/null; then set -- setsid "$@"; fi
  fettle_relay_watch &
  fettle_relay_feed | {
    { "$@" 2>&1 >&3 3>&- 4>&-; echo end >&4; } | fettle_relay_collect err
  } 3>&1 | fettle_relay_collect out
  : >"$folder/ended"
}

fettle_relay_feed() {
  while read -r piece 0>&4 && [ "$piece" != end ]; do
    cat "$folder/in.$piece" || break
    rm -f "$folder/in.$piece"
  done
}

# Once the folder is gone, the command goes on to its end and its output is thrown away.
fettle_relay_collect() {
  count=1000000000
  while dd bs=65536 count=1 of="$folder/$1" && [ -s "$folder/$1" ]; do
    mv "$folder/$1" "$folder/$1.$((count += 1))"
  done
  cat >/dev/null
}

# A controller that was killed must not leave a shell behind, which may be root's.
fettle_relay_watch() {
  silence=0
  while [ -d "$folder" ] && [ $((silence += 1)) -le 180 ]; do
    if [ -s "$folder/heard" ]; then : >"$folder/heard"; silence=0; fi
    sleep 1
  done
  echo end >&4
  rm -rf "$folder"
}

# A process's id may be another's after the host has restarted.
fettle_relay_is_alive() {
  { read -r pid <"$1/pid" && kill -0 "$pid"; } 2>/dev/null || return
  [ ! -e "/proc/$pid/cmdline" ] || grep -q fettle_relay_run "/proc/$pid/cmdline"
}

# Passes its input, in base64, to the channel $1 as piece $2.
fettle_relay_give() {
  if ! fettle_relay_is_alive "$1"; then echo "@ refused $1"; return; fi
  base64 -d >"$1/in.$2" || exit
  echo "$2" 1<>"$1/orders"
}

fettle_relay_end() {
  [ ! -p "$1/orders" ] || echo end 1<>"$1/orders"
}

fettle_relay_nap() {
  sleep 0.01 2>/dev/null || sleep 1
}

# Waits up to $1 naps for news from one of the channels that follow.
fettle_relay_wait() {
  naps=$1; shift
  for heard in */heard; do echo yes >"$heard"; done 2>/dev/null
  while [ $((naps -= 1)) -ge 0 ]; do
    for channel; do
      for news in "$channel"/out.* "$channel"/err.* "$channel/ended"; do
        # A reply comes in several pieces, and fetching each would cost a command.
        if [ -e "$news" ]; then fettle_relay_nap; return; fi
      done
    done
    fettle_relay_nap
  done
}

# Prints what the channel's command has written, and whether that is all.
fettle_relay_take() {
  channel=$1
  if fettle_relay_is_alive "$channel"; then state=; else state=lost; fi
  if [ -e "$channel/ended" ]; then state=ended; fi
  for stream in err out; do
    set --
    for piece in "$channel/$stream".*; do
      if [ $# -eq 64 ]; then state=; break; fi
      [ ! -e "$piece" ] || set -- "$@" "$piece"
    done
    [ $# -gt 0 ] || continue
    echo "@ $stream $channel"
    cat "$@" | base64 && rm -f "$@"
  done
  [ -z "$state" ] || echo "@ $state $channel"
}
