// The one-line format of sources.list(5).
import { splitLines } from 'fettle/internal';

interface Entry {
  /** With single spaces, and without its comment. */
  readonly source: string;
  readonly enabled: boolean;
  readonly comment?: string;
}

/** Undefined for a line that is not a source, switched off or not. */
export function parseEntry(line: string): Entry | undefined {
  const [, hash, source, comment] = /^\s*(#?)\s*(deb(?:-src)?\s[^#]*)(?:#(.*))?$/s.exec(line) ?? [];
  if (source === undefined) return undefined;
  return { source: source.trim().split(/\s+/).join(' '), enabled: !hash, comment: comment?.trim() };
}

const formatEntry = ({ source, enabled, comment }: Entry) =>
  `${enabled ? '' : '# '}${source}${comment ? ` # ${comment}` : ''}`;

export function hasSource(text: string, sources: readonly string[], enabled: boolean): boolean {
  return splitLines(text, 'unix').some((line) => {
    const entry = parseEntry(line);
    return entry?.enabled === enabled && sources.includes(entry.source);
  });
}

/** As in Ansible, every source in the file is written back with single spaces. Other lines stay as they are. */
function rewrite(text: string, edit: (entry: Entry) => Entry | undefined): string {
  const lines = splitLines(text, 'unix').flatMap((line) => {
    const entry = parseEntry(line);
    const edited = entry && edit(entry);
    return entry ? (edited ? formatEntry(edited) : []) : line;
  });
  return lines.map((line) => `${line}\n`).join('');
}

export const tidied = (text: string): string => rewrite(text, (entry) => entry);

export const withoutSource = (text: string, sources: readonly string[]): string =>
  rewrite(text, (entry) => (entry.enabled && sources.includes(entry.source) ? undefined : entry));

export const withSourceEnabled = (text: string, source: string): string =>
  rewrite(text, (entry) => (entry.source === source ? { ...entry, enabled: true } : entry));

export const slug = (text: string): string => text.match(/[a-z\d]+/gi)?.join('_') ?? '';

/** The name that Ansible gives a source's file: its address, without scheme and credentials. */
export function fileNameFor(source: string): string {
  const [, address = ''] = source.replace(/\[[^\]]+\]/g, '').split(/\s+/);
  return slug(address.replace(/\w+:\/\//g, '').replace(/^[^@]*@/, ''));
}
