# shellcheck shell=sh disable=SC2154
# Runs supervised commands. A command writes to pipes of its own, which two cats relay, so a daemon that it leaves
# cannot write into a later reply. It runs in the foreground because & would leave SIGINT ignored. Descriptor 4 leads
# to the watcher.

_f_find_program cat
_f_cat=$_f_program
_f_find_program setsid
_f_setsid=$_f_program

# Tells the watcher the id of this subshell, under the name $1. $$ is the session's id even in a subshell.
if [ -d /proc/self/task/$$ ]; then
  _f_report_pid() { set -- "$1" /proc/self/task/*; echo "$1 ${2##*/}" >&4; }
else
  _f_report_pid() { /bin/sh -c 'echo "$0 $PPID"' "$1" >&4; }
fi

_f_refuse() { _f_mark "U$1" >&8; exit "$2"; }

_f_check_program() {
  case $1 in
    */*)
      [ -e "$1" ] || _f_refuse missing 127
      { [ -f "$1" ] && [ -x "$1" ]; } || _f_refuse denied 126 ;;
    *) _f_find_program "$1" || _f_refuse missing 127 ;;
  esac
}

# $1 enters the folder, exports the variables and sets the arguments.
_f_exec_command() {
  # A signal that is caught has its default again after exec. `trap -` would leave it ignored in bash 4.2.
  trap : HUP
  _f_report_pid command
  exec 2>&6 3>&- 4>&- 5>&- 6>&- 7>&- 9>&-
  eval "$1"
  _f_check_program "$1"
  exec ${_f_setsid:+"$_f_setsid"} "$@" 8>&-
}

# Takes SET-UP and any input. Without setsid, job control gives the command a process group of its own.
_f_await_command() {
  [ -n "$_f_setsid$_f_terminal" ] || set -m 2>/dev/null
  if [ $# = 2 ]; then _f_print_bytes "$2" 2>/dev/null | _f_exec_command "$1"; else (_f_exec_command "$1") </dev/null; fi
  _f_mark "X$?" >&8
}

# The watcher ends a relay with SIGKILL. If it fails in another way the link is lost, and the command must not notice.
_f_relay() {
  export LC_ALL=C
  (_f_report_pid "$1"; exec "$_f_cat" 3>&- 4>&- 5>&- 7>&- 8>&- 9>&-)
  case $? in
    0 | 137) ;;
    *) exec "$_f_cat" >/dev/null 3>&- 4>&- 5>&- 7>&- 8>&- 9>&- ;;
  esac
}

# Descriptors 5 and 6 lead to the relays of output and errors. The shell's own remarks go to the watcher.
_f_run_relayed() {
  { _f_await_command "$@" 6>&1 >&5 2>&4 | _f_relay errors >&3; _f_mark F >&8; } 5>&1 | _f_relay output >&8
}

_f_supervise() {
  trap '' HUP
  exec 4>&1 >&8 2>/dev/null
  if [ -z "$_f_terminal" ]; then
    _f_run_relayed "$@" 3>&9
    _f_mark E >&9
  else
    # A terminal has one stream, so errors follow the output, in hexadecimal.
    _f_errors=$(_f_run_relayed "$@" 3>&1 | od -An -v -tx1)
    _f_mark S
    _f_print_text "$_f_errors"
  fi
  [ -z "$_f_checks_configuration" ] || _f_note_configuration
  _f_mark E
}

# Ends a process group, or a lone process: politely, so that it can remove its temporary files, then by force.
_f_stop_group() {
  kill -TERM -"$1" || kill -TERM "$1"
  for _f_try in 1 2 3 4 5 6 7 8 9 10; do kill -0 -"$1" || kill -0 "$1" || return; sleep 0.1; done
  kill -KILL -"$1" || kill -KILL "$1"
}

# Takes the controller's orders while a command runs. The end of the channel is no order: the command goes on. The
# shell's own remark, such as "Killed", is what tells death by a signal from an exit code above 128.
_f_watch() {
  trap '' HUP PIPE TERM
  # Hardened hosts export this, and bash's read would give up after so many seconds.
  unset TMOUT
  _f_command_pid= _f_output_pid= _f_errors_pid= _f_remark=
  until [ -n "$_f_command_pid" ] && [ -n "$_f_output_pid" ] && [ -n "$_f_errors_pid" ]; do
    read -r _f_role _f_reported || break
    case $_f_role in command | output | errors) eval "_f_${_f_role}_pid=\$_f_reported" ;; *) _f_remark=1 ;; esac
  done
  while read -r _f_order 0>&7; do
    case $_f_order in
      echo) _f_mark Q ;;
      stop) kill -KILL "$_f_command_pid" ;;
      drop-output) kill -KILL "$_f_output_pid" ;;
      drop-both) kill -KILL "$_f_errors_pid" "$_f_output_pid" ;;
      explain) read -r _f_order && _f_remark=1; _f_mark "W$_f_remark"; return ;;
      # It may come too late for the watcher, so the session must be able to take it for a comment.
      '#abort')
        kill -0 "$_f_command_pid" && _f_stop_group "$_f_command_pid"
        kill -KILL $$
        kill -TERM 0 ;;
      *) return ;;
    esac
  done
}

_f_run_command() { _f_supervise "$@" | (_f_watch) 2>/dev/null; }

# On Linux, /proc/PID tells a process's age for as long as it is held open. Elsewhere every file may count as newer.
[ ! -d /proc/self/task/$$ ] || exec 3</proc/$$

# Marks the reply if a configuration file is newer than this session. A link such as /etc/mtab may always look new.
# shellcheck disable=SC3013
_f_note_configuration() {
  for _f_file in /etc/* /etc/*.d/* /etc/default/* /etc/security/* /etc/security/*.d/* ${HOME:+"$HOME"/.[!.]*}; do
    [ "$_f_file" -nt /proc/$$ ] && [ -f "$_f_file" ] && [ ! -h "$_f_file" ] && _f_mark C && return
  done
}
