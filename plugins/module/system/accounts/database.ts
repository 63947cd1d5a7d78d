import { ModuleFailure } from 'fettle/plugin';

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
