import { type Fallback, missingProgram, type Survey } from 'fettle/internal';
import { type ModuleResult, type Reply, Unsupported } from 'fettle/plugin';
import { refuseOptions } from '../shared/refusals.ts';

export type Toolset = 'shadow' | 'libuser' | 'busybox';

/** Looked for at each task, since a play may install them. It costs no fork. */
export const TOOL_PROGRAMS = ['useradd', 'luseradd', 'adduser'];

export const ACCOUNTS_FALLBACK: Fallback = {
  when: "on systems other than Linux, and for options that BusyBox's programs lack",
};

/** Ansible's modules refuse the same options with libuser, but have ways of their own with BusyBox. */
export function refuseWith(tools: Toolset, options: Readonly<Record<string, unknown>>): void {
  refuseOptions(options, `with the programs of ${tools}`, tools === 'busybox' ? Unsupported : undefined);
}

export function toolsetOf({ programs }: Survey, local: boolean): Toolset {
  if (!programs.has('useradd') && programs.has('adduser')) return 'busybox';
  const needed = local ? 'luseradd' : 'useradd';
  if (programs.has(needed)) return local ? 'libuser' : 'shadow';
  throw missingProgram(needed, `install ${local ? 'libuser' : 'shadow-utils (passwd on Debian)'}`);
}

/** What the programs said, as far as they said anything. */
export function remarks(replies: readonly Reply[]): ModuleResult {
  const said = (stream: 'stdout' | 'stderr') =>
    replies.map((reply) => reply[stream].replace(/[^\n]$/, '$&\n')).join('') || undefined;
  return { stdout: said('stdout'), stderr: said('stderr') };
}

/** shadow-utils' flags that override settings of login.defs. */
export function loginDefaults(settings: Readonly<Record<string, string | number | undefined>>): string[] {
  return Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : ['-K', `${name}=${value}`]));
}
