import { joinScripts, type Platform, type Script, sh } from 'fettle/plugin';
import {
  asOneStep,
  chmodOperand,
  type FileAttributes,
  type FileStatus,
  groupBy,
  inBatches,
  ownership,
  type PathCommand,
  parentOf,
  runGrouped,
  scratchName,
} from '../../shared/index.ts';

// Many files are written at once, and each still appears whole or not at all: they are made in a private folder
// inside the directory that they are for, and then renamed. A new directory is renamed with all that it holds.

export interface NewEntry<Item> {
  readonly item: Item;
  /** Relative to the root of the copy. */
  readonly name: string;
  readonly isFolder: boolean;
  /** Undefined for a folder that keeps the mode it is created with. */
  readonly mode?: number;
  /** The file that it replaces. */
  readonly old?: FileStatus;
}

export interface Staged<Item> extends NewEntry<Item> {
  /** Where it is made, relative to the root. */
  readonly place: string;
}

/** Writes the files' content at their places. */
export interface Filler<Item> {
  readonly setsModes: boolean;
  fill(files: readonly Staged<Item>[], platform: Platform): Script;
}

/** `entries` list each folder before what it holds. `root` is absolute. */
export function stagedCopy<Item>(
  root: string,
  entries: readonly NewEntry<Item>[],
  filler: Filler<Item>,
  owners: FileAttributes,
  platform: Platform,
): Script {
  const scratch = scratchName();
  const places = new Map<string, string>();
  const staged = entries.map((entry) => {
    const parent = parentOf(entry.name);
    const place =
      `${places.get(parent) ?? `./${parent}/${scratch}`}/${entry.name.slice(entry.name.lastIndexOf('/') + 1)}`.replace(
        '././',
        './',
      );
    if (entry.isFolder) places.set(entry.name, place);
    return { ...entry, place };
  });
  const byParent = groupBy(
    staged.filter(({ name }) => !places.has(parentOf(name))),
    ({ name }) => parentOf(name),
  );
  const stageOf = (parent: string) => `./${parent}/${scratch}`;
  const stages = [...byParent.keys()].map(stageOf);
  const files = staged.filter(({ isFolder }) => !isFolder);
  const filling = files.length > 0 ? filler.fill(files, platform) : sh`:`;
  const each = (paths: readonly string[], command: (batch: string[]) => Script) => inBatches(paths).map(command);

  const [step = sh``] = asOneStep([
    sh`cd -P ${root}`,
    sh`clean() { ${joinScripts(
      each(stages, (batch) => sh`rm -rf ${batch}`),
      '; ',
    )}; }; trap clean EXIT`,
    ...each(stages, (batch) => sh`mkdir -m 700 ${batch}`),
    ...each([...places.values()], (batch) => sh`mkdir ${batch}`),
    ...[...byParent].flatMap(([parent, group]) => inherit(group, stageOf(parent), platform)),
    sh`{ ${filling}; }`,
    ...runGrouped(staged.flatMap((entry) => finishingCommands(entry, filler.setsModes, owners, platform))),
    ...[...byParent].flatMap(([parent, group]) =>
      each(
        group.map(({ place }) => place),
        (batch) => sh`mv -f ${batch} ${`./${parent}/`}`,
      ),
    ),
  ]);
  return filling.input ? step.withInput(filling.input) : step;
}

/** Makes empty files with the owner, ACL and label of those that they replace. */
function inherit(group: readonly Staged<unknown>[], stage: string, { tools, uid }: Platform): Script[] {
  const replaced = tools === 'gnu' ? group.filter(({ old }) => old) : [];
  const readOnly = uid === 0 ? [] : replaced.filter(({ old }) => old && !(old.mode & 0o200));
  return [
    ...inBatches(replaced.map(({ name }) => name)).map(
      (batch) => sh`cp --attributes-only --preserve=all --no-preserve=timestamps,links ${batch} ${stage}`,
    ),
    ...inBatches(readOnly.map(({ place }) => place)).map((batch) => sh`chmod u+w ${batch}`),
  ];
}

function finishingCommands(
  entry: Staged<unknown>,
  hasMode: boolean,
  wanted: FileAttributes,
  { tools, uid }: Platform,
): PathCommand[] {
  const { old, mode, isFolder, place: path } = entry;
  const kept = old && tools !== 'gnu' && uid === 0 ? { owner: String(old.uid), group: String(old.gid) } : {};
  const owners = ownership({ owner: wanted.owner ?? kept.owner, group: wanted.group ?? kept.group });
  const needsMode = mode !== undefined && (isFolder || !hasMode || mode > 0o777);
  return [
    ...(owners ? [{ command: ['chown', '-h', owners], path }] : []),
    ...(needsMode ? [{ command: ['chmod', chmodOperand(mode)], path }] : []),
  ];
}
