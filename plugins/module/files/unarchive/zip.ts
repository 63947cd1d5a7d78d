import { bytesToText, fnmatch, ModuleFailure, type Platform, type Script, sh, type TaskContext } from 'fettle/plugin';
import { type FileStatus, nameOf, operand } from '../../shared/index.ts';
import { type Archive, climbs, isUnpacked, type Member, parsePermissions, statMembers } from './archive.ts';
import type { Args } from './options.ts';
import { itemize, type ZipMember } from './zip-diff.ts';

/** In the C locale unzip would mangle names that are not ASCII. */
const UNZIP = sh`LC_ALL=C.UTF-8 unzip`;

/** A line of `unzip -Z -T`, and one of `unzip -l`, which is all that BusyBox has. */
const DETAILED = /^(\S{7,10}) +[\d.]+ (\S+) +(\d+) \S+ \S+ (\d{8}\.\d{6}) (.*)$/gm;
const BRIEF = /^ *(\d+) +[\d-]{8,10} \d\d:\d\d {3}(.*)$/gm;

function parseMembers(listing: string): ZipMember[] {
  const folder = (name: string) => (name.endsWith('/') ? { type: 'directory' as const } : {});
  return [
    ...Array.from(listing.matchAll(DETAILED), ([, permissions = '', system, size, stamp, name = '']) => ({
      name,
      size: Number(size),
      stamp,
      ...(system === 'unx' && !permissions.startsWith('?') && parsePermissions(permissions)),
      ...folder(name),
    })),
    ...Array.from(listing.matchAll(BRIEF), ([, size, name = '']) => ({ name, size: Number(size), ...folder(name) })),
  ];
}

/** `path` and `args.dest` are absolute. Throws if unzip cannot list the file. */
export async function openZip({ host, diff }: TaskContext, path: string, args: Args): Promise<Archive> {
  const { include, exclude, extra_opts } = args;
  const { stdout, stderr } =
    await host.probe(sh`command -v unzip >/dev/null || { echo 'the host does not have the program unzip' >&2; exit 127; }
listing=$(${UNZIP} -Z -T ${path} 2>/dev/null); if [ -n "$listing" ]; then printf '%s\n' "$listing"; else ${UNZIP} -l ${path}; fi`);
  const listed = parseMembers(bytesToText(stdout));
  if (listed.length === 0) throw new ModuleFailure(bytesToText(stderr) || 'unzip finds no members in it');
  const matches = (patterns: readonly string[], { name }: Member) => patterns.some((pattern) => fnmatch(name, pattern));
  const chosen = listed.filter(
    (member) => (include.length === 0 || matches(include, member)) && !matches(exclude, member),
  );
  const unmatched = include.find((pattern) => !listed.some((member) => matches([pattern], member)));
  if (unmatched !== undefined) throw new ModuleFailure(`no member matches ${unmatched}`);
  const members = extra_opts.includes('-j')
    ? withoutFolders(chosen)
    : chosen.map((member) => ({ ...member, name: member.name.replace(/^\/+/, '') }));
  const isInfoZip = listed[0]?.stamp !== undefined;
  const selection = [...extra_opts, path, ...include, ...(exclude.length > 0 ? ['-x', ...exclude] : [])];
  const flags = ['-o', ...(args.keep_newer ? ['-u'] : []), '-d', args.dest];
  return {
    handler: 'ZipArchive',
    members,
    async compare() {
      const statuses = await statMembers(host, members, args);
      const isStale =
        (isInfoZip && hasOtherOwner(statuses, await host.platform(), args)) ||
        !(await isUnpacked(host, members, statuses, sh`${UNZIP} -p ${selection}`, args));
      const checksums = sh`${UNZIP} -v ${path}`;
      return { isStale, report: diff ? await itemize(host, members, statuses, checksums, args, isStale) : undefined };
    },
    unpack: sh`${removeLinks(members)} && ${UNZIP} ${flags} ${selection}`,
    command: ['unzip', ...flags, ...selection],
  };
}

/** Info-ZIP gives each file back to the user who unpacks it. BusyBox writes into the old file, which keeps its owner. */
function hasOtherOwner(statuses: ReadonlyMap<string, FileStatus>, { uid }: Platform, args: Args): boolean {
  if (args.owner !== undefined || args.keep_newer || args.extra_opts.includes('-X')) return false;
  return [...statuses.values()].some((status) => status.type === 'file' && status.uid !== uid);
}

const withoutFolders = (members: readonly ZipMember[]) =>
  members.filter(({ type }) => type !== 'directory').map((member) => ({ ...member, name: nameOf(member.name) }));

/** BusyBox's unzip will not replace a link, and does not list which members are links. */
function removeLinks(members: readonly Member[]): Script {
  const names = members
    .filter(({ name, type }) => type === undefined && !climbs(name))
    .map(({ name }) => operand(name));
  // Parents come first, so nothing is removed through a link that the archive made.
  return sh`for name in ${names.sort()}; do [ ! -h "$name" ] || rm -f "$name"; done`;
}
