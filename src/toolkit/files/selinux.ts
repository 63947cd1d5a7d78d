import { ModuleFailure } from '../../plugin/module.ts';
import type { Platform, System } from '../../session/host.ts';
import { type Script, sh, shellFunction } from '../../session/script.ts';
import type { FileAttributes } from './options.ts';
import { operand } from './paths.ts';

// A label is user:role:type:level. Where SELinux is off, nothing here adds to a script. chcon is always given the
// parts one by one: it then leaves alone a label that is already right, which a confined user may not set again.

/** `has_fixed_label PATH` succeeds on the file systems whose files all have the label of the mount. */
export const hasFixedLabel = shellFunction(
  'has_fixed_label',
  sh`case $(stat -f -c %T "$1" 2>/dev/null) in fuse*|nfs*|vboxsf|ramfs|v9fs|msdos) ;; *) return 1;; esac`,
);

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

/** Prints the fields that `readFile` needs to compare the label of the path in $p. */
export function describeLabel({ selinux }: System, wanted: FileAttributes): Script[] {
  if (!selinux || !wantsLabel(wanted)) return [];
  const policy = wantsDefaultLabel(wanted) ? sh`printf D; matchpathcon -n -- "$p" || exit; printf '\0'` : sh`:`;
  return [sh`if ${hasFixedLabel} "$p"; then printf 'F\0'; else ${policy}; fi`];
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

/** `take_label LETTERS LABEL PATH...` sets the parts of the label that the letters name. */
const takeLabel = shellFunction(
  'take_label',
  sh`letters=$1 rest=$2:; shift 2
case $rest in *:*:*:*) ;; *) return 0;; esac
set -- -- "$@"
for letter in u r t l; do
  if [ "$letter" = l ]; then part=\${rest%:}; else part=\${rest%%:*} rest=\${rest#*:}; fi
  case $letters in *"$letter"*) [ -z "$part" ] || set -- "-$letter" "$part" "$@";; esac
done
[ "$1" = -- ] || said=$(chcon -h "$@" 2>&1) ||
  case $said in *'Operation not supported') ;; *) echo "$said" >&2; return 1;; esac`,
);

/** `take_labels LETTERS PATH...` reads a label for each path. Neighbours with the same label share one chcon. */
const takeLabels = shellFunction(
  'take_labels',
  sh`named=$1 shared=; shift
for each; do
  read -r label || { echo "cannot look up the SELinux label for $each" >&2; return 1; }
  if [ "$label" != "$shared" ]; then ${takeLabel} "$named" "$shared" "$@" || return; shared=$label; set --; fi
  set -- "$@" "$each"
done
${takeLabel} "$named" "$shared" "$@"`,
);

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
    ...(defaults ? [sh`matchpathcon -n -- ${destinations} | ${takeLabels} ${defaults} ${operands}`] : []),
    ...(flags.length > 0 ? [sh`chcon -h ${flags} ${operands}`] : []),
  ];
  return commands.map((command) => sh`{ ${hasFixedLabel} ${asOperand(first)} || ${command}; }`);
}

/** Gives new files the label of the one that they replace, or fails. */
export const keepLabel = (label: string | undefined, paths: readonly Path[]): Script[] =>
  label === undefined ? [] : [sh`${labelCommand(labelParts(label))} ${paths.map(asOperand)}`];

/** Gives copies the label of their source, unless their file system cannot hold labels. */
export const copyLabel = (label: string | Script | undefined, paths: readonly Path[]): Script[] =>
  label === undefined ? [] : [sh`${takeLabel} ${PART_LETTERS.join('')} ${label} ${paths.map(asOperand)}`];

/** `like_parent FOLDER...` */
const likeParent = shellFunction(
  'like_parent',
  sh`for each; do ${takeLabel} t "$(stat -c %C "$each/..")" "$each" 2>/dev/null; done; return 0`,
);

/**
 * The kernel labels a new path by its name and its folder's type. After this, what is made in these scratch folders is
 * labelled as if it were made beside them, provided that the user may relabel a folder.
 */
export const labelLikeParent = ({ selinux }: Platform, folders: readonly Path[]): Script[] =>
  selinux ? [sh`${likeParent} ${folders.map(asOperand)}`] : [];
