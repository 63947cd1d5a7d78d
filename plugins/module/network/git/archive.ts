import { Scratch } from 'fettle/internal';
import { ModuleFailure, type TaskContext } from 'fettle/plugin';
import { checksumOnHost, place } from '../../shared/downloaded.ts';
import type { Git } from './git.ts';
import type { Args } from './options.ts';

export function archiveFormat(archive: string): string {
  const format = /\.(zip|tar|tar\.gz|tgz)$/.exec(archive)?.[1];
  if (format) return format;
  throw new ModuleFailure(
    `Unable to get file extension from archive file name : ${archive}`,
    {},
    'use .zip, .tar, .tar.gz or .tgz',
  );
}

/** Whether the archive had to be written. git makes the same bytes from the same commit. */
export function writeArchive(git: Git, dest: string, commit: string, args: Args, context: TaskContext) {
  const { archive = '', archive_prefix: prefix } = args;
  const { host } = context;
  return Scratch.forTask(context, async (scratch) => {
    const path = await scratch.newPath();
    const words = ['--format', archiveFormat(archive), '--output', path, ...(prefix ? ['--prefix', prefix] : [])];
    await git.run(dest, ['archive', ...words, commit], 'Failed to perform archive operation');
    const checksum = await checksumOnHost(host, path, 'sha1');
    const { result } = await place({ path, checksum }, archive, { createParents: true, labelFrom: 'folder' }, context);
    return result.changed === true;
  });
}
