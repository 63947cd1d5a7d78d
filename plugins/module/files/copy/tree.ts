import {
  absolute,
  asOneStep,
  attributeCommands,
  checksumPaths,
  copyLabel,
  hasContent,
  joinPath,
  labelNew,
  makeFolders,
  missingFolders,
  operand,
  ownership,
  type Part,
  readAccounts,
  runGrouped,
  statPaths,
} from 'fettle/internal';
import {
  converge,
  type HostFile,
  ModuleFailure,
  type Plan,
  planWrite,
  type ReadOnlyHost,
  readFile,
  type Script,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import { comparisonWith, folderAttributes, overLink, REFUSAL } from './install.ts';
import type { Args } from './options.ts';
import { stagedCopy } from './staging.ts';
import { type FileItem, type Item, type LinkItem, Sorting, type TreeSource } from './tree-items.ts';

async function readTree(host: ReadOnlyHost, source: TreeSource, args: Args) {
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
  const needsCare = args.backup || args.validate || args.unsafe_writes || accounts.needsEachFile;
  const mayStage = !needsCare && root.extras[0] !== '';
  const sorted = await new Sorting(source, { root, statuses, checksums }, mayStage).sort(args.force);

  const readOne = async (item: FileItem) => {
    const reading = {
      ...comparisonWith(item),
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
  return { root, statuses, checksums, staged: sorted.staged, mending: mending.flat(), singly, links };
}

function linkCommands({ item, file }: { item: LinkItem; file: HostFile }, source: TreeSource, args: Args): Script[] {
  if (file.link?.target === item.target) return [];
  if (file.status?.type === 'directory')
    throw new ModuleFailure(`refusing to replace the directory ${file.path} with a link`);
  const owners = ownership(args);
  return [
    sh`ln -sfn -- ${item.target} ${operand(file.path)}`,
    ...(owners ? [sh`chown -h ${owners} ${operand(file.path)}`] : []),
    ...copyLabel(item.sourceLabel, [file.path]),
    ...labelNew(file.platform, [file.path], source.label),
  ];
}

type Found = Awaited<ReturnType<typeof readTree>>;

function planTree(found: Found, source: TreeSource, args: Args): Plan {
  const { root, staged, mending, singly, links } = found;
  const { platform } = root;
  const writes = singly.map(({ item, file, checksum }) => {
    const isThere = hasContent(file, { checksum });
    const options = {
      ...args,
      ...source.label,
      labelFrom: source.labelFrom,
      sourceLabel: item.sourceLabel,
      ...overLink(file),
      mode: undefined,
      ...source.attributesOf(item, isThere),
      overwrite: true,
      refusal: REFUSAL,
    };
    return planWrite(file, isThere ? { checksum } : item.content(), options);
  });
  const making = [
    ...makeFolders(root, missingFolders(root, root.realPath), { ...folderAttributes(args), ...source.label }),
    ...(root.status ? [] : copyLabel(source.rootLabel, [root.realPath])),
  ];
  return {
    steps: [
      ...asOneStep(making),
      ...(staged.length > 0 ? [stagedCopy(absolute(args.dest, platform), staged, source, args, platform)] : []),
      ...writes.flatMap(({ steps }) => steps),
      ...asOneStep([...links.flatMap((link) => linkCommands(link, source, args)), ...runGrouped(mending)]),
    ],
    explain: writes.find(({ explain }) => explain)?.explain,
    extent() {
      const written = singly.filter((_, i) => writes[i]?.steps.length);
      const linked = links.filter(({ item, file }) => file.link?.target !== item.target);
      const items = [...staged, ...written, ...linked].map(({ item }) => partOf(item, found));
      const mended = mending.map(({ command, path }) => ({ text: `${command.join(' ')} ${path}` }));
      return Promise.all([...(root.status ? [] : [{ text: `create ${args.dest}` }]), ...items, ...mended]);
    },
  };
}

async function partOf(item: Item, { statuses, checksums }: Found): Promise<Part> {
  const target = item.type === 'link' ? ` -> ${item.target}` : item.type === 'directory' ? '/' : '';
  return {
    text: `${statuses.has(item.name) ? 'replace' : 'create'} ${item.name}${target}`,
    before: checksums.get(item.name),
    content: item.type === 'file' ? await item.checksum() : undefined,
  };
}

/** One round trip for a manifest of the destination, and one stream of what differs. Gives whether anything did. */
export async function copyTree(source: TreeSource, args: Args, context: TaskContext): Promise<boolean> {
  const module = {
    read: (host: ReadOnlyHost) => readTree(host, source, args),
    decide: (found: Found) => planTree(found, source, args),
  };
  return (await converge(module, args, context)).changed === true;
}
