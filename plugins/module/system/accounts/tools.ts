import { bytesToText, ModuleFailure, type ModuleResult, type Platform, type Reply } from 'fettle/plugin';
import type { Survey } from '../../facts/survey.ts';
import { requireLinux } from '../steps.ts';

export type Toolset = 'shadow' | 'libuser' | 'busybox';

/** Looked for at each task, since a play may install them. It costs no fork. */
export const TOOL_PROGRAMS = ['useradd', 'luseradd', 'adduser'];

export function toolsetOf({ programs }: Survey, { kernel }: Platform, local: boolean): Toolset {
  requireLinux(kernel, 'managing users and groups');
  if (!programs.has('useradd') && programs.has('adduser')) return 'busybox';
  const needed = local ? 'luseradd' : 'useradd';
  if (programs.has(needed)) return local ? 'libuser' : 'shadow';
  throw new ModuleFailure(
    `the host does not have the program ${needed}`,
    {},
    `install ${local ? 'libuser' : 'shadow-utils (passwd on Debian)'}`,
  );
}

/** What the programs said, as far as they said anything. */
export function remarks(replies: readonly Reply[]): ModuleResult {
  const said = (stream: 'stdout' | 'stderr') =>
    replies.map((reply) => bytesToText(reply[stream]).replace(/[^\n]$/, '$&\n')).join('') || undefined;
  return { stdout: said('stdout'), stderr: said('stderr') };
}

/** shadow-utils' flags that override settings of login.defs. */
export function loginDefaults(settings: Readonly<Record<string, string | number | undefined>>): string[] {
  return Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : ['-K', `${name}=${value}`]));
}
