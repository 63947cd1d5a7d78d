import { chmodSync, chownSync, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export interface AtomicWriteOptions {
  /** By default an existing file keeps its mode, and a new one is private. */
  readonly mode?: number;
  /** The data is on the disk before it takes the old file's place. */
  readonly durable?: boolean;
}

const PRIVATE = 0o600;

/** Replaces a file on the controller in one step, through any link to it. A device or pipe is just written to. */
export function writeAtomically(path: string, data: string | Uint8Array, options: AtomicWriteOptions = {}): void {
  const old = statSync(path, { throwIfNoEntry: false });
  if (old && !old.isFile()) return void writeFileSync(path, data);
  const target = existsSync(path) ? realpathSync(path) : path;
  const temporary = join(dirname(target), `.${basename(target).slice(0, 50)}.${Math.random().toString(36).slice(2)}`);
  try {
    writeFileSync(temporary, data, { flag: 'wx', mode: PRIVATE, flush: options.durable });
    if (old && process.getuid?.() === 0) chownSync(temporary, old.uid, old.gid);
    chmodSync(temporary, options.mode ?? old?.mode ?? PRIVATE);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
