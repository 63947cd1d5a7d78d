import { isAscii } from 'node:buffer';
import {
  type FileStatus,
  flagsOf,
  missingProgram,
  NOT_FOUND_RC,
  nameOf,
  needing,
  operand,
  type Platform,
  type Scratch,
} from 'fettle/internal';
import { fnmatch, ModuleFailure, type Script, sh, type TaskContext } from 'fettle/plugin';
import { type Archive, climbs, isUnpacked, type Member, statMembers } from './archive.ts';
import type { Args } from './options.ts';
import { itemize, type ZipMember } from './zip-diff.ts';
import { readDirectory, UNIX, type ZipEntry } from './zip-directory.ts';
import { hasSecondName, isInCodePage, mendedCopy, namesOf, needsMending, unknownCodePage } from './zip-names.ts';

/** In the C locale unzip would mangle names that are not ASCII. */
const UNZIP = sh`LC_ALL=C.UTF-8 unzip`;

const TYPES: Record<number, Member['type']> = { 4: 'directory', 8: 'file', 10: 'link' };

/** With these, unzip chooses or renames members by rules of its own. */
const RENAMING = /^-(\w*[LxdIfpctlvz]|:)/;

/** Only Info-ZIP's unzip is known to restore types, modes and times. */
function memberOf(entry: ZipEntry, name: string, isInfoZip: boolean): ZipMember {
  const { system, unixMode, size, crc, time } = entry;
  const type = isInfoZip && system === UNIX ? TYPES[unixMode >> 12] : undefined;
  return {
    name,
    size,
    crc,
    time: isInfoZip ? time : undefined,
    type: name.endsWith('/') ? 'directory' : type,
    mode: type && unixMode & 0o777,
  };
}

function choose(names: readonly string[], { include, exclude }: Args): (name: string) => boolean {
  const unmatched = include.find((pattern) => !names.some((name) => fnmatch(name, pattern)));
  if (unmatched !== undefined) throw new ModuleFailure(`no member matches ${unmatched}`);
  const matches = (patterns: readonly string[], name: string) => patterns.some((pattern) => fnmatch(name, pattern));
  return (name) => (include.length === 0 || matches(include, name)) && !matches(exclude, name);
}

/** Info-ZIP drops control characters, and escapes others where the host lacks the locale, unless told not to. */
function verbatimFlags(entries: readonly ZipEntry[]): string[] {
  return flagsOf({
    '-UU':
      entries.some(({ rawName }) => !isAscii(rawName)) && !entries.some(isInCodePage) && !entries.some(hasSecondName),
    '-^': entries.some(({ rawName }) => rawName.some((byte) => byte < 0x20)),
  });
}

/** `path` and `args.dest` are absolute. Throws if the file is no zip archive, or the host cannot unpack it rightly. */
export async function openZip(
  { host, diff }: TaskContext,
  { path, size }: { path: string; size: number },
  args: Args,
  scratch: Scratch,
): Promise<Archive> {
  const { include, exclude, extra_opts } = args;
  const [directory, program] = await Promise.all([
    readDirectory(host, path, size),
    // Only Info-ZIP's unzip is zipinfo too, which then prints its usage.
    host.probe(sh`${needing('unzip')}; exec unzip -Z >/dev/null`),
  ]);
  if (program.rc === NOT_FOUND_RC) throw missingProgram('unzip');
  const isInfoZip = program.rc === 0;
  const { entries } = directory;
  if (entries.length === 0) throw new ModuleFailure('it has no members');
  const codePage = /(?:^| )-O ?(\S+)/.exec(extra_opts.join(' '))?.[1];
  const names = await namesOf(host, entries, codePage);
  const isChosen = choose(names, args);
  const listed = entries.map((entry, i) => ({ entry, name: names[i] ?? '' })).filter(({ name }) => isChosen(name));
  const unknown = listed.find(({ entry }) => isInCodePage(entry) && !codePage && !(isInfoZip && hasSecondName(entry)));
  if (unknown) throw unknownCodePage(unknown.entry);
  const chosen = listed.map(({ entry, name }) => memberOf(entry, name, isInfoZip));
  const members = extra_opts.includes('-j')
    ? withoutFolders(chosen)
    : chosen.map((member) => ({ ...member, name: member.name.replace(/^\/+/, '') }));

  const patterns = [...include, ...(exclude.length > 0 ? ['-x', ...exclude] : [])];
  const selecting = (file: string) => [...(isInfoZip ? verbatimFlags(entries) : []), ...extra_opts, file, ...patterns];
  let mended = entries.some(needsMending) ? undefined : path;
  const mend = async () => {
    if (mended) return mended;
    mended = await scratch.newPath('.zip');
    await host.apply(mendedCopy(path, mended, directory));
    return mended;
  };
  return {
    handler: 'ZipArchive',
    members,
    isListedAsUnpacked: !extra_opts.some((option) => RENAMING.test(option)),
    async compare() {
      const statuses = await statMembers(host, members, args);
      // The contents do not depend on the names, but what the patterns choose does.
      const contents = sh`${UNZIP} -p ${selecting(patterns.length > 0 ? await mend() : path)}`;
      const isStale =
        (isInfoZip && hasOtherOwner(statuses, await host.platform(), args)) ||
        !(await isUnpacked(host, members, statuses, contents, args));
      return { isStale, report: diff || isStale ? await itemize(host, members, statuses, args, isStale) : undefined };
    },
    async unpacking() {
      const words = ['-o', ...(args.keep_newer ? ['-u'] : []), '-d', args.dest, ...selecting(await mend())];
      return { script: sh`${removeLinks(members)} && ${UNZIP} ${words}`, command: ['unzip', ...words] };
    },
  };
}

/** Info-ZIP gives each file back to the user who unpacks it. BusyBox writes into the old file, which keeps its owner. */
function hasOtherOwner(statuses: ReadonlyMap<string, FileStatus>, { uid }: Platform, args: Args): boolean {
  if (args.owner !== undefined || args.keep_newer || args.extra_opts.includes('-X')) return false;
  return [...statuses.values()].some((status) => status.type === 'file' && status.uid !== uid);
}

const withoutFolders = (members: readonly ZipMember[]) =>
  members.filter(({ type }) => type !== 'directory').map((member) => ({ ...member, name: nameOf(member.name) }));

/** BusyBox's unzip will not replace a link. */
function removeLinks(members: readonly Member[]): Script {
  const names = members
    .filter(({ name, type }) => type === undefined && !climbs(name))
    .map(({ name }) => operand(name));
  // Parents come first, so nothing is removed through a link that the archive made.
  return sh`for name in ${names.sort()}; do [ ! -h "$name" ] || rm -f "$name"; done`;
}
