# shellcheck shell=sh disable=SC2034,SC2154
# What every request builds on. The files of this folder are one program, so they share their variables.

case ${KSH_VERSION-} in
  Version*) echo 'fettle cannot work with ksh93; set ansible_shell_executable to bash or dash' >&2; exit 1 ;;
esac
# Descriptors are copied with >&, even for reading: after <&, bash before 5.0 frees its input buffer twice.
exec 7>&0 8>&1 9>&2
# When the link is lost, the shell still runs the requests that it has. It ends with its input.
trap : HUP PIPE

_f_mark() { printf '\036%s%s;' "$_f_tag" "$1"; }

# Data must pass through a builtin, never an argv, and some Korn shells have no printf builtin.
_f_text() { printf %s "$1"; }
case ${KSH_VERSION-} in
  *KSH*)
    _f_unescape() { print -n -- "$1"; }
    _f_after_nuls() { for _f_part do print -n -- "\\0000$_f_part" || return; done; } ;;
  *)
    _f_unescape() { printf %b "$1"; }
    _f_after_nuls() { printf '\000%b' "$@"; } ;;
esac

# Prints a word from bytesWord. FreeBSD's %b stops at a NUL, so each NUL travels as a | and is printed by the format.
# shellcheck disable=SC2086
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
    _f_found=${_f_rest%%:*} _f_rest=${_f_rest#*:}
    _f_found=${_f_found:-.}/$1
    [ -f "$_f_found" ] && [ -x "$_f_found" ] && return
  done
  _f_found=
  return 1
}

_f_path=$PATH:/usr/local/sbin:/usr/sbin:/sbin _f_rc=0
