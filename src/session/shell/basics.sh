# shellcheck shell=sh disable=SC2034,SC2154
# What every request builds on. The files of this folder are one program, so they share their variables.

case ${KSH_VERSION-} in
  Version*) echo 'fettle cannot work with ksh93; set ansible_shell_executable to bash or dash' >&2; exit 1 ;;
esac
# Descriptors are copied with >&, even for reading: after <&, bash before 5.0 frees its input buffer twice.
exec 7>&0 8>&1 9>&2
# When the link is lost, the shell still runs the requests that it has. It ends with its input.
trap : HUP PIPE

# A marker is a letter, which a value may follow. In any reply: B begins, N next section, S errors follow, E ends.
# In an upload: G go ahead, A all has arrived. For a command: U unstarted, X exit code, F errors are finished,
# Q answers an echo, W whether a signal killed it, C the configuration has changed.
_f_mark() { printf '\036%s%s;' "$_f_tag" "$1"; }

# Data must pass through a builtin, never an argv, and some Korn shells have no printf builtin.
_f_print_text() { printf %s "$1"; }
case ${KSH_VERSION-} in
  *KSH*)
    _f_print_escaped() { print -n -- "$1"; }
    _f_print_after_nuls() { for _f_part do print -n -- "\\0000$_f_part" || return; done; } ;;
  *)
    _f_print_escaped() { printf %b "$1"; }
    _f_print_after_nuls() { printf '\000%b' "$@"; } ;;
esac

# Prints a word from bytesWord. FreeBSD's %b stops at a NUL, so each NUL travels as a | and is printed by the format.
# shellcheck disable=SC2086
_f_print_bytes() {
  case $1 in
    *'|'*) (IFS='|' _f_parts="$1|"; set -f; set -- $_f_parts
      _f_print_escaped "$1" && shift && _f_print_after_nuls "$@") ;;
    *) _f_print_escaped "$1" ;;
  esac
}

# Sets _f_program to the program's path, without the fork that $(command -v) costs.
_f_find_program() {
  _f_folders=$PATH:
  while [ -n "$_f_folders" ]; do
    _f_program=${_f_folders%%:*} _f_folders=${_f_folders#*:}
    _f_program=${_f_program:-.}/$1
    [ -f "$_f_program" ] && [ -x "$_f_program" ] && return
  done
  _f_program=
  return 1
}

_f_system_path=$PATH:/usr/local/sbin:/usr/sbin:/sbin _f_last_rc=0
