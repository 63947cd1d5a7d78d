import { FettleError } from '../../diagnostics/diagnostic.ts';
import { type Platform, type ReadOnlyHost, StepFailed, type System } from '../../session/host.ts';
import { joinScripts, type Script, sh, shellFunctions } from '../../session/script.ts';
import { bytesToText } from '../../text/bytes.ts';
import { lookUpIds, type WantedIds } from './accounts.ts';
import { type ChecksumAlgorithm, checksumOf, execChecksum, parseChecksum } from './checksum.ts';
import type { FileAttributes } from './options.ts';
import { joinPath, operand } from './paths.ts';
import { keyOf, readMany } from './read-many.ts';
import { describeLabel } from './selinux.ts';
import { type FileStatus, parseStatus, statFormat } from './status.ts';

export interface ReadOptions {
  /** Describe what a symbolic link leads to, so that a write goes through the link. */
  readonly follow?: boolean;
  /** Fetch the bytes of a regular file or of /dev/null: always, or up to this size. */
  readonly content?: boolean | number;
  readonly checksum?: ChecksumAlgorithm;
  /** A file of any other size is known to differ, and may get no checksum. */
  readonly expectedSize?: number;
  /** What will be asked of the file, so that whatever is needed to compare it is read too. */
  readonly attributes?: FileAttributes;
  /** When the path is a directory, read this entry of it instead. */
  readonly inside?: string;
  /** Up to ten scripts of your own to run first, in the same shell. Their failures are ignored. */
  readonly extras?: readonly Script[];
  /**
   * Take the status before anything reads the file and so changes its `atime`. `extras` then run only if it exists,
   * and `content` cannot be had.
   */
  readonly statusFirst?: boolean;
}

/** A path on a host as it was when it was read. */
export interface HostFile extends WantedIds {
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
  /** From lsattr, when `attributes` are wanted. */
  readonly flags?: string;
  /** When a label is wanted: whether the file system gives one to all of its files, and the policy's for this path. */
  readonly hasFixedLabel?: boolean;
  readonly defaultLabel?: string;
  /** What each of the `extras` printed, without its last newline. */
  readonly extras: readonly string[];
}

// The reply is a series of fields: a letter, a value and a NUL. Content is the last field, and the status follows it.
// With `statusFirst`, the checksum comes last in its place. No output is captured with $(...), and the last program
// replaces the shell: each of those saves a fork in the commonest steps.
const reader = shellFunctions(import.meta.dirname, 'read', [execChecksum]);

/** Without it every flag would seem to be off already. Where it fails, the file system has no flags. */
const NEEDS_LSATTR = sh`command -v lsattr >/dev/null || { echo 'attributes needs the program lsattr' >&2; exit 127; }`;

/** Up to this size, sending a file costs less than summing it. */
export const SMALL_FILE = 8 * 1024;
/** From this size on, it pays to start a program that compares the sizes first. */
const LARGE_FILE = 1024 * 1024;

/** Describes a path in one round trip, and one more to look up a wanted owner or group that the file does not have. */
export async function readFile(host: ReadOnlyHost, path: string, options: ReadOptions = {}): Promise<HostFile> {
  const system = await host.system();
  const [reply, platform] = await Promise.all([describe(host, system, path, options), host.platform()]);
  const file = parseReply(reply, platform, path, options);
  const { status } = file;
  const { owner = status?.owner, group = status?.group } = options.attributes ?? {};
  if (!status || (owner === status.owner && group === status.group)) return file;
  const others = {
    owner: owner === status.owner ? undefined : owner,
    group: group === status.group ? undefined : group,
  };
  return { ...file, ...(await lookUpIds(host, others)) };
}

async function describe(host: ReadOnlyHost, system: System, path: string, options: ReadOptions): Promise<Buffer> {
  const { checksum, content: limit = false, expectedSize, extras = [], statusFirst } = options;
  // One byte more shows whether the file is past the limit.
  const bytes = limit === true ? Infinity : limit === false ? 0 : limit + 1;
  const sum = checksum !== undefined && bytes <= (expectedSize ?? Number.MAX_SAFE_INTEGER);
  const own = joinScripts(
    extras.map((extra, i) => sh`printf %s ${i}; { ${extra}; } 2>/dev/null; printf '\0';`),
    ' ',
  );
  const finding = findScript(system, path, options);
  if (host.readTogether && (statusFirst || extras.length === 0)) {
    const afterStatus = extras.length > 0 ? own : undefined;
    const wish = { script: finding, afterStatus, bytes, sum, statFormat: statFormat(system) };
    const reply = await host.readTogether(readMany(sum ? checksum : 'sha1'), wish, keyOf(wish));
    if (reply) return reply;
  }
  const size = expectedSize !== undefined && expectedSize >= LARGE_FILE ? expectedSize : '';
  const parts = statusFirst
    ? [finding, sh`{ printf S; stat ${statFormat(system)} "$located" || exit; printf '\0'; ${own} :; }`]
    : [sh`${own} ${finding}`];
  if (sum && !statusFirst) parts.push(sh`${reader('digest')} ${checksum} ${size}`);
  if (bytes > 0) parts.push(sh`${reader('content')} ${bytes === Infinity ? '' : bytes}`);
  const script = sh`${joinScripts(parts, ' && ')} || exit 0; ${lastProgram(system, options)}`;
  let reply = await host.probe(script);
  // The file may have been removed while it was being read.
  if (reply.rc !== 0) reply = await host.probe(script);
  if (reply.rc !== 0) throw new StepFailed(script, reply.withoutStdout());
  return reply.stdoutBytes;
}

