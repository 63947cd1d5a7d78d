import { type Script, sh, shellFunction } from 'fettle/plugin';
import type { FileAttributes } from './options.ts';

export const NO_SELINUX = sh`[ ! -e /sys/fs/selinux/enforce ]`;

/** `fixed_label PATH` succeeds on the file systems whose files all have the label of the mount. */
const hasFixedLabel = shellFunction(
  'fixed_label',
  sh`case $(stat -f -c %T "$1" 2>/dev/null) in fuse*|nfs*|vboxsf|ramfs|v9fs|msdos) ;; *) return 1;; esac`,
);

export const wantedLabel = ({ seuser, serole, setype, selevel }: FileAttributes) => [seuser, serole, setype, selevel];

export const wantsLabel = (wanted: FileAttributes): boolean => wantedLabel(wanted).some((part) => part !== undefined);

/** `label WANTED DEFAULT-TOO` prints `readFile`'s fields for the path in $p. */
const label = shellFunction(
  'label',
  sh`${NO_SELINUX} && return
[ -n "$1" ] && ${hasFixedLabel} "$p" && return
printf 'X%s\0' "$(stat -c %C "$p")"
[ -z "$2" ] || printf 'D%s\0' "$(matchpathcon -n "$p")"`,
);

export const describeLabel = (wanted: FileAttributes): Script =>
  sh`${label} ${wantsLabel(wanted) ? 'y' : ''} ${wantedLabel(wanted).includes('_default') ? 'y' : ''}`;

/** Empty for what stat prints when it cannot tell. The level may hold colons of its own. */
export const labelParts = (text: string): string[] =>
  /^([^:]+):([^:]+):([^:]+)(?::(.+))?$/.exec(text)?.slice(1).filter(Boolean) ?? [];

const CHCON_FLAGS = ['-u', '-r', '-t', '-l'];

/** For new files, all on one file system. */
export function labelNew(paths: readonly string[], wanted: FileAttributes): Script[] {
  const parts = wantedLabel(wanted);
  const flags = CHCON_FLAGS.flatMap((flag, i) =>
    parts[i] === undefined || parts[i] === '_default' ? [] : [flag, parts[i]],
  );
  const commands = [
    ...(parts.includes('_default') ? [sh`restorecon -F ${paths}`] : []),
    ...(flags.length > 0 ? [sh`chcon -h ${flags} ${paths}`] : []),
  ];
  return commands.map((command) => sh`{ ${NO_SELINUX} || ${hasFixedLabel} ${paths[0] ?? ''} || ${command}; }`);
}
