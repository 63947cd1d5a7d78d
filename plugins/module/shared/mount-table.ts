/** A line of fstab or of /proc/mounts. */
export interface MountEntry {
  readonly src: string;
  readonly path: string;
  readonly fstype: string;
  readonly opts: string;
  readonly dump: string;
  readonly passno: string;
}

const unescapeField = (field: string) =>
  field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));

/** Ansible escapes `&` too, and lines that it wrote must compare equal. */
const escapeField = (field: string) =>
  field.replace(/[\\ \t\n&]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);

/** Undefined for a comment, or a line with too few fields. */
export function parseEntry(line: string): MountEntry | undefined {
  const fields = line
    .replace(/(^|\s)#.*/s, '')
    .trim()
    .split(/\s+/)
    .map(unescapeField);
  const [src, path, fstype, opts = 'defaults', dump = '0', passno = '0'] = fields;
  return src && path && fstype ? { src, path, fstype, opts, dump, passno } : undefined;
}

export function formatEntry({ src, path, fstype, opts, dump, passno }: MountEntry): string {
  return [src, path, fstype, opts, dump, passno].map(escapeField).join(' ');
}

export const parseTable = (text: string): MountEntry[] => text.split('\n').flatMap((line) => parseEntry(line) ?? []);

/** A line of /proc/self/mountinfo. */
export interface LiveMount {
  /** The folder of the file system that is mounted: not "/" for a bind mount of part of it. */
  readonly root: string;
  readonly path: string;
  readonly src: string;
  readonly fstype: string;
}

export function parseMountInfo(text: string): LiveMount[] {
  const lines = text.matchAll(/^\d+ \d+ \S+ (\S+) (\S+) .*? - (\S+) (\S*)/gm);
  return Array.from(lines, (fields) => {
    const [, root = '', path = '', fstype = '', src = ''] = fields.map(unescapeField);
    return { root, path, src, fstype };
  });
}
