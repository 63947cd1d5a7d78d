import { posix } from 'node:path';
import {
  asOneStep,
  chmodOperand,
  type FileAttributes,
  groupBy,
  inBatches,
  labelLikeParent,
  nameOf,
  operand,
  ownership,
  type PathCommand,
  type Platform,
  parentOf,
  runGrouped,
  scratchName,
} from 'fettle/internal';
import { joinScripts, type Script, sh } from 'fettle/plugin';
import { labelStaged } from './staged-labels.ts';
import type { NewEntry, Staged, TreeSource } from './tree-items.ts';

// Many files are written at once, and each still appears whole or not at all: they are made in a private folder
// inside the directory that they are for, and then renamed. A new directory is renamed with all that it holds.

/** `entries` list each folder before what it holds. `root` is absolute. */
export function stagedCopy(
  root: string,
  entries: readonly NewEntry[],
  source: TreeSource,
  owners: FileAttributes,
  platform: Platform,
): Script {
  const { staged, stages } = layOut(entries);
  const files = staged.filter(({ isFolder }) => !isFolder);
  const folders = staged.filter(({ isFolder }) => isFolder);
  const filling = files.length > 0 ? source.fill(files, platform) : sh`:`;
  const removals = forEach(stages, (batch) => sh`rm -rf ${batch}`);
  // Only root can move a read-only directory to another parent.
  const readOnly = stages
    .flatMap(({ held }) => held)
    .filter(({ isFolder, mode = 0o700 }) => isFolder && platform.uid !== 0 && !(mode & 0o200));
  const byStage = platform.selinux ? [...groupBy(staged, ({ stage }) => stage).values()] : [];
  const labels = byStage.flatMap((group) => labelStaged(root, group, source, platform));
  const [step = sh``] = asOneStep([
    // shellcheck disable=SC2164 asOneStep stops at the first failure.
    sh`cd -P ${root}`,
    sh`clean() { ${joinScripts(removals, '; ')}; }; trap clean EXIT`,
    ...forEach(stages, (batch) => sh`mkdir -m 700 ${batch}`),
    ...inBatches(stages.map(({ place }) => place)).flatMap((batch) => labelLikeParent(platform, batch)),
    ...forEach(folders, (batch) => sh`mkdir ${batch}`),
    ...stages.flatMap(({ place, held }) => inherit(held, place, platform)),
    sh`{ ${filling}; }`,
    ...labels,
    ...runGrouped(staged.flatMap((entry) => finishingCommands(entry, source.setsModes, owners, platform))),
    ...forEach(readOnly, (batch) => sh`chmod u+w ${batch}`),
    ...stages.flatMap(({ parent, held }) => forEach(held, (batch) => sh`mv -f ${batch} ${`./${parent}/`}`)),
    ...inBatches(readOnly.map(({ name }) => name)).map((batch) => sh`chmod u-w ${batch}`),
  ]);
  return filling.input ? step.withInput(filling.input) : step;
}

function forEach(entries: readonly { place: string }[], command: (places: string[]) => Script): Script[] {
  return inBatches(entries.map(({ place }) => place)).map(command);
}

/** Gives each entry its place, and each directory that exists a private folder for what is new in it. */
function layOut(entries: readonly NewEntry[]) {
  const scratch = scratchName();
  const stageOf = (parent: string) => posix.join(parent, scratch);
  const newFolders = new Map<string, Staged>();
  const staged = entries.map((entry) => {
    const parent = parentOf(entry.name);
    const folder = newFolders.get(parent);
    const stage = folder?.stage ?? stageOf(parent);
    const placed = { ...entry, stage, place: `${folder?.place ?? stage}/${nameOf(entry.name)}` };
    if (entry.isFolder) newFolders.set(entry.name, placed);
    return placed;
  });
  const topmost = staged.filter(({ name }) => !newFolders.has(parentOf(name)));
  const byParent = groupBy(topmost, ({ name }) => parentOf(name));
  return { staged, stages: Array.from(byParent, ([parent, held]) => ({ parent, place: stageOf(parent), held })) };
}

/** Makes empty files with the owner and ACL of those that they replace. */
function inherit(group: readonly Staged[], stage: string, { uid }: Platform): Script[] {
  const replaced = group.filter(({ old }) => old);
  const readOnly = uid === 0 ? [] : replaced.filter(({ old }) => old && !(old.mode & 0o200));
  return [
    ...inBatches(replaced.map(({ name }) => name)).map(
      (batch) => sh`cp --attributes-only --preserve=all --no-preserve=timestamps,links ${batch} ${operand(stage)}`,
    ),
    ...forEach(readOnly, (batch) => sh`chmod u+w ${batch}`),
  ];
}

function finishingCommands(entry: Staged, hasMode: boolean, wanted: FileAttributes, { uid }: Platform): PathCommand[] {
  const { old, mode, isFolder, place: path } = entry;
  // The cp of uutils may not pass the owner on.
  const mayLoseOwner = old && uid === 0 && (old.uid !== 0 || old.gid !== 0);
  const kept = mayLoseOwner ? { owner: String(old.uid), group: String(old.gid) } : {};
  const owners = ownership({ owner: wanted.owner ?? kept.owner, group: wanted.group ?? kept.group });
  const needsMode = mode !== undefined && (isFolder || !hasMode || mode > 0o777);
  return [
    ...(owners ? [{ command: ['chown', '-h', owners], path }] : []),
    ...(needsMode ? [{ command: ['chmod', chmodOperand(mode)], path }] : []),
  ];
}
