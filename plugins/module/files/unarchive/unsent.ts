// Shows that a tar archive on the controller is unpacked already, without sending it. It can only say yes: in any doubt
// the archive is sent, and the host's tar decides. It compares what GNU tar's --diff does.
import { checksumPaths, type FileStatus, joinPath, statPaths } from 'fettle/internal';
import { type ReadOnlyHost, readFile } from 'fettle/plugin';
import type { Source } from '../copy/source.ts';
import type { Listing } from './archive.ts';
import { type Entry, manifestOf, startOf } from './manifest.ts';
import type { Args } from './options.ts';
import { ownerTest } from './owners.ts';

type Placed = Entry & { readonly name: string };

/** A larger archive is read to its end only if its first file is on the host. */
const SMALL_ARCHIVE = 1024 * 1024;

/** How many leading folders the task takes off. Undefined if it has other options, which only tar understands. */
function strippedBy({ extra_opts, include, exclude }: Args): number | undefined {
  const [isKnown, count = 0] = /^(?:--strip(?:-components)?[= ](\d+))?$/.exec(extra_opts.join(' ')) ?? [];
  return isKnown === undefined || include.length + exclude.length > 0 ? undefined : Number(count);
}

const placed = (entries: readonly Entry[], stripped: number): Placed[] =>
  entries.map((entry) => ({ ...entry, name: entry.path.split('/').slice(stripped).join('/') }));

/** With a slash at its end, a link to a directory would pass for one. */
const pathOf = ({ name }: Placed) => name.replace(/\/$/, '');

function looksRight({ type, mode, size, mtime }: Entry, status: FileStatus | undefined, args: Args): boolean {
  if (status?.type !== type) return false;
  if (type !== 'link' && args.mode === undefined && status.mode !== mode) return false;
  return type !== 'file' || (status.size === size && Math.abs(status.mtime * 1000 - Number(mtime)) < 1);
}

async function allLookRight(host: ReadOnlyHost, entries: readonly Placed[], args: Args): Promise<boolean> {
  const files = entries.filter(({ type }) => type === 'file');
  const links = entries.filter(({ type }) => type === 'link');
  const [statuses, hasOwners, onHost] = await Promise.all([
    statPaths(host, args.dest, entries.map(pathOf)),
    ownerTest(host, files, args, { ifUnknown: false }),
    Promise.all(links.map(({ name }) => readFile(host, joinPath(args.dest, name)))),
  ]);
  return (
    entries.every((entry) => looksRight(entry, statuses.get(pathOf(entry)), args)) &&
    files.every((file) => hasOwners(file, statuses.get(file.name))) &&
    links.every(({ target }, i) => onHost[i]?.link?.target === target)
  );
}

/** `args.dest` is absolute. Undefined unless all of the archive is there. */
export async function asUnpacked(host: ReadOnlyHost, source: Source, args: Args): Promise<Listing | undefined> {
  const stripped = strippedBy(args);
  if (stripped === undefined || (await host.platform()).env.has('TAR_OPTIONS')) return undefined;
  const named = (entries: readonly Entry[]) => placed(entries, stripped).filter(({ name }) => name);
  if (source.size > SMALL_ARCHIVE) {
    const start = await startOf(source);
    if (!start || !(await allLookRight(host, named(start.entries), args))) return undefined;
  }
  const manifest = await manifestOf(source);
  const entries = named(manifest?.entries ?? []);
  if (!manifest || entries.length === 0 || !(await allLookRight(host, entries, args))) return undefined;
  // Only now is each known to be a regular file: reading a pipe would never end.
  const files = entries.filter(({ type }) => type === 'file');
  const checksums = await checksumPaths(host, args.dest, files.map(pathOf));
  if (files.some(({ name, checksum }) => checksums.get(name) !== checksum)) return undefined;
  return {
    handler: manifest.isCompressed ? 'TgzArchive' : 'TarArchive',
    members: placed(manifest.entries, stripped).map(({ name }) => ({ name })),
  };
}
