// The file in which the password lookup keeps a password: `PASSWORD[ salt=SALT[ ident=IDENT]]`.

import { randomUUID } from 'node:crypto';
import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { rstrip } from 'fettle/internal';
import { bytesToText, textToBytes } from 'fettle/plugin';

export interface StoredPassword {
  readonly password: string;
  readonly salt?: string;
  readonly ident?: string;
}

export function readPasswordFile(path: string): StoredPassword | undefined {
  if (!existsSync(path)) return undefined;
  const content = rstrip(bytesToText(readFileSync(path)));
  const [, password = content, salt, ident] = /^(.*) salt=(.*?)(?: ident=(.*))?$/s.exec(content) ?? [];
  return { password, salt, ident };
}

/** The file appears whole or not at all, and only its owner can read it. */
function publish(
  path: string,
  { password, salt, ident }: StoredPassword,
  place: (from: string, to: string) => void,
): void {
  const draft = `${path}.${randomUUID()}`;
  const content = `${password}${salt ? ` salt=${salt}` : ''}${salt && ident ? ` ident=${ident}` : ''}\n`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, textToBytes(content), { mode: 0o600, flag: 'wx', flush: true });
    place(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A file system without hard links, such as a virtual machine's shared folder, gets a copy. */
function placeIfAbsent(draft: string, path: string): void {
  try {
    linkSync(draft, path);
  } catch {
    copyFileSync(draft, path, constants.COPYFILE_EXCL);
  }
}

/** Gives what the file then holds, which is another run's password if that run was first. */
export function createPasswordFile(path: string, stored: StoredPassword): StoredPassword {
  try {
    publish(path, stored, placeIfAbsent);
    return stored;
  } catch (error) {
    const existing = readPasswordFile(path);
    if (existing) return existing;
    throw error;
  }
}

export function updatePasswordFile(path: string, stored: StoredPassword): void {
  publish(realpathSync(path), stored, renameSync);
}
