import { type ChecksumAlgorithm, execChecksum, hasContent, parseChecksum, type WriteOptions } from 'fettle/internal';
import {
  converge,
  type HostFile,
  ModuleFailure,
  type ModuleResult,
  type Plan,
  planWrite,
  type ReadOnlyHost,
  readFile,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import type { RequestHeaders } from './http/options.ts';

export async function checksumOnHost(host: ReadOnlyHost, path: string, algorithm: ChecksumAlgorithm): Promise<string> {
  return parseChecksum(await host.query(sh`${execChecksum} ${algorithm} <${path}`));
}

export async function readBytes(host: ReadOnlyHost, path: string): Promise<Buffer> {
  const { content } = await readFile(host, path, { follow: true, content: true });
  if (!content) throw new ModuleFailure(`${path} is not a file on the host`);
  return content;
}

/** Lets the server answer 304 when the file at hand is new enough, unless `force` asks for a fresh copy. */
export function addCacheHeaders(headers: RequestHeaders, existing: HostFile | undefined, force: boolean): void {
  if (force) headers.setDefault('Cache-Control', 'no-cache');
  else if (existing?.status?.type === 'file') {
    headers.setDefault('If-Modified-Since', new Date(existing.status.mtime * 1000).toUTCString());
  }
}

/** As in Ansible, a download shows none. */
export const withoutDiff = (plan: Plan): Plan => ({ ...plan, diff: undefined });

/** Moves a finished download into place, atomically, unless the destination has that content already. */
export async function place(
  download: { readonly path: string; readonly checksum: string },
  dest: string,
  options: WriteOptions,
  context: TaskContext,
): Promise<{ result: ModuleResult; oldChecksum: string | null }> {
  const content = { producer: sh`exec cat ${download.path}`, checksum: download.checksum };
  let oldChecksum = null;
  const read = async (host: ReadOnlyHost) => {
    const file = await readFile(host, dest, { follow: true, checksum: 'sha1', attributes: options });
    oldChecksum = file.checksum ?? null;
    // As in Ansible, new content replaces a link, and not the file that it leads to.
    return file.link && !hasContent(file, content) ? readFile(host, dest, { attributes: options }) : file;
  };
  const decide = (file: HostFile) => withoutDiff(planWrite(file, content, { ...options, overwrite: true }));
  return { result: await converge({ read, decide }, options, context), oldChecksum };
}
