// Files on a Windows host. The host expands `%VARIABLES%` in a `root` or a `path`, but not in a `name`.
import { randomUUID } from 'node:crypto';
import { ModuleFailure } from '../../plugin/module.ts';
import type { WindowsSession } from '../../plugin/windows-session.ts';
import type { Input } from '../../session/script.ts';
import { powerShellFile } from '../../session/windows/source.ts';

const script = (name: string) => powerShellFile(name, import.meta.dirname);

/** Under a root, with slashes. The empty name is the root itself. */
type Named = { readonly name: string; readonly size?: number };

/** For each: `missing`, `folder`, `file`, or the SHA-1 of a file that has the entry's `size`. One round trip. */
export async function inspectWindowsPaths(session: WindowsSession, root: string, entries: readonly Named[]) {
  const given = { root, entries: entries.map(({ name, size }) => ({ name, size })) };
  return (await session.call({ code: script('inspect'), given })).map(String);
}

export interface WindowsFile {
  readonly name: string;
  readonly size: number;
  /** SHA-1. */
  readonly checksum: string;
  open(): Input;
}

/** In one round trip. Each file is replaced whole or not at all. Gives the paths of the backups. */
export async function writeWindowsFiles(
  session: WindowsSession,
  root: string,
  { folders = [], files, backup }: { folders?: readonly string[]; files: readonly WindowsFile[]; backup?: boolean },
): Promise<string[]> {
  async function* body() {
    for (const file of files) {
      const input = file.open();
      yield* input instanceof Uint8Array ? [input] : input.open();
    }
  }
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const given = {
    root,
    folders,
    backup,
    size,
    files: files.map(({ name, size, checksum }) => ({ name, size, checksum })),
  };
  return (await session.call({ code: script('write'), given, body })).map(String);
}

const FIRST_PART = 64 * 1024;
const LATER_PARTS = 4 * 1024 * 1024;

/** A small file arrives in the first round trip. */
export async function readWindowsFile(session: WindowsSession, path: string) {
  const read = (offset: number, most: number) =>
    session.call({ code: script('read'), given: { path, offset, most, wantsChecksum: offset === 0 } });
  const [state, checksum, start] = await read(0, FIRST_PART);
  if (!start) return String(state) as 'missing' | 'folder' | 'unreadable';
  const size = Number(String(state));
  async function* chunks(first: Buffer) {
    yield first;
    for (let offset = first.length; offset < size; offset += LATER_PARTS) {
      const [problem, , part] = await read(offset, Math.min(LATER_PARTS, size - offset));
      if (!part) throw new ModuleFailure(`${path} became ${problem} while it was being read`);
      yield part;
    }
  }
  return { size, checksum: String(checksum), chunks: () => chunks(start) };
}

export async function makeWindowsFolder(session: WindowsSession, parent: string) {
  const [code, given] = [script('temporary-folder'), { parent, name: `ansible-tmp-${randomUUID()}` }];
  const [path] = await session.call({ code, given });
  return { path: String(path), remove: () => session.call({ code, given: { ...given, removes: true } }) };
}
