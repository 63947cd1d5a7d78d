import { type Script, sh } from '../../session/script.ts';
import type { Value } from '../../values/value.ts';
import { markNew, ownership } from './attributes.ts';
import { chmodOperand, resolveMode } from './mode.ts';
import type { FileAttributes } from './options.ts';
import { joinPath, operand } from './paths.ts';
import type { HostFile } from './read.ts';

/** The directories from the nearest one that exists down to `folder`, which is the missing file or its parent. */
export function missingFolders({ ancestor }: HostFile, folder: string): string[] {
  if (!ancestor) return [];
  const path = operand(folder);
  const folders: string[] = [];
  let current = ancestor.path;
  for (const name of path.slice(ancestor.path.length).split('/').filter(Boolean)) {
    current = joinPath(current, name);
    if (name !== '.' && name !== '..') folders.push(current);
  }
  return folders;
}

export function newFolderMode(
  { platform: { umask }, ancestor }: Pick<HostFile, 'platform' | 'ancestor'>,
  wanted?: Value,
): number {
  const usual = (0o777 & ~umask) | (ancestor?.isSetgid ? 0o2000 : 0);
  return resolveMode(wanted, { mode: usual, isDirectory: true, umask });
}

/** Creates each of the folders, parents first, with the wanted attributes. */
export function makeFolders(file: HostFile, folders: readonly string[], wanted: FileAttributes): Script[] {
  if (folders.length === 0) return [];
  const mode = newFolderMode(file, wanted.mode);
  const owners = ownership(wanted);
  // The mkdir of uutils neither sets these two bits nor clears an inherited one.
  const needsChmod = wanted.mode !== undefined && (mode & 0o6000) !== (file.ancestor?.isSetgid ? 0o2000 : 0);
  return [
    sh`mkdir -p ${wanted.mode === undefined ? [] : ['-m', chmodOperand(mode)]} ${folders}`,
    ...(owners ? [sh`chown -h ${owners} ${folders}`] : []),
    ...(needsChmod ? [sh`chmod ${chmodOperand(mode)} ${folders.toReversed()}`] : []),
    ...markNew(file.platform, folders, wanted),
  ];
}
