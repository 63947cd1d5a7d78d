# FILE NAME: prints a name's line of /etc/passwd, /etc/group or /etc/shadow, without a fork.
fettle_account_local_entry() {
  [ -r "$1" ] || return 2
  while IFS= read -r entry || [ -n "$entry" ]; do
    case $entry in "$2":*) printf '%s\n' "$entry"; return ;; esac
  done <"$1"
  return 2
}

# These ask the name service for a name that is not local. On macOS `id` does that, and prints three fields more.
fettle_account_passwd_entry() {
  fettle_account_local_entry /etc/passwd "$1" || getent passwd "$1" 2>/dev/null ||
    { [ -x /usr/bin/dscl ] && id -P "$1" 2>/dev/null | cut -d: -f1-4,8- | grep .; }
}

fettle_account_group_entry() { fettle_account_local_entry /etc/group "$1" || getent group "$1" 2>/dev/null; }
