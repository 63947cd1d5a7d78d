import { joinScripts, type ReadOnlyHost, type Script, sh } from 'fettle/plugin';
import { lookUpIds } from './accounts.ts';
import { type Attributed, attributeChanges } from './attributes.ts';
import type { FileAttributes } from './options.ts';
import { readFile } from './read.ts';
import { NO_SELINUX, wantsLabel } from './selinux.ts';
import type { FileStatus } from './status.ts';
import { inBatches } from './tree.ts';

export interface Placed {
  readonly path: string;
  readonly status: FileStatus;
}

/** What comparing any number of files with the wanted attributes needs, read once. */
export interface Accounts extends Attributed {
  /** Flags or SELinux labels are wanted, which a listing does not show. */
  readonly needsEachFile: boolean;
}

export const wantsAttributes = (wanted: FileAttributes): boolean =>
  (wanted.mode ?? wanted.owner ?? wanted.group ?? wanted.attributes) !== undefined || wantsLabel(wanted);

export async function readAccounts(host: ReadOnlyHost, wanted: FileAttributes): Promise<Accounts> {
  const platform = await host.platform();
  const [ids, selinux] = await Promise.all([
    lookUpIds(host, wanted),
    wantsLabel(wanted) ? host.probe(NO_SELINUX) : undefined,
  ]);
  return { platform, ...ids, needsEachFile: wanted.attributes !== undefined || selinux?.rc === 1 };
}

/** A command, and one path to run it on. */
export interface PathCommand {
  readonly command: readonly string[];
  readonly path: string;
}

/** The commands that give the files their attributes. It asks the host only if `needsEachFile`. */
export async function attributeCommands(
  host: ReadOnlyHost,
  files: readonly Placed[],
  accounts: Accounts,
  wanted: FileAttributes,
): Promise<PathCommand[]> {
  const details = accounts.needsEachFile
    ? await Promise.all(files.map(({ path }) => readFile(host, path, { attributes: wanted })))
    : [];
  return files.flatMap(({ path, status }, i) =>
    attributeChanges(details[i] ?? accounts, details[i]?.status ?? status, wanted).map(({ command }) => ({
      command,
      path,
    })),
  );
}

/** chown clears setuid bits, so it comes before chmod; and an immutable file accepts no other change. */
function rank([program = '', argument = '']: readonly string[]): number {
  return program === 'chattr' && argument.startsWith('-')
    ? -1
    : ['chcon', 'chown', 'chgrp', 'touch', 'chmod', 'chattr'].indexOf(program);
}

/** Runs each distinct command once, on all of its paths. Give directories before what they hold. */
export function runGrouped(commands: readonly PathCommand[]): Script[] {
  const groups = new Map<string, { command: readonly string[]; paths: string[] }>();
  // Backwards, since a directory may be about to lose the permission to enter it.
  for (const { command, path } of commands.toReversed()) {
    const group = groups.get(command.join(' ')) ?? { command, paths: [] };
    group.paths.push(path);
    groups.set(command.join(' '), group);
  }
  return [...groups.values()]
    .sort((a, b) => rank(a.command) - rank(b.command))
    .flatMap(({ command, paths }) => inBatches(paths).map((batch) => sh`${command} ${batch}`));
}

/** One step that stops at the first failure, or none. Lines and not `&&`, which a shell parses by recursion. */
export function asOneStep(scripts: readonly Script[]): Script[] {
  return scripts.length > 0 ? [joinScripts(scripts.map((script) => sh`${script} || exit 1`))] : [];
}
