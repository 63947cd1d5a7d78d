import { win32 } from 'node:path';
import {
  inspectWindowsPaths,
  type OptionSpecs,
  type Parsed,
  type WindowsSession,
  writeWindowsFiles,
} from 'fettle/internal';
import { ModuleFailure, type ModuleResult, type TaskContext } from 'fettle/plugin';
import { off, on } from '../../shared/specs.ts';
import type { Source } from '../copy/source.ts';

export const installOptions = {
  dest: {
    type: 'str',
    required: true,
    doc: 'Where it goes. A folder, or a path that ends in \\ or /, receives it under its own name.',
  },
  force: on('Replace a file that exists and differs.'),
  backup: off('Keep a copy of the old file beside it, if only one file is replaced.'),
} as const satisfies OptionSpecs;

export type InstallArgs = Parsed<typeof installOptions>;

export const endsInSlash = (path: string): boolean => /[\\/]$/.test(path);

/** A colon would name a hidden stream of another file, and a backslash could lead out of the folder. */
export function checkName(name: string): void {
  const [character] = /[\\:*?"<>|\0-\x1f]/.exec(name) ?? [];
  if (character) throw new ModuleFailure(`Windows does not allow ${JSON.stringify(character)} in the name ${name}`);
}

/** Whether a file must be written, given what `inspectWindowsPaths` says is there. */
export async function differs(state: string, source: Source, { force }: InstallArgs, path: string): Promise<boolean> {
  if (state === 'folder') throw new ModuleFailure(`cannot copy a file to ${path}, which is a folder`);
  return state === 'missing' || (force && state !== (await source.checksum()));
}

/** Tells a saved plan of the files that are to be written, each with what `inspectWindowsPaths` says is there. */
export async function proposeWrites(
  writes: readonly { path: string; state: string; checksum?: string }[],
  { propose }: TaskContext,
): Promise<void> {
  const extent = writes.map(({ path, state, checksum }) => ({
    text: `${state === 'missing' ? 'create' : 'replace'} ${path}`,
    before: state,
    content: checksum,
  }));
  await propose?.({ kind: 'plan', steps: [], extent });
}

/** Puts one file on the host. Without a `name` of its own, it cannot go into a folder. */
export async function install(source: Source, name: string | undefined, args: InstallArgs, context: TaskContext) {
  const session = await context.session<WindowsSession>();
  const { dest, force, backup } = args;
  const isMeantAsFolder = endsInSlash(dest);
  const size = force ? source.size : undefined;
  const entries = (name ? ['', name] : ['']).map((name) => ({ name, size }));
  const [own = '', within = ''] = await inspectWindowsPaths(session, dest, entries);
  const isFolder = isMeantAsFolder || own === 'folder';
  if (isFolder && !name) throw new ModuleFailure('dest must be a file if content is defined', { dest });
  const target = isFolder && name ? name : '';
  checkName(target);
  const [path, state] = [win32.join(dest, target), target ? within : own];
  const changed = await differs(state, source, args, path);
  const checksum = await source.checksum();
  await proposeWrites(changed ? [{ path, state, checksum }] : [], context);
  const file = { name: target, size: source.size, checksum, open: () => source.open() };
  const change = { folders: isMeantAsFolder ? [''] : [], files: [file], backup };
  const [backup_file] = changed && !context.check ? await writeWindowsFiles(session, dest, change) : [];
  return {
    changed,
    backup_file,
    checksum: force ? checksum : null,
    dest: isMeantAsFolder ? path : dest,
    operation: 'file_copy',
    original_basename: name ?? win32.basename(dest),
    size: source.size,
  } satisfies ModuleResult;
}
