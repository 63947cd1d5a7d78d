import { decodeEscapes, type FileStatus, inBatches, isId } from 'fettle/internal';
import { bytesToText, fnmatch, joinScripts, ModuleFailure, type ReadOnlyHost, sh, textToBytes } from 'fettle/plugin';
import { type Archive, climbs, isUnpacked, type Member, statMembers } from './archive.ts';
import type { Args } from './options.ts';
import { type Owned, ownerTest } from './owners.ts';
import { findsDifference } from './tar-diff.ts';

const COMPRESSIONS = [
  { magic: '1f8b', handler: 'TgzArchive', flags: ['-z'] },
  { magic: '425a68', handler: 'TarBzipArchive', flags: ['-j'] },
  { magic: 'fd377a', handler: 'TarXzArchive', flags: ['-J'] },
  { magic: '28b52ffd', handler: 'TarZstdArchive', flags: [] },
];

/** With these, the members go elsewhere than the listing says. */
const REDIRECTING = /^(-[a-zA-Z]*[CPOs]|--(directory|absolute|to-))/;

/** As in Ansible, gtar comes first: that is GNU tar's name on macOS and the BSDs. */
export const WHICH_TAR = sh`for tar in gtar tar; do command -v "$tar" >/dev/null && break; done; echo "$tar"; exec "$tar" --version`;

/**
 * `path` and `args.dest` are absolute, `start` is the file's first bytes in hex, and `version` is what WHICH_TAR
 * printed. Throws if tar cannot list it.
 */
export async function openTar(
  host: ReadOnlyHost,
  path: string,
  start: string,
  args: Args,
  version: string,
): Promise<Archive> {
  const isGnu = version.includes('GNU');
  const { handler = 'TarArchive', flags = [] } = COMPRESSIONS.find(({ magic }) => start.startsWith(magic)) ?? {};
  // What tar prints is read, except when it unpacks.
  const quietly = args.extra_opts.filter((option) => !/^(-v+|--verbose)$/.test(option));
  const isBsd = version.includes('bsdtar');
  // bsdtar converts the names of a pax archive to the locale, and fails on those that it cannot.
  const locale = (await host.platform()).kernel === 'Darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  // GNU tar finds the compression by itself, and would refuse a second opinion in extra_opts.
  const tar: Tar = (action, selection) => [
    ...(isBsd ? ['env', `LC_ALL=${locale}`] : []),
    version.startsWith('gtar') ? 'gtar' : 'tar',
    ...action,
    ...(isGnu ? [] : flags),
    '-f',
    path,
    ...(action[0] === '-x' ? args.extra_opts : quietly),
    ...selection,
  ];
  const opened = isGnu ? openWithGnu(host, tar, args) : openWithOther(host, tar, args, isBsd);
  return {
    handler,
    isListedAsUnpacked: !args.extra_opts.some((option) => REDIRECTING.test(option)),
    ...(await opened),
  };
}

type Tar = (action: readonly string[], selection: readonly string[]) => string[];

type Opened = Pick<Archive, 'members' | 'compare' | 'unpacking'>;

/** Escapes stand for bytes, not for characters. */
const unescaped = (line: string) =>
  bytesToText(Buffer.from(decodeEscapes(textToBytes(line).toString('latin1')), 'latin1'));

const extracting = ({ keep_newer }: Args) => ['-x', ...(keep_newer ? ['--keep-newer-files'] : [])];

async function list(host: ReadOnlyHost, listing: readonly string[], { dest }: Args): Promise<string[]> {
  const { rc, stdout, stderr } = await host.probe(sh`cd -P ${dest} && ${listing}`);
  if (rc !== 0) throw new ModuleFailure(stderr);
  return stdout.split('\n').slice(0, -1);
}

async function openWithGnu(host: ReadOnlyHost, tar: Tar, args: Args): Promise<Opened> {
  const selection = [...args.exclude.map((pattern) => `--exclude=${pattern}`), '--', ...args.include];
  const lines = await list(host, tar(['-t', '--show-transformed-names', '--quoting-style=escape'], selection), args);
  const command = tar(extracting(args), selection);
  return {
    members: lines.map((line) => ({ name: unescaped(line).replace(/^\/+/, '') })),
    compare: async () => ({ isStale: await findsDifference(host, tar(['--diff'], selection), args) }),
    unpacking: async () => ({ script: sh`${command}`, command }),
  };
}