function lastProgram(system: System, { statusFirst, checksum }: ReadOptions): Script {
  if (!statusFirst) return sh`exec stat ${statFormat(system)} "$located"`;
  return checksum ? sh`${reader('is_readable')} || exit 0; ${execChecksum} ${checksum} <"$located"` : sh`:`;
}

/** Prints the fields that say where the path leads and which flags it has, and fails if nothing is there. */
function findScript(system: System, path: string, { attributes, follow, inside = '' }: ReadOptions): Script {
  const parts = [sh`${reader('locate')} ${statFormat(system)} ${operand(path)} ${follow ? 'y' : ''} ${inside}`];
  if (attributes) {
    parts.push(...describeLabel(system, attributes));
    if (attributes.attributes !== undefined)
      parts.push(sh`{ ${NEEDS_LSATTR}; printf A; lsattr -d "$located" 2>/dev/null; printf '\0'; }`);
  }
  return joinScripts(parts, ' && ');
}

function splitFields(reply: Buffer, lastLetter: string): { fields: Map<string, string>; sent?: Buffer } {
  const fields = new Map<string, string>();
  const last = reply.lastIndexOf(0);
  if (last < reply.length - 1) fields.set(lastLetter, bytesToText(reply.subarray(last + 1)));
  for (let start = 0; start < last; ) {
    const letter = String.fromCharCode(reply[start] ?? 0);
    if (letter === 'C') return { fields, sent: reply.subarray(start + 1, last) };
    const end = reply.indexOf(0, start);
    fields.set(letter, bytesToText(reply.subarray(start + 1, end)));
    start = end + 1;
  }
  return { fields };
}

/** Major 1, minor 3: Linux's null device, also in a chroot's /dev. */
const NULL_DEVICE = 0x103;

/** A masked unit, or a file that is switched off in the same way, is a link to it. It reads as an empty file. */
export const isNullDevice = ({ status, realPath }: Pick<HostFile, 'status' | 'realPath'>): boolean =>
  status?.type === 'character' && (realPath === '/dev/null' || status.deviceType === NULL_DEVICE);

function parseReply(reply: Buffer, platform: Platform, asked: string, options: ReadOptions): HostFile {
  const { fields, sent } = splitFields(reply, options.statusFirst ? 'H' : 'S');
  const field = <T>(letter: string, parse: (text: string) => T): T | undefined => {
    const text = fields.get(letter);
    return text === undefined ? undefined : parse(text);
  };
  const path = fields.has('I') ? joinPath(asked, options.inside ?? '') : asked;
  const realPath = fields.get('R') ?? path;
  const status = field('S', parseStatus) ?? null;
  const isTooLarge = sent && typeof options.content === 'number' && sent.length > options.content;
  const nothing = options.content && isNullDevice({ status, realPath }) ? Buffer.alloc(0) : undefined;
  const content = isTooLarge ? undefined : (sent ?? nothing);
  return {
    platform,
    path,
    realPath,
    status,
    link: field('T', (target) => ({
      target: target.slice(0, -1),
      status: parseStatus(fields.get('L') ?? fields.get('S') ?? ''),
    })),
    ancestor: field('P', (found) => ({
      path: found,
      isSetgid: fields.has('g'),
      isClosed: fields.has('x'),
      isFile: fields.has('f'),
    })),
    content,
    checksum: content && options.checksum ? checksumOf(content, options.checksum) : field('H', parseChecksum),
    flags: field('A', (line) => (line.split(' ')[0] ?? '').replaceAll('-', '')),
    hasFixedLabel: fields.has('F'),
    defaultLabel: field('D', (line) => line.trimEnd()),
    extras: options.extras?.map((_, i) => fields.get(String(i))?.replace(/\n$/, '') ?? '') ?? [],
  };
}

/**
 * A file's text, or '' when it is not there. Bytes that are not UTF-8 survive being written back. It throws for a file
 * or link whose content was not read, since an edit that took it for empty would lose that content.
 */
export function textOf({ content, status, path }: HostFile): string {
  if (content) return bytesToText(content);
  if (status?.type !== 'file' && status?.type !== 'link') return '';
  const hint = 'give readFile the options { content: true, follow: true }';
  throw new FettleError({ code: 'unread-content', summary: `the content of ${path} was not read`, hint });
}
