import {
  bytesToText,
  joinScripts,
  type Platform,
  type ReadOnlyHost,
  type Script,
  StepFailed,
  sh,
  shellFunction,
} from 'fettle/plugin';
import { type ChecksumAlgorithm, checksumOf, execChecksum, parseChecksum } from './checksum.ts';
import type { FileAttributes } from './options.ts';
import { joinPath, operand } from './paths.ts';
import { type FileStatus, parseStatus, statFormat } from './status.ts';

export interface ReadOptions {
  /** Describe what a symbolic link leads to, so that a write goes through the link. */
  readonly follow?: boolean;
  /** Fetch a regular file's bytes: always, or up to this size. */
  readonly content?: boolean | number;
  readonly checksum?: ChecksumAlgorithm;
  /** A file of any other size is known to differ, and gets no checksum. */
  readonly expectedSize?: number;
  /** What will be asked of the file, so that whatever is needed to compare it is read too. */
  readonly attributes?: FileAttributes;
  /** When the path is a directory, read this entry of it instead. */
  readonly inside?: string;
  /** Up to ten scripts of your own to run first, in the same shell. Their failures are ignored. */
  readonly extras?: readonly Script[];
}

/** A path on a host as it was when it was read. */
export interface HostFile {
  readonly platform: Platform;
  /** As asked for, joined with `inside` if that applied. */
  readonly path: string;
  /** What `status` describes and a write replaces: `path`, unless a link was followed. */
  readonly realPath: string;
  /** Null when nothing is there. */
  readonly status: FileStatus | null;
  /** Set when `path` itself is a symbolic link. */
  readonly link?: { readonly target: string; readonly status: FileStatus };
  /** When nothing is there: the nearest ancestor that exists. It is '' for the working directory. */
  readonly ancestor?: {
    readonly path: string;
    readonly isSetgid: boolean;
    readonly isClosed: boolean;
    readonly isFile: boolean;
  };
  readonly content?: Buffer;
  readonly checksum?: string;
  /** The ids of the wanted owner and group, looked up only when the file has others. Null for an unknown name. */
  readonly ownerId?: number | null;
  readonly groupId?: number | null;
  /** From lsattr, when `attributes` are wanted. */
  readonly flags?: string;
  /** Only where SELinux is on. */
  readonly label?: string;
  readonly defaultLabel?: string;
  /** What each of the `extras` printed, without its last newline. */
  readonly extras: readonly string[];
}

// The reply is a series of fields: a letter, a value and a NUL. Content or a checksum comes last, with no NUL.

/** The shell reads a byte at a time, which beats starting cat up to about this size. */
export const SMALL_FILE = 2048;

/** `locate STAT-FORMAT PATH FOLLOW INSIDE` leaves the path in $p and its status in $s, or ends the script. */
const locate = shellFunction(
  'locate',
  sh`p=$2
if [ -n "$4" ] && [ -d "$p" ]; then p=$p/$4; printf 'I\0'; fi
if [ -h "$p" ]; then
  s=$(stat "$1" "$p") || exit
  printf 'L%s\0T' "$s"; readlink "$p"; printf '\0'
  [ -n "$3" ] || { printf 'S%s\0' "$s"; return; }
  r=$(readlink -f "$p" && echo .) || { printf 'B\0'; exit 0; }
  p=\${r%??}; printf 'R%s\0' "$p"
fi
if [ -e "$p" ] && { s=$(stat "$1" "$p") || { [ ! -e "$p" ] || exit; false; }; }; then printf 'S%s\0' "$s"; return; fi
while case $p in */*) p=\${p%/*}; p=\${p:-/};; *) p=;; esac; [ ! -e "\${p:-.}" ] && [ -n "\${p#/}" ]; do :; done
printf 'P%s\0' "$p"
[ ! -g "\${p:-.}" ] || printf 'g\0'
if [ -d "\${p:-.}" ]; then [ -x "\${p:-.}" ] || printf 'x\0'; else printf 'f\0'; fi
exit 0`,
);

/** `user_id NAME` and `group_id NAME` print the id, or nothing. BusyBox may have no getent. */
export const userId = shellFunction('user_id', sh`id -u -- "$1" 2>/dev/null`);
export const groupId = shellFunction(
  'group_id',
  sh`while IFS=: read -r n x i x; do [ "$n" != "$1" ] || { echo "$i"; return; }; done </etc/group
i=$(getent group "$1" 2>/dev/null) && i=\${i#*:*:} && echo "\${i%%:*}"`,
);

/** `identify OWNER GROUP` looks up the names that the file does not already have. */
const identify = shellFunction(
  'identify',
  sh`case \${s#*/*/*/} in "$1"/*) ;; *) [ -z "$1" ] || { printf U; ${userId} "$1"; printf '\0'; };; esac
case \${s#*/*/*/*/*/} in "$2"/*) ;; *) [ -z "$2" ] || { printf G; ${groupId} "$2"; printf '\0'; };; esac`,
);

const label = shellFunction(
  'label',
  sh`[ -e /sys/fs/selinux/enforce ] || return 0
printf 'X%s\0' "$(stat -c %C "$p")"
[ -z "$1" ] || printf 'D%s\0' "$(matchpathcon -n "$p")"`,
);

