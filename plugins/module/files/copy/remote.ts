import {
  absolute,
  asOneStep,
  attributeCommands,
  checksumOf,
  checksumPaths,
  describeStatus,
  expandPath,
  type FileStatus,
  groupBy,
  inBatches,
  joinPath,
  labelOptions,
  listTree,
  nameOf,
  parentOf,
  readAccounts,
  runGrouped,
  SMALL_FILE,
  type StreamedContent,
  type TreeEntry,
} from 'fettle/internal';
import {
  converge,
  type HostFile,
  joinScripts,
  ModuleFailure,
  type ModuleResult,
  type Plan,
  planAttributes,
  type ReadOnlyHost,
  readFile,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import { checkChecksum, planInstall, readDestination, withModeOf } from './install.ts';
import type { Args } from './options.ts';
import { copyTree } from './tree.ts';
import type { Item, TreeSource } from './tree-items.ts';

const contentAt = (path: string, size?: number): StreamedContent => ({ producer: sh`exec cat <${path}`, size });

/** Copies within the host. */
export async function copyRemote(written: string, args: Args, context: TaskContext): Promise<ModuleResult> {
  const src = await expandPath(context.host, written);
  const read = (host: ReadOnlyHost) =>
    Promise.all([
      readFile(host, src, { follow: true, checksum: 'sha1', content: SMALL_FILE }),
      readDestination(host, args, nameOf(src), { checksum: 'sha1' }),
    ]);
  let folder: FileStatus | undefined;
  const decide = ([source, file]: [HostFile, HostFile]): Plan => {
    const { status } = source;
    if (!status) throw new ModuleFailure(`Source ${src} not found`);
    folder = status.type === 'directory' ? status : undefined;
    return folder ? { steps: [] } : planFile(source, status, file, args);
  };
  const result = await converge({ read, decide }, args, context);
  return folder ? copyFolder(src, folder, args, context) : result;
}

function alreadyThere(src: string, { path, status }: HostFile): ModuleResult {
  return { msg: 'file already exists', src, dest: path, ...describeStatus(status) };
}

/** The source's mode, as in Ansible, except that the group and others may read or write only if they could before. */
function replacingMode(source: number, old: number): number {
  const mayExecute = (old & 0o044) >> 2;
  return source & (old | 0o700 | mayExecute);
}

function planFile(source: HostFile, status: FileStatus, file: HostFile, args: Args): Plan {
  const { path: src, checksum, content } = source;
  if (status.type !== 'file') throw new ModuleFailure(`Source ${src} is not a file or a directory`);
  if (checksum === undefined) throw new ModuleFailure(`Source ${src} not readable`);
  if (args.checksum) checkChecksum(checksum, args.checksum);
  if (file.status && !args.force) return { steps: [], result: alreadyThere(src, file) };
  const old = file.status?.type === 'file' && file.checksum !== checksum ? file.status : undefined;
  const inherited = old && replacingMode(status.mode, old.mode);
  // As in Ansible, a file that is replaced from the host gets the default SELinux label.
  const plan = planInstall(
    file,
    { ...contentAt(src), checksum },
    { ...withModeOf({ ...args, mode: args.mode ?? inherited }, status.mode), dropsLabel: true, timesFrom: src },
  );
  return {
    ...plan,
    diff: undefined,
    result: { ...plan.result, src, dest: file.path, checksum, md5sum: content && checksumOf(content, 'md5') },
  };
}

/** Whether the file system stores an SELinux label for each file. One that stands for a whole mount is not copied. */
async function storesLabels(host: ReadOnlyHost, path: string): Promise<boolean> {
  const { selinux } = await host.system();
  return selinux && (await host.query(sh`exec findmnt -n -o OPTIONS -T ${path}`)).split(/[,\n]/).includes('seclabel');
}

async function listItems(
  host: ReadOnlyHost,
  src: string,
  prefix: string,
  follow: boolean,
  keepsLabels: boolean,
): Promise<Item[]> {
  const tree = await listTree(host, src, { follow, dereference: follow });
  if (!tree || tree.errors) throw new ModuleFailure(`cannot read all of ${src}: ${tree?.errors ?? 'it is gone'}`);
  const platform = await host.platform();
  const ofType = (type: string) => tree.entries.filter(({ status }) => status.type === type);
  const names = ofType('file').map(({ name }) => name);
  const [checksums, links] = await Promise.all([
    checksumPaths(host, src, names),
    Promise.all(ofType('link').map(async ({ path }) => [path, (await readFile(host, path)).link?.target] as const)),
  ]);
  const targets = new Map(links);
  const itemOf = ({ name: inner, path, status: { type, mode, size, label } }: TreeEntry): Item => {
    const named = { name: joinPath(prefix, inner), sourceLabel: keepsLabels ? label : undefined };
    if (type === 'directory') return { type, ...named, mode };
    if (type === 'link') return { type, ...named, target: targets.get(path) ?? '' };
    if (type !== 'file') throw new ModuleFailure(`${path} is not a regular file`);
    return {
      type,
      ...named,
      path: absolute(path, platform),
      size,
      mode,
      checksum: () => checksums.get(inner),
      content: () => contentAt(path),
    };
  };
  return tree.entries.map(itemOf);
}

/** As in Ansible, what is copied keeps its mode and SELinux label; `mode` is for the top directory alone, and `owner` for all that is under it. */
async function copyFolder(
  src: string,
  { mode, label }: FileStatus,
  args: Args,
  context: TaskContext,
): Promise<ModuleResult> {
  const { host } = context;
  const prefix = /(\/|(^|\/)\.\.?)$/.test(src) ? '' : nameOf(src);
  const copy = joinPath(args.dest, prefix);
  const sourceLabel = (await storesLabels(host, src)) ? label : undefined;
  const [items, before, kept] = await Promise.all([
    listItems(host, src, prefix, args.local_follow === true, sourceLabel !== undefined),
    readFile(host, args.dest),
    args.force ? undefined : readFile(host, copy),
  ]);
  if (kept?.status) return alreadyThere(src, kept);
  const owners = { owner: args.owner, group: args.group };
  const source: TreeSource = {
    items: prefix ? [{ type: 'directory', name: prefix, mode, sourceLabel }, ...items] : items,
    rootLabel: prefix ? undefined : sourceLabel,
    label: labelOptions({}),
    labelFrom: 'folder',
    program: 'cp',
    setsModes: false,
    attributesOf: (item, isThere) => (isThere ? {} : { ...owners, mode: item.mode }),
    fill(files, { tools }) {
      const copies = [...groupBy(files, ({ place }) => parentOf(place))].flatMap(([folder, group]) =>
        inBatches(group.flatMap(({ item }) => (item.type === 'file' ? item.path : []))).map(
          (batch) => sh`cp ${tools === 'gnu' ? '--preserve=timestamps' : []} ${batch} ${`./${folder}/`}`,
        ),
      );
      return joinScripts(asOneStep(copies));
    },
  };
  const copied = await copyTree(source, { ...args, attributes: undefined }, context);
  const inherited = !before.status && !prefix && args.directory_mode === undefined ? mode : undefined;
  const wanted = withModeOf(args, mode);
  // A directory that the copy goes into is not the task's to change.
  const dest = before.status || args.dest.endsWith('/') ? copy : args.dest;
  const mended = await mendFolder(copy, { ...wanted, dest, mode: wanted.mode ?? inherited }, context);
  return { ...mended, changed: copied || mended.changed, src, dest, checksum: null, md5sum: null };
}

function mendFolder(copy: string, args: Args, context: TaskContext): Promise<ModuleResult> {
  const owners = { owner: args.owner, group: args.group };
  const read = async (host: ReadOnlyHost) => {
    const [root, top, tree, accounts] = await Promise.all([
      readFile(host, args.dest, { follow: true, attributes: args }),
      readFile(host, copy, { follow: true }),
      (args.owner ?? args.group) === undefined ? null : listTree(host, copy),
      readAccounts(host, owners),
    ]);
    const files = tree && top.status ? [{ path: top.realPath, status: top.status }, ...tree.entries] : [];
    return { root, commands: await attributeCommands(host, files, accounts, owners) };
  };
  const decide = (found: Awaited<ReturnType<typeof read>>) => {
    const plan = planAttributes(found.root, args);
    return { ...plan, steps: [...asOneStep(runGrouped(found.commands)), ...plan.steps], diff: undefined };
  };
  return converge({ read, decide }, args, context);
}
