import {
  closeSync,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  symlinkSync,
} from 'node:fs';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { extract, list, type ReadEntry } from 'tar';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { isInside } from '../../machine/file-system.ts';
import { galaxyError, type Workshop } from './workshop.ts';

const MOST_BYTES = 2 ** 32;
const MOST_ENTRIES = 500_000;
const PLAIN_TYPES = new Set(['File', 'OldFile', 'ContiguousFile', 'Directory', 'SymbolicLink', 'Link']);
/** The library stops at 1000, and gzip packs a file of zeros a little tighter than that. */
const READING = { sync: true, strict: true, maxDecompressionRatio: 1100 } as const;
const BLOCK = 512;

/** The target of each symbolic link, by its path. */
type Links = Map<string, string>;

/** Unpacks a tar archive into a new folder. One that has any entry reaching outside is refused whole. */
export function unpack(file: string, origin: string, workshop: Workshop): string {
  const folder = realpathSync(workshop.scratch());
  try {
    const links = inspect(file);
    if (isCutShort(file)) throw galaxyError('bad-archive', 'it is cut short');
    const withoutSetId = (entry: ReadEntry) => {
      entry.mode = (entry.mode ?? 0o644) & 0o777;
    };
    const filter = (path: string) => !links.has(normalize(path));
    extract({ ...READING, file, cwd: folder, preserveOwner: false, filter, onReadEntry: withoutSetId });
    makeLinks(folder, links);
    return folder;
  } catch (error) {
    const code = error instanceof FettleError ? error.code : 'bad-archive';
    throw galaxyError(code, `cannot unpack ${origin}: ${messageOf(error)}`);
  }
}

/** The library refuses a link to a link. Here they come last, after their folders, so nothing is written through one. */
function makeLinks(folder: string, links: Links): void {
  for (const path of links.keys()) mkdirSync(dirname(join(folder, path)), { recursive: true });
  for (const [path, target] of links) {
    if (lstatSync(join(folder, path), { throwIfNoEntry: false })) throw unsafe(path, 'is a link with entries below it');
    symlinkSync(target, join(folder, path));
  }
  // Links that are harmless one by one can lead outside together, by a `..` after the name of another.
  for (const [path, target] of links) {
    const link = join(folder, path);
    const escapes = existsSync(link) ? !isInside(folder, realpathSync.native(link)) : turnsBack(target);
    if (escapes) throw unsafe(path, 'links to a place outside it');
  }
}

/** The library takes an archive that stops between two entries for whole. A whole one ends in zeros or a checksum. */
function isCutShort(file: string): boolean {
  const [start, end] = [Buffer.alloc(2), Buffer.alloc(BLOCK)];
  const descriptor = openSync(file, 'r');
  readSync(descriptor, start, { position: 0 });
  readSync(descriptor, end, { position: Math.max(0, fstatSync(descriptor).size - BLOCK) });
  closeSync(descriptor);
  const isGzip = start.toString('hex') === '1f8b';
  return !isGzip && end.some((byte) => byte !== 0);
}

function inspect(file: string): Links {
  const links: Links = new Map();
  let [bytes, entries] = [0, 0];
  const onReadEntry = ({ path, type, linkpath = '', size }: ReadEntry) => {
    if (climbsOut(path)) throw unsafe(path, 'lies outside it');
    if (!PLAIN_TYPES.has(type)) throw unsafe(path, 'is not a file, folder or link');
    const target = type === 'SymbolicLink' && !isAbsolute(linkpath) ? join(dirname(path), linkpath) : linkpath;
    if (climbsOut(normalize(target))) throw unsafe(path, 'links to a place outside it');
    if (type === 'SymbolicLink') links.set(normalize(path), linkpath);
    bytes += size;
    if (bytes > MOST_BYTES || ++entries > MOST_ENTRIES) {
      throw galaxyError('archive-too-big', `it holds more than 4 GiB or ${MOST_ENTRIES} entries`);
    }
  };
  list({ ...READING, file, onReadEntry });
  return links;
}

const climbsOut = (path: string) => isAbsolute(path) || path.split('/').includes('..');
const turnsBack = (target: string) => climbsOut(target.replace(/^(\.\.?(\/+|$))+/, ''));
const unsafe = (path: string, reason: string) => galaxyError('unsafe-archive', `its entry ${path} ${reason}`);
