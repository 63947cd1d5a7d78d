import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { extract, list, type ReadEntry } from 'tar';
import { FettleError, messageOf } from '../values/diagnostic.ts';
import { isInside } from './folders.ts';
import { galaxyError, type Workshop } from './workshop.ts';

const MOST_BYTES = 2 ** 32;
const MOST_ENTRIES = 500_000;
const PLAIN_TYPES = new Set(['File', 'OldFile', 'ContiguousFile', 'Directory', 'SymbolicLink', 'Link']);

/** Unpacks a tar archive into a new folder. One that has any entry reaching outside is refused whole. */
export function unpack(file: string, origin: string, workshop: Workshop): string {
  const folder = realpathSync(workshop.scratch());
  try {
    const links = inspect(file);
    const withoutSetId = (entry: ReadEntry) => {
      entry.mode = (entry.mode ?? 0o644) & 0o777;
    };
    extract({ file, cwd: folder, sync: true, strict: true, preserveOwner: false, onReadEntry: withoutSetId });
    // Links that are harmless one by one can lead outside together.
    const escaping = links.find((link) => leadsOutside(folder, join(folder, link)));
    if (escaping) throw unsafe(escaping, 'links to a place outside it');
    return folder;
  } catch (error) {
    const code = error instanceof FettleError ? error.code : 'bad-archive';
    throw galaxyError(code, `cannot unpack ${origin}: ${messageOf(error)}`);
  }
}

/** Gives the paths of the symbolic links. */
function inspect(file: string): string[] {
  const links: string[] = [];
  let [bytes, entries] = [0, 0];
  const onReadEntry = ({ path, type, linkpath = '', size }: ReadEntry) => {
    if (climbsOut(path)) throw unsafe(path, 'lies outside it');
    if (!PLAIN_TYPES.has(type)) throw unsafe(path, 'is not a file, folder or link');
    const target = type === 'SymbolicLink' && !isAbsolute(linkpath) ? join(dirname(path), linkpath) : linkpath;
    if (climbsOut(normalize(target))) throw unsafe(path, 'links to a place outside it');
    if (type === 'SymbolicLink') links.push(path);
    bytes += size;
    if (bytes > MOST_BYTES || ++entries > MOST_ENTRIES) {
      throw galaxyError('archive-too-big', `it holds more than 4 GiB or ${MOST_ENTRIES} entries`);
    }
  };
  list({ file, sync: true, strict: true, onReadEntry });
  return links;
}

const climbsOut = (path: string) => isAbsolute(path) || path.split('/').includes('..');
const leadsOutside = (folder: string, link: string) => existsSync(link) && !isInside(folder, realpathSync.native(link));
const unsafe = (path: string, reason: string) => galaxyError('unsafe-archive', `its entry ${path} ${reason}`);
