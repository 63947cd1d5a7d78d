import { sh, shellFunction } from 'fettle/plugin';

/** `localEntry FILE NAME` prints a name's line of /etc/passwd, /etc/group or /etc/shadow, without a fork. */
export const localEntry = shellFunction(
  'local_entry',
  sh`[ -r "$1" ] || return 2
while IFS= read -r entry || [ -n "$entry" ]; do
  case $entry in "$2":*) printf '%s\n' "$entry"; return; esac
done <"$1"
return 2`,
);

/** `passwdEntry NAME` prints an account's line, asking the name service for one that is not local. */
export const passwdEntry = shellFunction(
  'passwd_entry',
  sh`${localEntry} /etc/passwd "$1" || getent passwd -- "$1" 2>/dev/null ||
  id -P -- "$1" 2>/dev/null | cut -d: -f1-4,8- | grep .`,
);
