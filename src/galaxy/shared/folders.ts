import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compareText } from '../../text/strings.ts';

/** The names in a folder, sorted and without hidden ones. A missing folder, or a file, has none. */
export function namesIn(folder: string): string[] {
  const names = existsSync(`${folder}/`) ? readdirSync(folder) : [];
  return names.filter((name) => !name.startsWith('.')).sort(compareText);
}

/** The relative path of everything below a folder, each folder before its content. Links are not followed. */
export function pathsIn(folder: string, within = ''): string[] {
  const entries = readdirSync(join(folder, within), { withFileTypes: true }).sort((a, b) =>
    compareText(a.name, b.name),
  );
  return entries.flatMap((entry) => {
    const path = join(within, entry.name);
    return entry.isDirectory() ? [path, ...pathsIn(folder, path)] : path;
  });
}

export function copyFolder(from: string, to: string): void {
  cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

/** Puts what `fill` writes at `target`. What was there stays until the new folder is whole. */
export function replaceFolder(target: string, fill: (folder: string) => void): void {
  mkdirSync(dirname(target), { recursive: true });
  const staging = mkdtempSync(join(dirname(target), '.fettle-'));
  const [fresh, old] = [join(staging, 'new'), join(staging, 'old')];
  try {
    mkdirSync(fresh);
    fill(fresh);
    if (lstatSync(target, { throwIfNoEntry: false })) renameSync(target, old);
    renameSync(fresh, target);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
