import { ModuleFailure } from '../../plugin/module.ts';
import type { Platform, System } from '../../session/host.ts';
import { type Script, sh, shellFunctions } from '../../session/script.ts';
import type { FileAttributes } from './options.ts';
import { operand } from './paths.ts';

// A label is user:role:type:level. Where SELinux is off, nothing here adds to a script. chcon is always given the
// parts one by one: it then leaves alone a label that is already right, which a confined user may not set again.

const labels = shellFunctions(import.meta.dirname, 'label');
export const hasFixedLabel = labels('is_fixed');

export const wantedLabel = ({ seuser, serole, setype, selevel }: FileAttributes) => [seuser, serole, setype, selevel];

export const wantsLabel = (wanted: FileAttributes): boolean => wantedLabel(wanted).some((part) => part !== undefined);

export const wantsDefaultLabel = (wanted: FileAttributes): boolean => wantedLabel(wanted).includes('_default');

/** Only the options that are parts of the label. */
export const labelOptions = ({ seuser, serole, setype, selevel }: FileAttributes): FileAttributes => ({
  seuser,
  serole,
  setype,
  selevel,
});

/** The wanted label, with the policy's default for each part that is left out. */
export function orDefaultLabel(wanted: FileAttributes = {}): FileAttributes {
  const [seuser, serole, setype, selevel] = wantedLabel(wanted).map((part) => part ?? '_default');
  return { seuser, serole, setype, selevel };
}

/** Prints the fields that `readFile` needs to compare the label of the path in $located. */
export function describeLabel({ selinux }: System, wanted: FileAttributes): Script[] {
  if (!selinux || !wantsLabel(wanted)) return [];
  const policy = wantsDefaultLabel(wanted) ? sh`printf D; matchpathcon -n -- "$located" || exit; printf '\0'` : sh`:`;
  return [sh`if ${hasFixedLabel} "$located"; then printf 'F\0'; else ${policy}; fi`];
}

/** Empty for anything else, such as the `<<none>>` of matchpathcon. The level may hold colons of its own. */
export const labelParts = (text: string): string[] =>
  /^([^:]+):([^:]+):([^:]+)(?::(.+))?$/.exec(text)?.slice(1).filter(Boolean) ?? [];

/** The label of a file that must keep or change it. Undefined where SELinux is off. */
export function knownLabel({ selinux }: Platform, { label }: { readonly label?: string }): string | undefined {
  if (!selinux || label !== undefined) return label;
  throw new ModuleFailure("SELinux is on, but the host's stat does not show labels", {}, 'install GNU coreutils');
}

const PART_LETTERS = ['u', 'r', 't', 'l'];

const chconFlags = (parts: readonly (string | undefined)[]): string[] =>
  parts.flatMap((part, i) => (part === undefined || part === '_default' ? [] : [`-${PART_LETTERS[i]}`, part]));

/** The command that gives paths this label. */
export const labelCommand = (parts: readonly string[]): string[] => ['chcon', '-h', ...chconFlags(parts)];

type Path = string | Script;

const asOperand = (path: Path) => (typeof path === 'string' ? operand(path) : path);

/**
 * Labels new files, all on one file system. `destinations` are the paths that they will be renamed to, which the
 * policy's defaults go by. A file system that cannot hold labels is excused from the defaults.
 */
export function labelNew(
  { selinux }: Platform,
  paths: readonly Path[],
  wanted: FileAttributes,
  destinations = paths,
): Script[] {
  const [first] = paths;
  if (!selinux || first === undefined) return [];
  const parts = wantedLabel(wanted);
  const defaults = PART_LETTERS.filter((_, i) => parts[i] === '_default').join('');
  const flags = chconFlags(parts);
  const operands = paths.map(asOperand);
  const commands = [
    ...(defaults ? [sh`matchpathcon -n -- ${destinations} | ${labels('take_each')} ${defaults} ${operands}`] : []),
    ...(flags.length > 0 ? [sh`chcon -h ${flags} ${operands}`] : []),
  ];
  return commands.map((command) => sh`{ ${hasFixedLabel} ${asOperand(first)} || ${command}; }`);
}

/** Gives new files the label of the one that they replace, or fails. */
export const keepLabel = (label: string | undefined, paths: readonly Path[]): Script[] =>
  label === undefined ? [] : [sh`${labelCommand(labelParts(label))} ${paths.map(asOperand)}`];

/** Gives copies the label of their source, unless their file system cannot hold labels. */
export const copyLabel = (label: string | Script | undefined, paths: readonly Path[]): Script[] =>
  label === undefined ? [] : [sh`${labels('take')} ${PART_LETTERS.join('')} ${label} ${paths.map(asOperand)}`];

/**
 * The kernel labels a new path by its name and its folder's type. After this, what is made in these scratch folders is
 * labelled as if it were made beside them, provided that the user may relabel a folder.
 */
export const labelLikeParent = ({ selinux }: Platform, folders: readonly Path[]): Script[] =>
  selinux ? [sh`${labels('like_parent')} ${folders.map(asOperand)}`] : [];
