# shellcheck shell=sh disable=SC2034,SC2154
# Runs modules' scripts. Each function takes SET-UP, which exports the task's environment, then SCRIPT, then any input.

# A signal becomes an exit, so that EXIT traps clean up.
_f_eval_script() {
  exec 3>&- 7>&- 8>&- 9>&-
  trap 'exit 143' HUP PIPE TERM
  eval "$1"
  _f_task_path=$PATH _f_task_locale=${LC_ALL-}
  export LC_ALL=C PATH="$PATH:$_f_system_path"
  eval "set --; $2"
  exit
}

# If nobody is listening, what could not be printed must not stay in a buffer, and later scripts must be able to print.
_f_reply() {
  _f_last_rc=$1
  { [ -z "$_f_errors" ] || { _f_mark S && _f_print_text "$_f_errors"; }; } && _f_mark "E$1" ||
    { exec >/dev/null 8>&1; echo; }
}

_f_unless_failed() { [ "$_f_last_rc" = 0 ] || { _f_mark "E$_f_last_rc"; return 1; }; }

_f_run_script() { _f_errors=$(exec 2>&1 >&8 </dev/null; _f_eval_script "$1" "$2"); _f_reply $?; }

# The input came with the request.
_f_run_with_input() {
  _f_errors=$(exec 2>&1 >&8; _f_print_bytes "$3" 2>/dev/null | _f_eval_script "$1" "$2"); _f_reply $?
}

# The same, for a script that calls printInput.
_f_run_holding() { _f_is_input_held=1 _f_held_input=$3; _f_run_script "$1" "$2"; _f_is_input_held= _f_held_input=; }
unset _f_is_input_held _f_held_input

# Copies so many bytes. GNU head copies only 8 KiB at a time.
_f_copy_bytes() {
  if [ "$1" -gt 4000000 ] && dd iflag=count_bytes,fullblock status=none count=0 </dev/null 2>/dev/null; then
    dd iflag=count_bytes,fullblock status=none bs=65536 count="$1"
  else
    head -c "$1"
  fi
}

# The controller confirms that it sent everything. Otherwise the script is ended while its input is still open, so
# it never sees the end of a part, and the session is ended so that it never reads the rest as code.
_f_feed_upload() {
  trap '' HUP TERM
  (_f_mark G >&8) && _f_copy_bytes "$1" 0>&7 && (_f_mark A >&8) && read -r _f_confirmation 0>&7 &&
    [ "$_f_confirmation" = "$_f_tag" ] && return
  kill -KILL $$
  kill -TERM 0
}

# The input follows the request, and $3 is its size.
_f_run_with_upload() {
  _f_errors=$(exec 2>&1 >&8; _f_feed_upload "$3" |
    { (_f_eval_script "$1" "$2"); _f_rc=$?; cat >/dev/null; exit $_f_rc; })
  _f_reply $?
}

# Turns the session over to the script, for good.
_f_spawn() {
  _f_mark B
  trap - HUP PIPE
  eval "$1"
  [ -z "$_f_terminal" ] || exec 2>/dev/null
  exec 3>&- 7>&- 8>&- 9>&-
  eval "set --; $2"
  exit
}
