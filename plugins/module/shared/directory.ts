import { ModuleFailure, type Plan, type Script, sh, type Value } from 'fettle/plugin';
import { markNew, ownership, pathDiff, planAttributes, withStatusAfter } from './attributes.ts';
import { chmodOperand, resolveMode } from './mode.ts';
import type { FileAttributes } from './options.ts';
import { joinPath, operand } from './paths.ts';
import type { HostFile } from './read.ts';
import { stateOf } from './status.ts';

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
  return [
    sh`mkdir -p ${wanted.mode === undefined ? [] : ['-m', chmodOperand(mode)]} ${folders}`,
    ...(owners ? [sh`chown -h ${owners} ${folders}`] : []),
    ...markNew(folders, wanted),
  ];
}

/** Makes the path a directory. As in Ansible, the parents that it has to create get the attributes too. */
export function planDirectory(file: HostFile, wanted: FileAttributes): Plan<HostFile> {
  const { status, realPath: path } = file;
  if (status?.type === 'directory') return planAttributes(file, wanted);
  if (status || !file.ancestor)
    throw new ModuleFailure(`${path} already exists as a ${stateOf(status ?? file.link?.status ?? null)}`, { path });
  return {
    ...withStatusAfter(file, makeFolders(file, missingFolders(file, path), wanted)),
    after: file,
    diff: pathDiff(path, [{ name: 'state', before: 'absent', after: 'directory' }]),
  };
}
