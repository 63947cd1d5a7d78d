import { lstatSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { FettleError } from '../../diagnostics/diagnostic.ts';

export interface Link {
  readonly path: string;
  readonly target: string;
}

/** A link is fettle's when it names one of its commands, also that of an installation which is gone. */
function occupantOf({ path, target }: Link): 'none' | 'fettle' | 'other' {
  const status = lstatSync(path, { throwIfNoEntry: false });
  if (!status) return 'none';
  const named = status.isSymbolicLink() ? readlinkSync(path) : '';
  return named === target || Object.hasOwn(manifest.bin, basename(named, '.js')) ? 'fettle' : 'other';
}

const heldBy = (occupant: 'fettle' | 'other', links: readonly Link[]): string[] =>
  links.filter((link) => occupantOf(link) === occupant).map(({ path }) => path);

/** All or none, since a mixture of two programs' commands would be hard to notice. */
export function createLinks(links: readonly Link[]): void {
  const taken = heldBy('other', links);
  if (taken.length > 0) {
    throw new FettleError({
      code: 'link-name-taken',
      summary: `no link was made, because these are not links to fettle: ${taken.join(', ')}`,
      hint: 'name another folder, and put it earlier on your PATH',
    });
  }
  for (const { path, target } of links) {
    if (occupantOf({ path, target }) === 'fettle') {
      if (readlinkSync(path) === target) continue;
      unlinkSync(path);
    }
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(target, path);
  }
}

export function removeLinks(links: readonly Link[]): { removed: string[]; kept: string[] } {
  const removed = heldBy('fettle', links);
  for (const path of removed) unlinkSync(path);
  return { removed, kept: heldBy('other', links) };
}
