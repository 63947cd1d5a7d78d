import { bytesToText, joinScripts, type ReadOnlyHost, type Script, sh } from 'fettle/plugin';
import { attributeChanges, type FileStatus, inBatches, readAccounts } from '../../shared/index.ts';
import { hasType, type Member } from './archive.ts';
import type { Args } from './options.ts';

export interface ZipMember extends Member {
  readonly size: number;
  /** YYYYMMDD.hhmmss, by the host's clock. BusyBox does not give it. */
  readonly stamp?: string;
}

const LETTERS = { directory: 'd', link: 'L', file: 'f', other: 'f' };

/**
 * Ansible's account of what differs, after rsync's --itemize-changes: a line for each member, with a letter for its
 * content, size, time, permissions, owner and group. `listing` is `unzip -v`.
 */
export async function itemize(
  host: ReadOnlyHost,
  members: readonly ZipMember[],
  statuses: ReadonlyMap<string, FileStatus>,
  listing: Script,
  args: Args,
  isStale: boolean,
): Promise<string> {
  const alike = members.filter(
    ({ name, size }) => statuses.get(name)?.type === 'file' && statuses.get(name)?.size === size,
  );
  const [accounts, zone, edited] = await Promise.all([
    readAccounts(host, args),
    host.query(sh`exec date +%z`),
    editedFiles(host, isStale ? alike : [], listing, args),
  ]);
  const { uid, gid } = accounts.platform;
  const lines = members.map((member) => {
    const { name, type = 'file', size, stamp, mode } = member;
    const status = statuses.get(name);
    if (!status || !hasType(member, status)) return `${status ? 'c' : '>'}${LETTERS[type]}++++++.?? ${name}\n`;
    const isFile = status.type === 'file';
    const lateness = isFile && stamp ? secondsAfter(stamp, zone.trim(), status.mtime) : 0;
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
function secondsAfter(stamp: string, zone: string, mtime: number): number {
  const packed = Date.parse(stamp.replace(/^(....)(..)(..)\.(..)(..)(..)$/, `$1-$2-$3T$4:$5:$6${zone}`)) / 1000;
  return [0, 3600, -3600].some((shift) => Math.abs(mtime - packed - shift) < 2) ? 0 : mtime - packed;
}

const WITH_CRC = /^ *\d+ +\S+ +\d+ +\S+ +\S+ +\S+ +([0-9a-f]{8}) {2}(.*)$/gm;

/** The files whose CRC-32 is not the archive's. Of the usual programs only gzip works one out: it ends its output. */
async function editedFiles(host: ReadOnlyHost, files: readonly Member[], listing: Script, { dest }: Args) {
  if (files.length === 0) return new Set<string>();
  const loops = inBatches(files.map(({ name }) => name)).map(
    (batch) => sh`for f in ${batch}; do gzip -1 <"$f" | tail -c 8; done`,
  );
  const [listed, { stdout: ends }] = await Promise.all([
    host.probe(listing),
    host.probe(sh`cd -P ${dest} || exit; ${joinScripts(loops)}`),
  ]);
  const sums = new Map(Array.from(bytesToText(listed.stdout).matchAll(WITH_CRC), ([, crc = '', name]) => [name, crc]));
  const differs = ({ name }: Member, i: number) =>
    sums.has(name) && ends.readUInt32LE(i * 8) !== Number.parseInt(sums.get(name) ?? '', 16);
  return new Set(ends.length === files.length * 8 ? files.filter(differs).map(({ name }) => name) : []);
}