/** BusyBox's tar cannot compare, may have no --exclude, and lists names before --strip-components. bsdtar `escapes` them. */
async function openWithOther(host: ReadOnlyHost, tar: Tar, args: Args, escapes: boolean): Promise<Opened> {
  const included = ['--', ...args.include];
  const listed = async (flag: string) =>
    (await list(host, tar([flag], included), args)).map((line) => (escapes ? unescaped(line) : line));
  const [names, details] = await Promise.all([listed('-t'), listed('-tv')]);
  const excluded = new Set(names.filter((name) => isExcluded(name, args.exclude)));
  const selection = excluded.size > 0 ? ['--', ...namesAround(names, excluded)] : included;
  const stripped = Number(/--strip(?:-components)?[= ](\d+)/.exec(args.extra_opts.join(' '))?.[1] ?? 0);
  const members = names
    .flatMap((name, i) => (excluded.has(name) ? [] : parseMember(name, details[i] ?? '')))
    .map((member) => ({ ...member, name: member.name.split('/').slice(stripped).join('/').replace(/^\/+/, '') }));
  const named = members.filter(({ name }) => name);
  // A directory that holds something excluded is not selected, and may be left with nothing to create it.
  const folders = named.filter(({ type, name }) => excluded.size > 0 && type === 'directory' && !climbs(name));
  const making = inBatches(folders.map(({ name }) => name)).map((batch) => sh`mkdir -p ${batch}`);
  const command = tar(extracting(args), selection);
  return {
    members,
    async compare() {
      const statuses = await statMembers(host, named, args);
      const verdicts = await Promise.all([
        isUnpacked(host, named, statuses, sh`${tar(['-xO'], selection)}`, args),
        hasWhatRootRestores(host, named, statuses, args),
      ]);
      return { isStale: verdicts.includes(false) };
    },
    unpacking: async () => ({ script: joinScripts([...making, sh`${command}`], ' && '), command }),
  };
}

/** Files' owners and folders' modes. Any option that is not known to be harmless may keep tar from restoring them. */
async function hasWhatRootRestores(
  host: ReadOnlyHost,
  members: readonly Member[],
  statuses: ReadonlyMap<string, FileStatus>,
  args: Args,
): Promise<boolean> {
  const isPlain = args.extra_opts.every((option) => /^(--strip|--verbose$|-v+$|\d+$)/.test(option));
  if (!isPlain || (await host.platform()).uid !== 0) return true;
  const files = members.filter(({ type }) => type === 'file');
  // A folder that holds something excluded is not unpacked, only made.
  const setsFolders = args.mode === undefined && args.exclude.length === 0;
  const folders = members.filter(({ type }) => setsFolders && type === 'directory');
  const hasMode = ({ name, mode }: Member) => mode === ((statuses.get(name)?.mode ?? 0) & 0o777);
  // Of a folder that is listed twice, programs keep different entries.
  const right = new Set(folders.filter(hasMode).map(({ name }) => name));
  const hasOwners = await ownerTest(host, files, args, { ifUnknown: true });
  return (
    files.every((file) => hasOwners(file, statuses.get(file.name))) && folders.every(({ name }) => right.has(name))
  );
}

/** As GNU tar decides it: a pattern may match any run of the name's parts. */
function isExcluded(name: string, patterns: readonly string[]): boolean {
  const path = `/${name.replace(/\/$/, '')}/`;
  return patterns.some((pattern) => fnmatch(path, `*/${pattern.replace(/\/$/, '')}/*`));
}

/** The names that select all but the excluded members. A directory's name selects all that it holds. */
function namesAround(names: readonly string[], excluded: ReadonlySet<string>): string[] {
  const above = (name: string) =>
    Array.from(name.slice(0, -1).matchAll(/\//g), ({ index }) => name.slice(0, index + 1));
  const mixed = new Set([...excluded].flatMap(above));
  const whole = new Set(names.filter((name) => !excluded.has(name) && !mixed.has(name)));
  const topmost = [...whole].filter((name) => !above(name).some((folder) => whole.has(folder)));
  if (topmost.length === 0) throw new ModuleFailure('exclude leaves nothing of it');
  return topmost.map((name) => name.replace(/\/$/, '').replace(/[*?[\\]/g, '\\$&'));
}

const TYPES: Record<string, Member['type']> = { '-': 'file', d: 'directory', l: 'link' };

/** Reads the likes of `-rwxr-xr-x`, leaving out setuid, setgid and sticky bits. */
function parsePermissions(line: string): Pick<Member, 'type' | 'mode'> {
  if (!/^\S[-rwxsStT]{9}/.test(line)) throw new ModuleFailure(`fettle does not understand this line of tar: ${line}`);
  const bits = [...line.slice(1, 10)].map((letter) => (/[-ST]/.test(letter) ? 0 : 1));
  return { type: TYPES[line.charAt(0)] ?? 'other', mode: Number.parseInt(bits.join(''), 2) };
}

const asId = (word = '') => (isId(word) ? Number(word) : undefined);

/** BusyBox writes `owner/group` before the size, and bsdtar two columns. Names that hold spaces are passed over. */
function parseOwners(line: string): Owned {
  const [, uname, gname] =
    /^\S+ ([^\s/]+)\/(\S+) +\d+ \d{4}-/.exec(line) ?? /^\S+ +\d+ (\S+) +(\S+) +\d+ \D/.exec(line) ?? [];
  return { uname, gname, uid: asId(uname), gid: asId(gname) };
}

function parseMember(name: string, line: string): Member {
  const { type, mode } = parsePermissions(line);
  const arrow = line.indexOf(` ${name} -> `);
  if (arrow < 0) return { name, type, mode, ...parseOwners(line) };
  // BusyBox shows a hard link as a file with an arrow.
  return type === 'link' ? { name, type, target: line.slice(arrow + ` ${name} -> `.length) } : { name, type: 'other' };
}
