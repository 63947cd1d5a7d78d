# The stages of replacing a file, which write-script.ts puts in order. They share their variables: $scratch is removed
# at the end, descriptor 3 writes $new_file, and $pinned is a name for that file which nobody can redirect.
# When `exec` cannot open a file, most shells exit there and then, and bash returns. The trap runs either way.

fettle_write_fail() { printf '%s\n' "$1" >&2; exit 1; }

fettle_write_begin() {
  destination=$1 scratch=$2 backup_file= held_lock=
  trap 'rm -rf "$scratch" ${backup_file:+"$backup_file"} ${held_lock:+"$held_lock"}' EXIT
}

# For content that anyone may read. It costs no fork. `set -C` refuses a file that is there already.
fettle_write_open_public() {
  new_file=$scratch; umask 022; set -C; exec 3>"$new_file" || exit 1; set +C
  pinned=/proc/self/fd/3; [ -f "$pinned" ] || pinned=$new_file
}

# A umask would not do: a default ACL overrides it. Working inside pins the folder against a swap.
fettle_write_enter_private() { mkdir -m 700 "$scratch" && cd "$scratch" && [ -O . ] || exit 1; }

fettle_write_open_private() { new_file=./$1 pinned=./$1; set -C; exec 3>"$new_file" || exit 1; set +C; }

# The attributes come before the content, since writing drops the capabilities that belonged to the old content.
fettle_write_inherit_gnu() {
  [ ! -r "$destination" ] || cp --attributes-only --preserve=all --no-preserve=timestamps "$destination" "$pinned" \
    2>/dev/null || fettle_write_inherit_bsd
}

fettle_write_inherit_bsd() {
  [ ! -r "$destination" ] || { cp -p "$destination" "$pinned" && chmod u+w "$pinned" && : >"$pinned"; } || exit 1
}

fettle_write_inherit_busybox() {
  command -v getfacl >/dev/null || return 0
  { getfacl -cp "$destination" | setfacl --set-file=- "$pinned"; } 2>/dev/null ||
    [ -z "$(getfacl -cps "$destination" 2>/dev/null)" ] || fettle_write_fail "cannot keep the ACL of $destination"
}

# Reads the new file's status, and splits off its first fields: see status.ts.
# shellcheck disable=SC2086
fettle_write_measure() {
  new_status=$(stat -L "$1" "$pinned") || exit 1
  IFS=/; set -f; set -- $new_status; set +f; unset IFS
  new_size=$1 new_mode=$((0x$2 & 07777)) new_uid=$3 new_owner=$4 new_gid=$5 new_group=$6
}

# Checks that all of the content came, and mends only what differs. $old_ids, as UID:GID, are kept as far as the user
# may. No cp is trusted with that: uutils' succeeds without doing it.
fettle_write_settle() {
  stat_format=$1 wanted_size=$2 wanted_mode=$3 wanted_owner=$4 wanted_group=$5 old_ids=$6
  fettle_write_measure "$stat_format"
  [ "${wanted_size:-$new_size}" = "$new_size" ] ||
    fettle_write_fail "the new $destination has $new_size bytes instead of $wanted_size"
  if [ -n "$old_ids" ] && [ "$old_ids" != "$new_uid:$new_gid" ]; then
    { chown "$old_ids" "$pinned" || chgrp "${old_ids#*:}" "$pinned"; } 2>/dev/null
    fettle_write_measure "$stat_format"
  fi
  case $wanted_owner in "$new_uid" | "$new_owner") wanted_owner= ;; esac
  case $wanted_group in "$new_gid" | "$new_group") wanted_group= ;; esac
  if [ -n "$wanted_owner$wanted_group" ]; then
    chown "$wanted_owner${wanted_group:+:$wanted_group}" "$pinned" || exit 1
    fettle_write_measure "$stat_format"
  fi
  [ "$new_mode" -eq $((wanted_mode)) ] || chmod "$wanted_mode" "$pinned" || exit 1
}

fettle_write_back_up() { backup_file=$1.$(date +%Y-%m-%d@%H:%M:%S)~ && cp -p "$destination" "$backup_file" || exit 1; }

# Not every host has flock, so the lock is the file $1, which names its holder. It is held for a checksum and a rename;
# one that stays the same for 300 tries, or 15 s, was left by a process that was killed.
fettle_write_lock() {
  tries=0 last_holder=; set -C
  until [ ! -e "$1" ] && [ ! -h "$1" ] && { held_lock=$1; printf '%s\n' "$scratch" || :; } 2>/dev/null >"$1"; do
    holder=; [ ! -f "$1" ] || { read -r holder <"$1"; } 2>/dev/null
    if [ "$holder" = "$last_holder" ]; then tries=$((tries + 1)); else tries=0 last_holder=$holder; fi
    [ "$tries" -le 310 ] || fettle_write_fail "cannot create the lock $1"
    [ "$tries" -ne 300 ] || rm -f "$1"
    sleep 0.05 2>/dev/null || sleep 1
  done
  set +C
}

# Whether the destination still has the SHA-1 $1 or, if that is empty, is still missing.
fettle_write_is_unchanged() {
  [ -n "$1" ] || { [ ! -e "$destination" ]; return; }
  [ -f "$destination" ] || return
  case $(fettle_checksum_exec sha1 <"$destination") in *"$1"*) ;; '') exit 1 ;; *) return 1 ;; esac
}

# mv would put the file inside it.
fettle_write_refuse_directory() { [ ! -d "$destination" ] || fettle_write_fail "$destination is a directory"; }

# The new file is in place, so the backup stays. If $scratch was that file and no lock is held, the trap's rm is saved.
fettle_write_finish() {
  status_mark=$1 backup_name=${backup_file##*/} backup_file=
  [ "$scratch" != "$new_file" ] || [ -n "$held_lock" ] || trap - EXIT
  printf '\n%s%s%s' "$status_mark" "$new_status" "$backup_name"
}
