import { lookup, lookupService } from 'node:dns/promises';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { usageError } from '../frame/usage-error.ts';

export interface LocalNames {
  readonly full: string;
  /** Every name that an inventory may know this machine by. */
  readonly all: readonly string[];
}

export async function localNames(): Promise<LocalNames> {
  const own = hostname();
  const full = await lookup(own)
    .then(({ address }) => lookupService(address, 0))
    .then(({ hostname: found }) => (found.includes('.') ? found : own))
    .catch(() => own);
  return { full, all: [...new Set(['localhost', full, own, shorten(full), shorten(own), '127.0.0.1'])] };
}

/** The named playbooks, or else the first there is of this machine's own and local.yml. */
export function choosePlaybooks(folder: string, named: readonly string[], { full }: LocalNames): string[] {
  const exists = (name: string) => existsSync(join(folder, name));
  const missing = named.find((name) => !exists(name));
  if (missing) throw usageError(`the repository has no playbook ${missing}`);
  if (named.length > 0) return named.map((name) => join(folder, name));
  const usual = [...new Set([`${full}.yml`, `${shorten(full)}.yml`, 'local.yml'])];
  const found = usual.find(exists);
  if (!found) throw usageError('there is no playbook to run', `name one, or add one of ${usual.join(', ')}`);
  return [join(folder, found)];
}

const shorten = (name: string) => name.split('.', 1)[0] ?? name;
