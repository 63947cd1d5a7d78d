import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';

// Python, threads and users' plugins need real files, so the executable keeps a copy of its own in the user's cache.

export interface Contents {
  /** Differs for each build, so that versions do not mix. */
  readonly id: string;
  readonly sizes: Readonly<Record<string, number>>;
}

type Read = (name: string) => Uint8Array;

/** Gives a folder that holds all the files. Without a cache that is safe to run code from, it lasts for this run. */
export function unpack(contents: Contents, read: Read): string {
  const { XDG_CACHE_HOME, HOME = '' } = process.env;
  const cached = join(XDG_CACHE_HOME || join(HOME, '.cache'), 'fettle', contents.id);
  try {
    if (isAbsolute(cached) && isOnlyOurs(cached)) return complete(cached, contents, read);
  } catch {
    // A home that is read-only or full only makes the start slower.
  }
  const temporary = mkdtempSync(join(tmpdir(), 'fettle-'));
  process.on('exit', () => rmSync(temporary, { recursive: true, force: true }));
  return complete(temporary, contents, read);
}

/** Mends what a crash or a cleaner has left. Each file appears whole, since other runs may be reading the folder. */
function complete(folder: string, { sizes }: Contents, read: Read): string {
  for (const [name, size] of Object.entries(sizes)) {
    const path = `${folder}/${name}`;
    if (statSync(path, { throwIfNoEntry: false })?.size === size) continue;
    // Containers that share a home have the same process ids.
    const unfinished = `${path}.${Math.random()}`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(unfinished, read(name), { mode: 0o600 });
    renameSync(unfinished, path);
  }
  return folder;
}

const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;

/** Whether nobody else can put code there. Under sudo, HOME may still be the folder of the user who called it. */
function isOnlyOurs(path: string): boolean {
  const existing = ancestorsOf(path).filter(existsSync);
  const [nearest = '/'] = existing;
  return [...new Set([...existing, ...ancestorsOf(realpathSync.native(nearest))])].every((folder) => {
    const { uid, mode } = statSync(folder);
    // In a folder such as /tmp, others cannot replace our entries, but they can be the first to make one.
    const isShared = mode & WRITABLE_BY_OTHERS && !(mode & STICKY && folder !== nearest);
    return (uid === 0 || uid === process.geteuid?.()) && !isShared;
  });
}

const ancestorsOf = (path: string): string[] => (path === '/' ? [path] : [path, ...ancestorsOf(dirname(path))]);
