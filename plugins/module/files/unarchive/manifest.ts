// What a tar archive on the controller holds. It is read once for all hosts.
import { createHash } from 'node:crypto';
import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { Input } from 'fettle/internal';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import type { Source } from '../copy/source.ts';

export interface Entry extends Pick<ReadEntry, 'path' | 'mode' | 'uid' | 'gid' | 'uname' | 'gname' | 'mtime' | 'size'> {
  readonly type: 'file' | 'directory' | 'link';
  readonly target?: string;
  checksum?: string;
}

export interface Manifest {
  readonly isCompressed: boolean;
  readonly entries: readonly Entry[];
}

const TYPES: Partial<Record<ReadEntry['type'], Entry['type']>> = {
  File: 'file',
  Directory: 'directory',
  SymbolicLink: 'link',
};

/** tar programs each have their own way with such names, and the parser keeps only those that are UTF-8. */
const ODD_NAME = /^\/|\/\/|(^|\/)\.\.(\/|$)|\ufffd/;
const CHUNK_SIZE = 256 * 1024;

async function* chunksOf(input: Input): AsyncGenerator<Uint8Array> {
  if (input instanceof Uint8Array) yield input;
  else yield* input.open();
}

async function startsAsGzip(source: Source): Promise<boolean> {
  for await (const chunk of chunksOf(source.open())) return chunk[0] === 0x1f && chunk[1] === 0x8b;
  return false;
}

/** Undefined for anything but a plain or gzipped archive of files, directories and symbolic links. */
async function read(source: Source, { untilFirstFile = false } = {}): Promise<Manifest | undefined> {
  const entries: Entry[] = [];
  const parser = new Parser({ strict: true, zstd: false });
  let isPlain = true;
  const giveUp = () => {
    isPlain = false;
  };
  parser.on('error', giveUp).on('ignoredEntry', giveUp);
  parser.on('entry', (found: ReadEntry) => {
    const { path, mode, uid, gid, uname, gname, mtime, size, linkpath: target } = found;
    const type = TYPES[found.type];
    if (!type || ODD_NAME.test(path)) return giveUp();
    const entry: Entry = { type, path, mode, uid, gid, uname, gname, mtime, size, target };
    entries.push(entry);
    const hash = createHash('sha1');
    found.on('end', () => {
      entry.checksum = hash.digest('hex');
    });
    found.on('data', (chunk) => hash.update(chunk));
  });
  const isCompressed = await startsAsGzip(source);
  const isEnough = () => untilFirstFile && entries.some(({ type }) => type === 'file');
  // Node's own gunzip works on another thread, and the parser's does not.
  const plain = isCompressed ? createGunzip({ chunkSize: CHUNK_SIZE }) : new PassThrough();
  // A failure reaches the loop below too.
  pipeline(Readable.from(chunksOf(source.open())), plain).catch(() => {});
  for await (const chunk of plain) {
    parser.write(chunk);
    if (!isPlain) return undefined;
    if (isEnough()) return { isCompressed, entries };
  }
  parser.end();
  return isPlain && entries.every(({ checksum }) => checksum) ? { isCompressed, entries } : undefined;
}

/** Whatever is wrong with an archive is left for the host's tar to say. */
const orNothing = () => undefined;

const manifests = new WeakMap<Source, Promise<Manifest | undefined>>();

export function manifestOf(source: Source): Promise<Manifest | undefined> {
  const manifest = manifests.get(source) ?? read(source).catch(orNothing);
  manifests.set(source, manifest);
  return manifest;
}

/** The first few entries, which may lack their checksums. */
export const startOf = (source: Source): Promise<Manifest | undefined> =>
  read(source, { untilFirstFile: true }).catch(orNothing);
