import type { ReadOnlyHost } from '../../session/host.ts';
import { joinScripts, type Script, sh } from '../../session/script.ts';
import { lookUpIds } from './accounts.ts';
import { type Attributed, attributeChanges } from './attributes.ts';
import type { FileAttributes } from './options.ts';
import { operand } from './paths.ts';
import { readFile } from './read.ts';
import { hasFixedLabel, wantsDefaultLabel, wantsLabel } from './selinux.ts';
import type { FileStatus } from './status.ts';
import { inBatches } from './tree.ts';

export interface Placed {
  readonly path: string;
  readonly status: FileStatus;
}

/** What comparing any number of files with the wanted attributes needs, read once. */
export interface Accounts extends Attributed {
  /** Flags or the policy's default labels are wanted, which a listing does not show. */
  readonly needsEachFile: boolean;
}

export const wantsAttributes = (wanted: FileAttributes): boolean =>
  (wanted.mode ?? wanted.owner ?? wanted.group ?? wanted.attributes) !== undefined || wantsLabel(wanted);

export async function readAccounts(host: ReadOnlyHost, wanted: FileAttributes): Promise<Accounts> {
  const platform = await host.platform();
  const needsEachFile = wanted.attributes !== undefined || (platform.selinux && wantsDefaultLabel(wanted));
  return { platform, ...(await lookUpIds(host, wanted)), needsEachFile };
}

/** A command, and one path to run it on. */
export interface PathCommand {
  readonly command: readonly string[];
  readonly path: string;
}

/** The devices, among those with a label to change, whose files all have the label of the mount. */
async function fixedDevices(host: ReadOnlyHost, files: readonly Placed[], accounts: Accounts, wanted: FileAttributes) {
  if (!accounts.platform.selinux || accounts.needsEachFile) return [];
  const differs = ({ status }: Placed) =>
    attributeChanges(accounts, status, wanted).some(({ name }) => name === 'secontext');
  const samples = new Map(files.filter(differs).map(({ path, status }) => [status.device, path]));
  const replies = await Promise.all(
    Array.from(samples.values(), (path) => host.probe(sh`${hasFixedLabel} ${operand(path)}`)),
  );
  return [...samples.keys()].filter((_, i) => replies[i]?.rc === 0);
}

/** The commands that give the files their attributes. It asks the host only if `needsEachFile` or a label differs. */
export async function attributeCommands(
  host: ReadOnlyHost,
  files: readonly Placed[],
  accounts: Accounts,
  wanted: FileAttributes,
): Promise<PathCommand[]> {
  const details = accounts.needsEachFile
    ? await Promise.all(files.map(({ path }) => readFile(host, path, { attributes: wanted })))
    : [];
  const fixed = await fixedDevices(host, files, accounts, wanted);
  return files.flatMap(({ path, status }, i) => {
    const known = details[i] ?? { ...accounts, hasFixedLabel: fixed.includes(status.device) };
    return attributeChanges(known, details[i]?.status ?? status, wanted).map(({ command }) => ({ command, path }));
  });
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
