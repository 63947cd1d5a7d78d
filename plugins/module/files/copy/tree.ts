import {
  converge,
  type Diff,
  ModuleFailure,
  type Plan,
  type ReadOnlyHost,
  type Script,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import {
  absolute,
  asOneStep,
  attributeCommands,
  checksumPaths,
  type FileAttributes,
  type FileStatus,
  type HostFile,
  hasContent,
  joinPath,
  makeFolders,
  missingFolders,
  modeAfter,
  newFolderMode,
  operand,
  ownership,
  parentOf,
  planWrite,
  readAccounts,
  readFile,
  runGrouped,
  type StreamedContent,
  statPaths,
} from '../../shared/index.ts';
import { comparisonWith } from './install.ts';
import type { Args } from './options.ts';
import { type Filler, type NewEntry, stagedCopy } from './staging.ts';

interface Named {
  /** Relative to the destination. */
  readonly name: string;
}

export interface FileItem extends Named {
  readonly type: 'file';
  /** Of the source. */
  readonly path: string;
  readonly size: number;
  readonly mode: number;
  checksum(): string | undefined | Promise<string>;
  content(): StreamedContent;
}

export interface FolderItem extends Named {
  readonly type: 'directory';
  readonly mode: number;
}

export interface LinkItem extends Named {
  readonly type: 'link';
  readonly target: string;
}

export type Item = FileItem | FolderItem | LinkItem;

/** A directory to copy. Copying from the controller and within the host differ in all of this. */
export interface TreeSource extends Filler<Item> {
  /** Each directory comes before what it holds. */
  readonly items: readonly Item[];
  /** The program that `fill` needs. */
  readonly program: string;
  /** The attributes to give an item; `isThere` when it needs no copying. */
  attributesOf(item: FileItem | FolderItem, isThere: boolean): FileAttributes;
  diffOf?(item: FileItem, file: HostFile): Diff;
}

interface Manifest {
  readonly root: HostFile;
  readonly statuses: ReadonlyMap<string, FileStatus>;
  readonly checksums: ReadonlyMap<string, string>;
}

/** What to do about each item. */
interface Sorted {
  readonly inPlace: { path: string; status: FileStatus; wanted: FileAttributes }[];
  readonly staged: NewEntry<Item>[];
  /** Files that need more care than staging gives, and so are read and written one by one. */
  readonly singly: FileItem[];
  readonly links: LinkItem[];
}

/** Above this, the programs that one file costs no longer matter. */
const LARGEST_STAGED = 1024 * 1024;

async function sortItems(source: TreeSource, manifest: Manifest, args: Args, canStage: boolean): Promise<Sorted> {
  const { root, statuses, checksums } = manifest;
  const sorted: Sorted = { inPlace: [], staged: [], singly: [], links: [] };
  // tar may refuse to write through a link to a directory.
  const linked = new Set<string>();
  for (const item of source.items) {
    const { name } = item;
    const path = joinPath(root.path, name);
    const status = statuses.get(name);
    const isLinked = linked.has(parentOf(name));
    if (item.type === 'link') {
      if (args.force || !status) sorted.links.push(item);
    } else if (item.type === 'directory') {
      if (isLinked || status?.type === 'link') linked.add(name);
      const folder = statuses.get(`${name}/.`);
      const wanted = source.attributesOf(item, !!folder);
      if (status && !folder) throw new ModuleFailure(`${path} already exists, and is not a directory`);
      if (folder) sorted.inPlace.push({ path: `${path}/.`, status: folder, wanted });
      else
        sorted.staged.push({
          item,
          name,
          isFolder: true,
          mode: wanted.mode === undefined ? undefined : newFolderMode(root, wanted.mode),
        });
    } else if (status && !args.force) {
      // It is left wholly alone.
    } else if (
      status?.type === 'file' &&
      status.size === item.size &&
      checksums.has(name) &&
      checksums.get(name) === (await item.checksum())
    ) {
      sorted.inPlace.push({ path, status, wanted: source.attributesOf(item, true) });
    } else if (canStage && !isLinked && isPlain(item, status, root) && (!status || checksums.has(name))) {
      const mode = modeAfter({ ...root, status: status ?? null }, source.attributesOf(item, false));
      sorted.staged.push({ item, name, isFolder: false, mode, old: status });
    } else {
      sorted.singly.push(item);
    }
  }
  return sorted;
}

function isPlain({ name, size }: FileItem, old: FileStatus | undefined, { platform }: HostFile): boolean {
  const isUtf8 = !/\p{Surrogate}/u.test(name);
  return isUtf8 && size <= LARGEST_STAGED && (!old || (old.type === 'file' && platform.tools !== 'bsd'));
}

async function readTree(host: ReadOnlyHost, source: TreeSource, args: Args, context: TaskContext) {
  const { items, program } = source;
  const names = items.flatMap(({ name, type }) => (type === 'directory' ? [name, `${name}/.`] : name));
  const fileNames = items.filter(({ type }) => type === 'file' && args.force).map(({ name }) => name);
  const [root, statuses, checksums, accounts] = await Promise.all([
    readFile(host, args.dest, { follow: true, extras: [sh`command -v ${program}`] }),
    statPaths(host, args.dest, names),
    checksumPaths(host, args.dest, fileNames),
    readAccounts(host, args),
  ]);
  if (root.status && root.status.type !== 'directory') throw new ModuleFailure(`${args.dest} is not a directory`);
  const needsCare =
    args.backup || args.validate || args.unsafe_writes || accounts.needsEachFile || (context.diff && source.diffOf);
  const sorted = await sortItems(source, { root, statuses, checksums }, args, !needsCare && root.extras[0] !== '');

  const readOne = async (item: FileItem) => {
    const reading = {
      ...comparisonWith(item, context),
      follow: args.follow,
      attributes: source.attributesOf(item, false),
    };
    const file = await readFile(host, joinPath(args.dest, item.name), reading);
    return { item, file, checksum: file.checksum === undefined ? undefined : await item.checksum() };
  };
  const [mending, singly, links] = await Promise.all([
    Promise.all(sorted.inPlace.map(({ wanted, ...placed }) => attributeCommands(host, [placed], accounts, wanted))),
    Promise.all(sorted.singly.map(readOne)),
    Promise.all(
      sorted.links.map(async (item) => ({ item, file: await readFile(host, joinPath(args.dest, item.name)) })),
    ),
  ]);
  return { root, staged: sorted.staged, mending: mending.flat(), singly, links };
}

function linkCommands({ item, file }: { item: LinkItem; file: HostFile }, args: Args): Script[] {
  if (file.link?.target === item.target) return [];
  if (file.status?.type === 'directory')
    throw new ModuleFailure(`refusing to replace the directory ${file.path} with a link`);
  const owners = ownership(args);
  return [
    sh`ln -sfn -- ${item.target} ${operand(file.path)}`,
    ...(owners ? [sh`chown -h ${owners} ${operand(file.path)}`] : []),
  ];
}

type Found = Awaited<ReturnType<typeof readTree>>;

function planTree(found: Found, source: TreeSource, args: Args): Plan<Found> {
  const { root, staged, mending, singly, links } = found;
  const { platform } = root;
  const writes = singly.map(({ item, file, checksum }) => {
    const isThere = hasContent(file, { checksum });
    const options = { ...args, mode: undefined, ...source.attributesOf(item, isThere), overwrite: true };
    const plan = planWrite(file, isThere ? { checksum } : item.content(), options);
    return isThere ? plan : { ...plan, diff: source.diffOf?.(item, file) };
  });
  const rootAttributes = { owner: args.owner, group: args.group, mode: args.directory_mode };
  return {
    steps: [
      ...asOneStep(makeFolders(root, missingFolders(root, root.realPath), rootAttributes)),
      ...(staged.length > 0 ? [stagedCopy(absolute(args.dest, platform), staged, source, args, platform)] : []),
      ...writes.flatMap(({ steps }) => steps),
      ...asOneStep([...links.flatMap((link) => linkCommands(link, args)), ...runGrouped(mending)]),
    ],
    after: found,
    diff: writes.flatMap(({ diff }) => diff ?? []),
    explain: writes.find(({ explain }) => explain)?.explain,
  };
}

/** One round trip for a manifest of the destination, and one stream of what differs. Gives whether anything did. */
export async function copyTree(source: TreeSource, args: Args, context: TaskContext): Promise<boolean> {
  const module = {
    read: (host: ReadOnlyHost) => readTree(host, source, args, context),
    decide: (found: Found) => planTree(found, source, args),
  };
  return (await converge(module, args, context)).changed === true;
}
