import { attributeChanges, type FileStatus, inBatches, readAccounts } from 'fettle/internal';
import { joinScripts, type ReadOnlyHost, sh } from 'fettle/plugin';
import { hasType, type Member } from './archive.ts';
import type { Args } from './options.ts';
import type { ZipEntry } from './zip-directory.ts';

export interface ZipMember extends Member {
  readonly size: number;
  readonly crc: number;
  /** Undefined where the host's unzip does not restore it. */
  readonly time?: ZipEntry['time'];
}

const LETTERS = { directory: 'd', link: 'L', file: 'f', other: 'f' };

/**
 * Ansible's account of what differs, after rsync's --itemize-changes: a line for each member, with a letter for its
 * content, size, time, permissions, owner and group.
 */
export async function itemize(
  host: ReadOnlyHost,
  members: readonly ZipMember[],
  statuses: ReadonlyMap<string, FileStatus>,
  args: Args,
  isStale: boolean,
): Promise<string> {
  const alike = members.filter(
    ({ name, size }) => statuses.get(name)?.type === 'file' && statuses.get(name)?.size === size,
  );
  const [accounts, zone, edited] = await Promise.all([
    readAccounts(host, args),
    host.query(sh`exec date +%z`),
    editedFiles(host, isStale ? alike : [], args),
  ]);
  const { uid, gid } = accounts.platform;
  const lines = members.map((member) => {
    const { name, type = 'file', size, time, mode } = member;
    const status = statuses.get(name);
    if (!status || !hasType(member, status)) return `${status ? 'c' : '>'}${LETTERS[type]}++++++.?? ${name}\n`;
    const isFile = status.type === 'file';
    const lateness = isFile && time ? secondsAfter(time, zone.trim(), status.mtime) : 0;
    if (args.keep_newer && lateness > 0) return '';
    const wanted = { mode: args.mode ?? mode, owner: args.owner ?? String(uid), group: args.group ?? String(gid) };
    const changes = attributeChanges(accounts, { ...status, mode: status.mode & 0o777 }, wanted).map((one) => one.name);
    const marks = {
      c: isFile && (size !== status.size || edited.has(name)),
      s: isFile && size !== status.size,
      t: lateness !== 0,
      p: changes.includes('mode'),
      // The owner and the group share a column.
      [changes.includes('group') ? 'g' : 'o']: changes.includes('group') || changes.includes('owner'),
    };
    const flags = Object.entries(marks).map(([letter, differs]) => (differs ? letter : '.'));
    return Object.values(marks).includes(true) ? `.${LETTERS[type]}${flags.join('')}..?? ${name}\n` : '';
  });
  return lines.join('');
}

/** Zero within the two seconds that zip rounds to, and for the hour by which `zone` is off in the other season. */
function secondsAfter({ seconds, isUtc }: ZipEntry['time'], zone: string, mtime: number): number {
  const packed = isUtc ? seconds : seconds + Date.parse(`1970-01-01T00:00:00${zone}`) / 1000;
  return [0, 3600, -3600].some((shift) => Math.abs(mtime - packed - shift) < 2) ? 0 : mtime - packed;
}

/** The files whose CRC-32 is not the archive's. Of the usual programs only gzip works one out: it ends its output. */
async function editedFiles(host: ReadOnlyHost, files: readonly ZipMember[], { dest }: Args) {
  if (files.length === 0) return new Set<string>();
  const loops = inBatches(files.map(({ name }) => name)).map(
    (batch) => sh`for f in ${batch}; do gzip -1 <"$f" | tail -c 8; done`,
  );
  const { stdoutBytes: ends } = await host.probe(sh`cd -P ${dest} || exit; ${joinScripts(loops)}`);
  const differs = ({ crc }: ZipMember, i: number) => ends.readUInt32LE(i * 8) !== crc;
  return new Set(ends.length === files.length * 8 ? files.filter(differs).map(({ name }) => name) : []);
}
