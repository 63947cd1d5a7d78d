import { sh } from './script.ts';

// The host's side of the protocol, which docs/connections.md describes. It must run on any POSIX sh, and each fork
// here is paid by every task. Descriptors 7, 8 and 9 are the channel's input, output and errors; no script or
// command inherits them. Names start with _f so that they stay clear of scripts' own.

const basics = sh`
case \${KSH_VERSION-} in
  Version*) echo 'fettle cannot work with ksh93; set ansible_shell_executable to bash or dash' >&2; exit 1 ;;
esac
# Descriptors are copied with >&, even for reading: after <&, bash before 5.0 frees its input buffer twice.
exec 7>&0 8>&1 9>&2
_f_mark() { printf '\036%s%s;' "$_f_tag" "$1"; }
# Data must pass through a builtin, never an argv, and some Korn shells have no printf builtin.
case \${KSH_VERSION-} in
  *KSH*) _f_unescape() { print -n -- "$1"; }; _f_text() { print -rn -- "$1"; }
    _f_after_nuls() { for _f_part do print -n -- "\\0000$_f_part" || return; done; } ;;
  *) _f_unescape() { printf %b "$1"; }; _f_text() { printf %s "$1"; }
    _f_after_nuls() { printf '\000%b' "$@"; } ;;
esac
# Prints a word from bytesWord. FreeBSD's %b stops at a NUL, so each NUL travels as a | and is printed by the format.
_f_write() {
  case $1 in
    *'|'*) (IFS='|' _f_parts="$1|"; set -f; set -- $_f_parts; _f_unescape "$1" && shift && _f_after_nuls "$@") ;;
    *) _f_unescape "$1" ;;
  esac
}
# Sets _f_found to the program's path, without the fork that $(command -v) costs.
_f_find() {
  _f_rest=$PATH:
  while [ -n "$_f_rest" ]; do
    _f_found=\${_f_rest%%:*} _f_rest=\${_f_rest#*:}
    _f_found=\${_f_found:-.}/$1
    [ -f "$_f_found" ] && [ -x "$_f_found" ] && return
  done
  _f_found=
  return 1
}
_f_find cat
_f_cat=$_f_found
_f_find setsid
_f_setsid=$_f_found _f_path=$PATH:/usr/local/sbin:/usr/sbin:/sbin _f_rc=0
# $$ is the session's id even in a subshell.
if [ -d /proc/self/task/$$ ]; then
  _f_pid() { set -- "$1" /proc/self/task/*; echo "$1 \${2##*/}" >&4; }
else
  _f_pid() { /bin/sh -c 'echo "$0 $PPID"' "$1" >&4; }
fi`;

// Ansible logs in for every task, so it sees at once what a play does to groups, limits and the environment. On Linux
// /proc/PID tells a session's age for as long as it is held open, and comparing files with it needs no fork.
const staleness = sh`
_f_sources=
if [ -d /proc/self/task/$$ ]; then
  exec 3</proc/$$
  for _f_file in /etc/group /etc/passwd /etc/environment /etc/default/locale /etc/locale.conf /usr/lib/locale \
    /etc/security/limits.conf /etc/security/limits.d /etc/profile /etc/profile.d /etc/bashrc /etc/bash.bashrc \
    \${SUDO_USER:+/etc/sudoers /etc/sudoers.d} \
    \${HOME:+"$HOME/.bashrc" "$HOME/.zshenv" "$HOME/.profile" "$HOME/.bash_profile"}; do
    [ "$_f_file" -nt /proc/$$ ] || _f_sources="$_f_sources $_f_file"
  done
fi
_f_leave_if_stale() {
  for _f_file in $_f_sources; do [ "$_f_file" -nt /proc/$$ ] && { _f_mark Z; exit; }; done
}`;

