import {
  attributeCommands,
  type Difference,
  groupBy,
  joinPath,
  linesOf,
  listTree,
  nameOf,
  type PathCommand,
  type Placed,
  parentOf,
  type ReadOptions,
  readAccounts,
  readNewOwners,
  stateOf,
  statPaths,
  type TreeEntry,
  wantsAttributes,
} from 'fettle/internal';
import {
  type HostFile,
  ModuleFailure,
  type ReadOnlyHost,
  readFile,
  type Script,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import type { Args } from './options.ts';
import { epochScript, timeChanges, type WantedTime, wantedTimes } from './times.ts';

export interface PathState {
  /** As asked, or else as found. */
  readonly state: NonNullable<Args['state']>;
  readonly file: HostFile;
  /** What gets the attributes: `file`, or the target of a link that is to be made. */
  readonly subject: HostFile;
  readonly times: readonly WantedTime[];
  readonly epochs: readonly string[];
  /** For `link` and `hard`. */
  readonly sourceExists?: boolean;
  /** For `recurse`: what the directory's contents need. */
  readonly below?: readonly PathCommand[];
  /** For the diff of a directory that is to be removed. */
  readonly contents?: { readonly directories: string[]; readonly files: string[] };
  /** For the diff of a real run that makes the path. */
  readonly newOwners?: readonly Difference[];
  readonly check: boolean;
  readonly diff: boolean;
}

export async function readState(host: ReadOnlyHost, args: Args, context: TaskContext): Promise<PathState> {
  const found = await readPath(host, args, context);
  const { file, state } = found;
  const isMade = state === 'link' ? !args.follow : !file.status && (state === 'directory' || state === 'touch');
  return isMade && context.diff && !context.check
    ? { ...found, newOwners: await readNewOwners(host, file, args) }
    : found;
}

async function readPath(host: ReadOnlyHost, args: Args, context: TaskContext): Promise<PathState> {
  const { check, diff } = context;
  if (args.src && args.state !== 'link' && args.state !== 'hard' && args.state !== undefined) throw srcNeedsLink(args);
  const system = await host.system();
  const times = wantedTimes(args);
  const extras = times.map((time) => epochScript(time, system));
  const reading = { attributes: args, follow: args.follow, extras };
  const described = (file: HostFile) => ({ file, subject: file, times, epochs: file.extras, check, diff });

  if (args.state === 'absent') {
    const [file, contents] = await Promise.all([
      readFile(host, args.path),
      diff ? listContents(host, args.path) : undefined,
    ]);
    return { ...described(file), state: 'absent', contents };
  }
  if (args.src !== undefined && (args.state === 'link' || args.state === 'hard')) {
    return { ...(await readLink(host, { ...args, src: args.src }, reading)), state: args.state, times, check, diff };
  }
  const [file, below] = await Promise.all([
    readFile(host, args.path, reading),
    args.recurse ? readBelow(host, args, times, extras) : undefined,
  ]);
  const found = stateOf(file.link?.status ?? file.status);
  const state = args.state ?? (found === 'absent' ? (args.recurse ? 'directory' : 'file') : found);
  if (args.src && state !== 'link' && state !== 'hard') throw srcNeedsLink(args);
  if (args.src) return readPath(host, { ...args, state }, context);
  return { ...described(file), state, below, sourceExists: true };
}

const srcNeedsLink = ({ path }: Args) =>
  new ModuleFailure("src option requires state to be 'link' or 'hard'", { path });

/** Not through a link, which is removed alone. As in Ansible, a link to a directory counts among the directories. */
async function listContents(host: ReadOnlyHost, path: string): Promise<PathState['contents']> {
  const tree = (await host.probe(sh`[ -h ${path} ]`)).rc === 0 ? null : await listTree(host, path);
  if (!tree) return undefined;
  const entries = walkOrder(tree.entries);
  const links = entries.filter(({ status }) => status.type === 'link').map(({ name }) => `${name}/.`);
  const doors = await statPaths(host, path, links);
  const isFolder = ({ name, status }: TreeEntry) => status.type === 'directory' || doors.has(`${name}/.`);
  return {
    directories: entries.filter(isFolder).map((entry) => entry.path),
    files: entries.filter((entry) => !isFolder(entry)).map((entry) => entry.path),
  };
}

/** A directory's own entries come before those of the directories in it. */
function walkOrder(entries: readonly TreeEntry[]): TreeEntry[] {
  const byParent = groupBy(entries, ({ name }) => parentOf(name));
  return ['.', ...entries.map(({ name }) => name)].flatMap((name) => byParent.get(name) ?? []);
}

/** Where a symbolic link's target is, seen from the working directory. */
const targetPath = (path: string, src: string): string => joinPath(path.slice(0, path.lastIndexOf('/') + 1), src);

async function readLink(host: ReadOnlyHost, args: Args & { src: string }, reading: ReadOptions) {
  const { path, src, state } = args;
  const source = state === 'hard' ? src : targetPath(path, src);
  const extras = [...(reading.extras ?? []), sh`[ -e ${source} ] && echo y`];
  const needsSource = state === 'hard' || (args.follow && (wantsAttributes(args) || extras.length > 1));
  const [file, subject] = await Promise.all([
    readFile(host, path, { attributes: args, extras, inside: state === 'hard' ? nameOf(src) : undefined }),
    needsSource ? readFile(host, source, { attributes: args, follow: true }) : undefined,
  ]);
  return { file, subject: subject ?? file, epochs: file.extras, sourceExists: file.extras.at(-1) === 'y' };
}

async function readBelow(
  host: ReadOnlyHost,
  args: Args,
  times: readonly WantedTime[],
  extras: readonly Script[],
): Promise<PathCommand[]> {
  if (!wantsAttributes(args) && times.length === 0) return [];
  const [files, accounts, epochs] = await Promise.all([
    filesBelow(host, args.path, args.follow, new Set()),
    readAccounts(host, args),
    Promise.all(extras.map((extra) => host.query(extra))),
  ]);
  const touches = files
    .filter(({ status }) => status.type !== 'link')
    .flatMap(({ path, status }) => timeChanges(status, times, epochs).map(({ command }) => ({ command, path })));
  return [...(await attributeCommands(host, files, accounts, args)), ...touches];
}

/** With `follow`, also what the links in it lead to. `seen` holds the inodes that are already listed. */
async function filesBelow(host: ReadOnlyHost, root: string, follow: boolean, seen: Set<string>): Promise<Placed[]> {
  const isNew = ({ status: { device, inode } }: Placed) =>
    !seen.has(`${device} ${inode}`) && !!seen.add(`${device} ${inode}`);
  const tree = await listTree(host, root);
  // As in Ansible, what is gone by now or may not be read is passed over.
  const problem = linesOf(tree?.errors ?? '').find((line) => !/Permission denied|No such file/.test(line));
  if (problem) throw new ModuleFailure(`cannot list all of ${root}: ${problem}`);
  const files: Placed[] = tree?.entries.filter(isNew) ?? [];
  const links = follow ? files.filter(({ status }) => status.type === 'link') : [];
  const parts = [files];
  for (const { realPath: path, status } of await Promise.all(
    links.map(({ path }) => readFile(host, path, { follow })),
  )) {
    if (!status || !isNew({ path, status })) continue;
    parts.push([{ path, status }], status.type === 'directory' ? await filesBelow(host, path, follow, seen) : []);
  }
  return parts.flat();
}
