# shellcheck disable=SC2154
# A write past the limit on file sizes must fail, and not kill the shell. cat then repeats it, to say why it failed.
fettle_task_print_input() {
  [ -n "$_f_is_input_held" ] || { cat; return; }
  trap : XFSZ
  _f_print_bytes "$_f_held_input" 2>/dev/null || { _f_print_bytes "$_f_held_input" 2>/dev/null | cat; return 1; }
}

# A signal interrupts `wait` at once, but not a program in the foreground.
fettle_task_await_end() {
  while kill -0 $$ || { [ -d "$_f_job_folder" ] && [ $((_f_job_seconds -= 1)) -gt 0 ]; }; do sleep 1 & wait; done
}

# In a process's status, the state, the parent and the group follow the name, which may hold anything but ends in `) `.
fettle_task_list_processes() {
  ps -A -ww -o pid= -o ppid= -o args= 2>/dev/null && return
  for process in /proc/[0-9]*; do
    read -r status <"$process/stat" || continue
    parent=${status##*) ? }
    printf '%s %s ' "${process#/proc/}" "${parent%% *}"
    tr '\0\n' '  ' <"$process/cmdline"; echo
  done
}

# shellcheck disable=SC2086
fettle_task_kill_group_of() {
  if read -r status <"/proc/$1/stat"; then set -- ${status##*) }; group=$3; else group=$(ps -o pgid= -p "$1"); fi
  group=${group##* }
  [ "$group" -gt 1 ] && _f_stop_group "$group"
}