// Ansible's commands are children of a Python, which mends the locale for them: one that the host lacks, as ssh may
// have sent, gives way to one that it has, and plain C gets UTF-8 characters.
const locale = sh`
case $LANG$LC_ALL$LC_CTYPE$LC_COLLATE$LC_MESSAGES$LC_MONETARY$LC_NUMERIC$LC_PAPER$LC_TIME in
  '' | C | POSIX)
    if [ -z "$LC_ALL" ] && { [ -d /usr/lib/locale/C.utf8 ] || [ -d /usr/lib/locale/C.UTF-8 ]; }; then
      export LC_CTYPE=C.UTF-8
    fi ;;
  C.UTF-8 | C.UTF-8C.UTF-8) ;;
  *) if _f_find locale && [ -n "$(exec "$_f_found" 2>&1 >/dev/null </dev/null)" ]; then
      _f_locales=C.utf8
      [ -d /usr/lib/locale/C.utf8 ] || _f_locales=$(exec "$_f_found" -a 2>/dev/null </dev/null)
      case $_f_locales in
        *C.utf8*) LANG=C.utf8 ;;
        *en_US.utf8*) LANG=en_US.utf8 ;;
        *) LANG=C ;;
      esac
      export LANG LC_ALL=$LANG LC_MESSAGES=$LANG
    fi ;;
esac`;

const hello = sh`
_f_hello() {
  _f_mark B
  echo $$; umask; pwd -P
  _f_mark N
  if [ -r /proc/self/task/$$/status ]; then
    echo Linux
    while read -r _f_key _f_real _f_id _f_rest; do
      case $_f_key in Uid:) echo "$_f_id" ;; Gid:) echo "$_f_id"; break ;; esac
    done </proc/self/status
    # As for libselinux, it is off in a container that sees its files read-only or has no policy of its own.
    if [ -w /sys/fs/selinux/context ] && [ -e /etc/selinux/config ]; then echo selinux; fi
  else
    uname -s; id -u; id -g
  fi
  LC_ALL=C stat --version 2>&1
  _f_mark N
  env -0 2>/dev/null || env
  _f_mark E
} </dev/null`;

const scripts = sh`
# $1 exports the task's environment and $2 is the script. A signal becomes an exit, so that EXIT traps clean up.
_f_eval() {
  exec 3<&- 7<&- 8>&- 9>&-
  trap 'exit 143' HUP PIPE TERM
  eval "$1"
  _f_task_path=$PATH _f_task_locale=\${LC_ALL-}
  export LC_ALL=C PATH="$PATH:$_f_path"
  eval "set --; $2"
  exit
}
_f_reply() { _f_rc=$1; printf '\036%sS;%s\036%sE%s;' "$_f_tag" "$_f_errors" "$_f_tag" "$1"; }
_f_unless_failed() { [ "$_f_rc" = 0 ] || { _f_mark "E$_f_rc"; return 1; }; }
_f_script() { _f_errors=$(exec 2>&1 >&8 </dev/null; _f_eval "$1" "$2"); _f_reply $?; }
_f_inline() { _f_errors=$(exec 2>&1 >&8; _f_write "$3" 2>/dev/null | _f_eval "$1" "$2"); _f_reply $?; }
_f_holding() { _f_is_held=1 _f_held=$3; _f_script "$1" "$2"; _f_is_held= _f_held=; }
unset _f_is_held _f_held
# GNU head copies only 8 KiB at a time.
_f_take() {
  if [ "$1" -gt 4000000 ] && dd iflag=count_bytes,fullblock status=none count=0 </dev/null 2>/dev/null; then
    dd iflag=count_bytes,fullblock status=none bs=65536 count="$1"
  else
    head -c "$1"
  fi
}
# The controller confirms that it sent everything. Otherwise the script is ended while its input is still open, so
# it never sees the end of a part, and the session is ended so that it never reads the rest as code.
_f_feed() {
  trap '' HUP TERM
  _f_mark G >&8
  _f_take "$1" 0>&7 && (_f_mark A >&8) && read -r _f_line 0>&7 && [ "$_f_line" = "$_f_tag" ] && return
  kill -KILL $$
  kill -TERM 0
}
_f_upload() {
  _f_errors=$(exec 2>&1 >&8; _f_feed "$3" | { (_f_eval "$1" "$2"); _f_rc=$?; cat >/dev/null; exit $_f_rc; })
  _f_reply $?
}
_f_spawn() { _f_mark B; eval "$1"; [ -z "$_f_terminal" ] || exec 2>/dev/null; exec 3<&- 7<&- 8>&- 9>&-; eval "set --; $2"; exit; }`;

