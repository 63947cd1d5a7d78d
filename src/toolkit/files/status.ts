import { ModuleFailure } from '../../plugin/module.ts';
import type { Platform, System } from '../../session/host.ts';
import type { PlainObject } from '../../values/plain.ts';
import { formatMode, PERMISSION_BITS } from './mode.ts';
import { labelParts } from './selinux.ts';

export type FileType = 'file' | 'directory' | 'link' | 'fifo' | 'socket' | 'block' | 'character';

export interface FileStatus {
  readonly type: FileType;
  /** The permission bits alone. */
  readonly mode: number;
  readonly size: number;
  readonly uid: number;
  readonly gid: number;
  /** Undefined when the id has no name. */
  readonly owner?: string;
  readonly group?: string;
  readonly links: number;
  readonly inode: bigint;
  readonly device: bigint;
  /** Seconds since 1970, with their fraction. */
  readonly atime: number;
  readonly mtime: number;
  readonly ctime: number;
  readonly blocks: number;
  readonly blockSize: number;
  /** A device file's number. */
  readonly deviceType: number;
  /** Only where SELinux is on. */
  readonly label?: string;
}

// Fields end in a slash, which no user's name holds. Shell code relies on the order of the first six.
// The SELinux label follows them and ends in a bar, since the name of a level may hold a slash.
const FORMATS: Record<Platform['tools'], string> = {
  gnu: '-c%s/%f/%u/%U/%g/%G/%h/%i/%d/%.9X/%.9Y/%.9Z/%b/%o/%t/%T/',
  busybox: '-c%s/%f/%u/%U/%g/%G/%h/%i/%d/%X %x/%Y %y/%Z %z/%b/%o/%t/%T/',
  bsd: '-f%z/%Xp/%u/%Su/%g/%Sg/%l/%i/%d/%.9Fa/%.9Fm/%.9Fc/%b/%k/%XHr/%XLr/',
};
const STATUS_FIELDS = 16;

/** Matches one status. */
export const STATUS_PATTERN = `(?:[^/]*/){${STATUS_FIELDS}}[^|]*\\|`;

/** The argument that makes the host's `stat` print what `parseStatus` reads. */
export const statFormat = ({ tools, selinux }: System): string => `${FORMATS[tools]}${selinux ? '%C' : ''}|`;

/** For many files: each status is followed by the path and two slashes. Looking up names would take most of the time. */
export function listFormat(system: System): string {
  const format = statFormat(system);
  return system.tools === 'bsd' ? `${format}%N//` : `${format.replace('%U', '%u').replace('%G', '%g')}%n//`;
}

const TYPES: Record<number, FileType> = {
  1: 'fifo',
  2: 'character',
  4: 'directory',
  6: 'block',
  8: 'file',
  10: 'link',
  12: 'socket',
};

export function parseStatus(line: string): FileStatus {
  const fields = line.split('/');
  const field = (index: number) => fields[index] ?? '';
  const hex = (index: number) => Number.parseInt(field(index), 16);
  const name = (index: number) => ([field(index - 1), 'UNKNOWN'].includes(field(index)) ? undefined : field(index));
  const type = TYPES[hex(1) >> 12];
  if (!type || fields.length <= STATUS_FIELDS || !/^\d+\/-?\d+$/.test(`${field(7)}/${field(8)}`)) {
    throw new ModuleFailure(`the host's stat gave an answer that fettle cannot read: ${line.slice(0, 200)}`);
  }
  const [label = ''] = fields.slice(STATUS_FIELDS).join('/').split('|', 1);
  return {
    type,
    mode: hex(1) & PERMISSION_BITS,
    size: Number(field(0)),
    uid: Number(field(2)),
    owner: name(3),
    gid: Number(field(4)),
    group: name(5),
    links: Number(field(6)),
    inode: BigInt(field(7)),
    device: BigInt(field(8)),
    atime: parseTime(field(9)),
    mtime: parseTime(field(10)),
    ctime: parseTime(field(11)),
    blocks: Number(field(12)),
    blockSize: Number(field(13)),
    deviceType: (hex(14) << 8) | (hex(15) & 0xff) | ((hex(15) & ~0xff) << 12),
    ...(label && labelParts(label).length > 0 && { label }),
  };
}

/** BusyBox gives the fraction only in a date, which follows the seconds. */
function parseTime(text: string): number {
  if (!text.includes(' ')) return Number(text);
  const [seconds = '', , clock = ''] = text.split(' ');
  return Number(seconds) + Number(`0.${clock.split('.')[1] ?? 0}`);
}

/** As Ansible names it: a file with several names is "hard", and a device or a pipe is a "file". */
export function stateOf(status: FileStatus | null): 'absent' | 'link' | 'directory' | 'hard' | 'file' {
  if (!status) return 'absent';
  if (status.type === 'link' || status.type === 'directory') return status.type;
  return status.links > 1 ? 'hard' : 'file';
}

/** The fields that Ansible adds to every result which names a `path` or `dest` that exists. */
export function describeStatus(status: FileStatus | null): PlainObject {
  if (!status) return {};
  const { uid, gid, size, label: secontext, owner = String(uid), group = String(gid) } = status;
  return { uid, gid, owner, group, mode: formatMode(status.mode), state: stateOf(status), size, secontext };
}
