# shellcheck shell=sh disable=SC2034
# Describes the platform, for hello.ts.

_f_hello() {
  _f_mark B
  echo $$; umask; pwd -P
  _f_mark N
  if [ -r /proc/self/task/$$/status ]; then
    echo Linux
    while read -r _f_field _f_real_id _f_effective_id _f_other_ids; do
      case $_f_field in Uid:) echo "$_f_effective_id" ;; Gid:) echo "$_f_effective_id"; break ;; esac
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
} </dev/null
