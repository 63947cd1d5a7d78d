import { createHmac, randomBytes } from 'node:crypto';
import { matchesList } from './syntax.ts';

/** One line of a known_hosts file. */
export interface Entry {
  readonly line: string;
  /** `@cert-authority`, `@revoked` or ''. */
  readonly marker: string;
  readonly hosts: string;
  readonly type: string;
  /** The key, in base64. */
  readonly data: string;
}

/** Undefined for a comment or an incomplete line. */
export function parseEntry(line: string): Entry | undefined {
  const [, marker = '', hosts, type, data] = /^\s*(?:(@\S+)\s+)?([^#\s]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
  return hosts && type && data ? { line: line.trim(), marker, hosts, type, data } : undefined;
}

export function hashName(name: string, salt: Buffer = randomBytes(20)): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

export const isHashed = ({ hosts }: Entry): boolean => hosts.startsWith('|');

/** `name` is in lower case. */
export function isAbout(entry: Entry, name: string): boolean {
  if (isHashed(entry)) return entry.hosts === hashName(name, Buffer.from(entry.hosts.split('|')[2] ?? '', 'base64'));
  return matchesList(name, entry.hosts.toLowerCase().split(','));
}
