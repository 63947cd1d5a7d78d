import { ModuleFailure, sh, shellFunction } from 'fettle/plugin';

/** `localEntry FILE NAME` prints a name's line of /etc/passwd, /etc/group or /etc/shadow, without a fork. */
export const localEntry = shellFunction(
  'local_entry',
  sh`[ -r "$1" ] || return 2
while IFS= read -r entry || [ -n "$entry" ]; do
  case $entry in "$2":*) printf '%s\n' "$entry"; return; esac
done <"$1"
return 2`,
);

/** `passwdEntry NAME` prints an account's line, asking the name service (on macOS, `id`) for one that is not local. */
export const passwdEntry = shellFunction(
  'passwd_entry',
  sh`${localEntry} /etc/passwd "$1" || getent passwd "$1" 2>/dev/null ||
  { [ -x /usr/bin/dscl ] && id -P "$1" 2>/dev/null | cut -d: -f1-4,8- | grep .; }`,
);

/** `groupEntry NAME` prints a group's line, asking the name service for one that is not local. */
export const groupEntry = shellFunction(
  'group_entry',
  sh`${localEntry} /etc/group "$1" || getent group "$1" 2>/dev/null`,
);

export interface Account {
  readonly name: string;
  /** Usually "x", which refers to /etc/shadow. */
  readonly password: string;
  readonly uid: number;
  readonly gid: number;
  readonly comment: string;
  readonly home: string;
  readonly shell: string;
}

export interface Group {
  readonly name: string;
  readonly gid: number;
  readonly members: readonly string[];
}

/** A lookup by a name that is all digits can come back with the entry that has that id. */
const isEntryOf = (wanted: string | undefined, name: string) => name === wanted || !/^\d+$/.test(wanted ?? '');

export function parseAccount(line: string | undefined, wanted?: string): Account | undefined {
  const [name = '', password = '', uid, gid, comment = '', home = '', shell = ''] = line?.trimEnd().split(':') ?? [];
  if (gid === undefined || !isEntryOf(wanted, name)) return undefined;
  return { name, password, uid: Number(uid), gid: Number(gid), comment, home, shell };
}

export function parseGroup(line: string | undefined, wanted?: string): Group | undefined {
  const [name = '', , gid, members = ''] = line?.trimEnd().split(':') ?? [];
  if (gid === undefined || !isEntryOf(wanted, name)) return undefined;
  return { name, gid: Number(gid), members: members.split(',').filter(Boolean) };
}

/** A colon or a line break would write a field or an entry of its own. */
export function checkFields(values: Readonly<Record<string, string | undefined>>): void {
  const name = Object.keys(values).find((key) => /[:\n\0]/.test(values[key] ?? ''));
  if (name) throw new ModuleFailure(`${name} must not contain a colon or a line break`);
}

export function checkName(name: string): void {
  checkFields({ name });
  if (name === '' || name.startsWith('-')) {
    throw new ModuleFailure(`"${name}" is not a valid name for an account or a group`);
  }
}