/** `content LIMIT`. The shell drops NULs as it reads, so what it read is used only if its length is right. */
const content = shellFunction(
  'content',
  sh`n=\${s%%/*}
[ -f "$p" ] && [ ! -h "$p" ] && { [ -z "$1" ] || { [ "$n" -le "$1" ] && [ -r "$p" ]; }; } || return 0
printf C
if [ "$n" -gt 0 ] && [ "$n" -le ${SMALL_FILE} ]; then
  c= l=; while IFS= read -r l; do c="$c$l
"; done <"$p"; c=$c$l
  [ "\${#c}" -ne "$n" ] || { printf %s "$c"; exit; }
fi
exec cat "$p"`,
);

/** `digest ALGORITHM SIZE` */
const digest = shellFunction(
  'digest',
  sh`[ -f "$p" ] && [ ! -h "$p" ] && [ -r "$p" ] && { [ -z "$2" ] || [ "\${s%%/*}" = "$2" ]; } || return 0
printf H; ${execChecksum} "$1" <"$p"`,
);

export const isId = (name: string): boolean => /^\d+$/.test(name);

/** One round trip, and for a small file one program. Reads that are made together share the round trip. */
export async function readFile(host: ReadOnlyHost, path: string, options: ReadOptions = {}): Promise<HostFile> {
  const platform = await host.platform();
  const script = readScript(platform, path, options);
  const reply = await host.probe(script);
  if (reply.rc !== 0) throw new StepFailed(script, { ...reply, stdout: Buffer.alloc(0) });
  return parseReply(reply.stdout, platform, path, options);
}

function readScript(platform: Platform, path: string, options: ReadOptions): Script {
  const { attributes = {}, checksum, expectedSize = '', extras = [], follow, inside = '' } = options;
  const { owner = '', group = '', seuser, serole, setype, selevel } = attributes;
  const names = [owner, group].map((name) => (isId(name) ? '' : name));
  const limit = options.content ?? (checksum ? SMALL_FILE : false);
  const parts = extras.map((extra, i) => sh`printf ${i}; { ${extra}; } 2>/dev/null; printf '\0'`);
  parts.push(sh`${locate} ${statFormat(platform)} ${operand(path)} ${follow ? 'y' : ''} ${inside}`);
  if (names.some(Boolean)) parts.push(sh`${identify} ${names}`);
  if (options.attributes) parts.push(sh`${label} ${[seuser, serole, setype, selevel].includes('_default') ? 'y' : ''}`);
  if (attributes.attributes !== undefined) parts.push(sh`printf 'A%s\0' "$(lsattr -d "$p" 2>/dev/null)"`);
  if (limit !== false) parts.push(sh`${content} ${limit === true ? '' : limit}`);
  if (checksum) parts.push(sh`${digest} ${checksum} ${expectedSize}`);
  return joinScripts(parts, '; ');
}

function splitFields(reply: Buffer): { fields: Map<string, string>; content?: Buffer } {
  const fields = new Map<string, string>();
  for (let start = 0; start < reply.length; ) {
    const letter = String.fromCharCode(reply[start] ?? 0);
    if (letter === 'C') return { fields, content: reply.subarray(start + 1) };
    const nul = reply.indexOf(0, start);
    const end = nul < 0 ? reply.length : nul;
    fields.set(letter, bytesToText(reply.subarray(start + 1, end)));
    start = end + 1;
  }
  return { fields };
}

function parseReply(reply: Buffer, platform: Platform, asked: string, options: ReadOptions): HostFile {
  const { fields, content } = splitFields(reply);
  const field = <T>(letter: string, parse: (text: string) => T): T | undefined => {
    const text = fields.get(letter);
    return text === undefined ? undefined : parse(text);
  };
  const id = (text: string) => (text.trim() ? Number(text) : null);
  const path = fields.has('I') ? joinPath(asked, options.inside ?? '') : asked;
  return {
    platform,
    path,
    realPath: fields.get('R') ?? path,
    status: field('S', parseStatus) ?? null,
    link: field('L', (line) => ({ status: parseStatus(line), target: (fields.get('T') ?? '').slice(0, -1) })),
    ancestor: field('P', (found) => ({
      path: found,
      isSetgid: fields.has('g'),
      isClosed: fields.has('x'),
      isFile: fields.has('f'),
    })),
    content,
    checksum: content && options.checksum ? checksumOf(content, options.checksum) : field('H', parseChecksum),
    ownerId: field('U', id),
    groupId: field('G', id),
    flags: field('A', (line) => (line.split(' ')[0] ?? '').replaceAll('-', '')),
    label: fields.get('X'),
    defaultLabel: fields.get('D'),
    extras: options.extras?.map((_, i) => fields.get(String(i))?.replace(/\n$/, '') ?? '') ?? [],
  };
}

/** A file's text, or '' when it is not there. Bytes that are not UTF-8 survive being written back. */
export const textOf = (file: HostFile): string => (file.content ? bytesToText(file.content) : '');