// A command writes to pipes of its own, which two cats relay, so a daemon that it leaves cannot write into a later
// reply. It runs in the foreground because & would leave SIGINT ignored. Descriptor 4 leads to the watcher.
const commands = sh`
_f_refuse() { _f_mark "U$1" >&8; exit "$2"; }
_f_exec() {
  _f_pid command
  exec 2>&6 3>&- 4>&- 5>&- 6>&- 7<&- 9>&-
  eval "$1"
  case $1 in
    */*) [ -e "$1" ] || _f_refuse missing 127; [ -f "$1" ] && [ -x "$1" ] || _f_refuse denied 126 ;;
    *) _f_find "$1" || _f_refuse missing 127 ;;
  esac
  exec \${_f_setsid:+"$_f_setsid"} "$@" 8>&-
}
_f_await() {
  [ -n "$_f_setsid$_f_terminal" ] || set -m 2>/dev/null
  if [ $# = 2 ]; then _f_write "$2" 2>/dev/null | _f_exec "$1"; else (_f_exec "$1") </dev/null; fi
  _f_mark "X$?" >&8
}
_f_relay() { _f_pid "$1"; export LC_ALL=C; exec "$_f_cat" 3>&- 4>&- 5>&- 7<&- 8>&- 9>&-; }
_f_relayed() { { _f_await "$@" 6>&1 >&5 2>&4 | _f_relay errors >&3; _f_mark F >&8; } 5>&1 | _f_relay output >&8; }
_f_job() {
  exec 4>&1 >&8 2>/dev/null
  if [ -z "$_f_terminal" ]; then
    _f_relayed "$@" 3>&9
    _f_mark E >&9
  else
    # A terminal has one stream, so errors follow the output, in hexadecimal.
    _f_errors=$(_f_relayed "$@" 3>&1 | od -An -v -tx1)
    _f_mark S
    _f_text "$_f_errors"
  fi
  _f_mark E
}
_f_stop() {
  kill -TERM -"$1" || kill -TERM "$1"
  for _f_try in 1 2 3 4 5 6 7 8 9 10; do kill -0 -"$1" || kill -0 "$1" || return; sleep 0.1; done
  kill -KILL -"$1" || kill -KILL "$1"
}
# Takes the controller's orders while a command runs, and stops the command if the channel ends first. The shell's
# own remark, such as "Killed", is what tells death by a signal from an exit code above 128.
_f_watch() {
  trap '' HUP PIPE TERM
  # Hardened hosts export this, and bash's read would give up after so many seconds.
  unset TMOUT
  _f_command= _f_output= _f_errors= _f_remark=
  until [ -n "$_f_command" ] && [ -n "$_f_output" ] && [ -n "$_f_errors" ]; do
    read -r _f_key _f_id || break
    case $_f_key in command | output | errors) eval "_f_$_f_key=\$_f_id" ;; *) _f_remark=1 ;; esac
  done
  while read -r _f_line 0>&7; do
    case $_f_line in
      echo) _f_mark Q ;;
      stop) kill -KILL $_f_command ;;
      drop-output) kill -KILL $_f_output ;;
      drop-both) kill -KILL $_f_errors $_f_output ;;
      explain) read -r _f_line && _f_remark=1; _f_mark "W$_f_remark"; return ;;
      *) return ;;
    esac
  done
  kill -0 $_f_command && _f_stop $_f_command
  kill -KILL $$
  kill -TERM 0
}
_f_run() { _f_job "$@" | (_f_watch) 2>/dev/null; }`;

let library: string | undefined;

/** One braced group, so that none of it runs if it is cut short. */
export function shellLibrary(): string {
  library ??= `{ ${[basics, staleness, locale, hello, scripts, commands].join('').replace(/\n\s*(#.*\n\s*)*/g, '\n')}\n}\n`;
  return library;
}
