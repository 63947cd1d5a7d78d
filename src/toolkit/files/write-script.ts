import { randomBytes, randomInt } from 'node:crypto';
import { posix } from 'node:path';
import { shellSplit } from '../../formats/shlex.ts';
import { ModuleFailure } from '../../plugin/module.ts';
import { type Platform, STALE_RC } from '../../session/host.ts';
import { joinScripts, quote, type Script, sh, shellFunction, TASK_ENVIRONMENT } from '../../session/script.ts';
import { accountName, STATUS_MARK } from './attributes.ts';
import { execChecksum } from './checksum.ts';
import { chmodOperand } from './mode.ts';
import { absolute, expandWord, joinPath, nameOf, parentOf } from './paths.ts';
import { keepLabel, labelLikeParent } from './selinux.ts';
import { type FileStatus, statFormat } from './status.ts';
import type { Labelling } from './write-label.ts';

/** Everything about replacing one file, decided. */
export interface Replacement {
  readonly platform: Platform;
  readonly path: string;
  /** The regular file being replaced, whose owner and ACL carry over. */
  readonly old?: FileStatus;
  /** One command, which prints the new content. It may run in any folder. */
  readonly producer: Script;
  readonly size?: number;
  readonly mode: number;
  readonly owner?: string;
  readonly group?: string;
  readonly labelling: Labelling;
  readonly validate?: string;
  readonly backup?: boolean;
  readonly unsafeWrites?: boolean;
  /** The SHA-1 that the file must still have, or null when it must still be missing. */
  readonly expected?: string | null;
}

/** The validator's own exit code is then the last line of standard output, and a dot guards the end of its errors. */
export const REFUSED_RC = 65;

// The functions share these variables: $d the destination, $w what to remove at the end, $t the new file, $h a name
// for it that nobody can redirect, $s its status, $b the backup, $k the lock once it is held. Descriptor 3 writes $t.

/** `begin DESTINATION SCRATCH` */
const begin = shellFunction(
  'write_begin',
  sh`d=$1 w=$2 b= k=
trap 'rm -rf "$w" \${b:+"$b"} \${k:+"$k"}' EXIT`,
);

// When `exec` cannot open the file, most shells exit there and then, and bash returns. The trap runs either way.

/** For content that anyone may read. It costs no fork. */
const openPublic = shellFunction(
  'write_public',
  sh`t=$w; umask 022; set -C; exec 3>"$t" || exit 1; set +C
h=/proc/self/fd/3; [ -f "$h" ] || h=$t`,
);

/** A umask would not do: a default ACL overrides it. Working inside pins the folder against a swap. */
const enterPrivate = shellFunction('write_enter', sh`mkdir -m 700 "$w" && cd "$w" && [ -O . ] || exit 1`);

/** `private NAME` */
const openPrivate = shellFunction('write_private', sh`t=./$1 h=./$1; set -C; exec 3>"$t" || exit 1; set +C`);

const copyWhole = sh`{ cp -p "$d" "$h" && chmod u+w "$h" && : >"$h"; }`;

/** This comes before the content, since writing drops the capabilities that belonged to the old content. */
function inherit({ tools }: Platform): Script {
  if (tools === 'bsd') return sh`[ ! -r "$d" ] || ${copyWhole} || exit 1`;
  if (tools === 'busybox') {
    return sh`if command -v getfacl >/dev/null && ! { getfacl -cp "$d" | setfacl --set-file=- "$h"; } 2>/dev/null; then
  [ -z "$(getfacl -cps "$d" 2>/dev/null)" ] || { echo "cannot keep the ACL of $d" >&2; exit 1; }
fi`;
  }
  return sh`[ ! -r "$d" ] ||
cp --attributes-only --preserve=all --no-preserve=timestamps "$d" "$h" 2>/dev/null || ${copyWhole} || exit 1`;
}

/**
 * `settle STAT-FORMAT SIZE MODE OWNER GROUP OLD-UID:OLD-GID` checks that all of the content came, and mends only what
 * differs. The old owner is kept as far as the user may. No cp is trusted with that: uutils' succeeds without doing it.
 */
const settle = shellFunction(
  'write_settle',
  sh`s=$(stat -L "$1" "$h") || exit 1
[ -z "$2" ] || [ "\${s%%/*}" = "$2" ] || { echo "the new $d has \${s%%/*} bytes instead of $2" >&2; exit 1; }
u=\${s#*/*/}; g=\${u#*/*/}
if [ -n "$6" ] && [ "$6" != "\${u%%/*}:\${g%%/*}" ]; then
  { chown "$6" "$h" || chgrp "\${6#*:}" "$h"; } 2>/dev/null; s=$(stat -L "$1" "$h") || exit 1
fi
o=
case \${s#*/*/} in "$4"/*) ;; *) case \${s#*/*/*/} in "$4"/*) ;; *) o=$4;; esac;; esac
case \${s#*/*/*/*/} in "$5"/*) ;; *) case \${s#*/*/*/*/*/} in "$5"/*) ;; *) o=$o\${5:+:$5};; esac;; esac
m=\${s#*/}; m=$((0x\${m%%/*} & 07777))
if [ -n "$o" ]; then
  chown "$o" "$h" && s=$(stat -L "$1" "$h") || exit 1
  m=$((m & ~06000))
fi
[ "$m" -eq $(($3)) ] || chmod "$3" "$h" || exit 1`,
);

/** `backup PREFIX` */
const backup = shellFunction('write_backup', sh`b=$1.$(date +%Y-%m-%d@%H:%M:%S)~ && cp -p "$d" "$b" || exit 1`);

/**
 * `lock FILE`. Not every host has flock, so the lock is a file. It is held for a checksum and a rename; one that
 * stays the same for 15 s was left by a process that was killed.
 */
const lock = shellFunction(
  'write_lock',
  sh`n=0 seen=; set -C
until [ ! -e "$1" ] && [ ! -h "$1" ] && { k=$1; echo "$w" || :; } 2>/dev/null >"$1"; do
  holder=; [ ! -f "$1" ] || { read -r holder <"$1"; } 2>/dev/null
  if [ "$holder" = "$seen" ]; then n=$((n + 1)); else n=0 seen=$holder; fi
  [ "$n" -le 310 ] || { echo "cannot create the lock $1" >&2; exit 1; }
  [ "$n" -ne 300 ] || rm -f "$1"
  sleep 0.05 2>/dev/null || sleep 1
done
set +C`,
);

/** `unchanged SHA1`, or without one: still missing. */
const unchanged = shellFunction(
  'write_unchanged',
  sh`if [ -z "$1" ]; then [ -e "$d" ] || return 0
elif [ -f "$d" ]; then case $(${execChecksum} sha1 <"$d") in *"$1"*) return;; '') exit 1;; esac; fi
exit ${STALE_RC}`,
);

/** `finish SCRATCH-IS-GONE`. The new file is in place, so the backup stays. */
const finish = shellFunction(
  'write_finish',
  sh`made=$b b=; [ -z "$1" ] || [ -n "$k" ] || trap - EXIT
printf '\n%s%s%s' ${STATUS_MARK} "$s" "\${made##*/}"`,
);

const rename = sh`{ [ ! -d "$d" ] || { echo "$d is a directory" >&2; exit 1; }; } && mv -f "$t" "$d"`;

const orExit = (script: Script) => sh`${script} || exit 1`;

export const scratchName = (): string => `.fettle-${randomBytes(8).toString('hex')}`;

const isPublic = (mode: number) => (mode & 0o044) === 0o044;

/** One step that leaves the destination wholly old or wholly new, and nothing else behind. */
export function replaceScript(job: Replacement): Script {
  const { platform, old, labelling, validate, unsafeWrites, expected } = job;
  const path = absolute(job.path, platform);
  const folder = parentOf(path);
  // Where SELinux is on, even a file that anyone may read is kept out of sight until it has its label.
  const isOpen =
    isPublic(job.mode) && (!old || isPublic(old.mode)) && validate === undefined && !unsafeWrites && !platform.selinux;
  // The kernel's label goes by the name, and some validators go by the extension.
  const candidate = labelling.isByKernel
    ? nameOf(path)
    : `new${posix.extname(path).replace(/^(?!\.\w{1,20}$).*/s, '')}`;
  const scratch = scratchName();
  const [owner, group] = (['owner', 'group'] as const).map((kind) =>
    job[kind] === undefined ? '' : accountName(kind, job[kind]),
  );
  const lockScript = sh`${lock} ${joinPath(folder, `.${[...nameOf(path)].slice(0, 50).join('')}.fettle-lock`)}`;
  const parts = [
    sh`${begin} ${path} ${joinPath(folder, scratch)}`,
    unsafeWrites && sh`[ -w ${folder} ] || w=\${TMPDIR:-/tmp}/${scratch}`,
    isOpen ? sh`${openPublic}` : sh`${enterPrivate}`,
    ...(labelling.isByKernel ? labelLikeParent(platform, ['.']) : []),
    !isOpen && sh`${openPrivate} ${candidate}`,
    old && inherit(platform),
    // No cp is trusted with the label: GNU's can succeed without setting it.
    ...labelling.apply(sh`"$h"`, sh`"$d"`).map(orExit),
    sh`${job.producer} >&3 || exit 1`,
    sh`${settle} ${statFormat(platform)} ${job.size ?? ''} ${chmodOperand(job.mode)} ${owner ?? ''} ${group ?? ''} ${old ? `${old.uid}:${old.gid}` : ''}`,
    sh`exec 3>&-`,
    validate !== undefined && validation(validate, platform, joinPath(folder, scratch), candidate),
    job.backup && old && sh`${backup} ${`${path}.${randomInt(1000, 4_000_000)}`}`,
    ...(job.backup ? keepLabel(old?.label, [sh`"$b"`]).map(orExit) : []),
    expected !== undefined && sh`[ ! -w ${folder} ] || ${lockScript}; ${unchanged} ${expected ?? ''}`,
    unsafeWrites ? sh`${rename} 2>/dev/null || ${overwrite(job)} || exit 1` : sh`${rename} || exit 1`,
    sh`${finish} ${isOpen ? 'y' : ''}`,
  ];
  return joinScripts(parts.filter((part) => typeof part === 'object'));
}

/** Not atomic. The attributes come first, so that the new content is never more open than asked. */
function overwrite({ platform, old, mode, owner, group, labelling }: Replacement): Script {
  const steps = [
    ...labelling.apply(sh`"$d"`, sh`"$d"`),
    owner !== undefined && owner !== old?.owner && sh`chown ${owner} "$d"`,
    group !== undefined && group !== old?.group && sh`chgrp ${group} "$d"`,
    mode !== old?.mode && sh`chmod ${chmodOperand(mode)} "$d"`,
    sh`cat "$t" >"$d"`,
    sh`s=$(stat ${statFormat(platform)} "$d")`,
  ];
  return sh`{ ${joinScripts(
    steps.filter((step) => step !== false),
    ' && ',
  )}; }`;
}

export function checkValidator(command: string): void {
  if (!command.includes('%s')) throw new ModuleFailure(`validate must contain %s: ${command}`);
}

/** As in Ansible, the command is split into words and no shell reads it. */
function validation(command: string, { cwd, env }: Platform, scratch: string, candidate: string): Script {
  const words = shellSplit(command).map((word) => {
    // A word with spaces is code for another shell (`sh -c "check %s"`), to which an odd path must be one word.
    const file =
      /\s/.test(word) && quote(scratch) !== scratch
        ? sh`${quote(joinPath(scratch, candidate))}`
        : sh`"$w"/${candidate}`;
    const pieces = expandWord(word, env)
      .split(/(%[s%])/)
      .map((piece) => (piece === '%s' ? file : sh`${piece === '%%' ? '%' : piece}`));
    return joinScripts(pieces, '');
  });
  return sh`(cd ${cwd} 2>/dev/null; ${TASK_ENVIRONMENT}; exec ${words}) </dev/null || { printf '\n%s' $?; printf . >&2; exit ${REFUSED_RC}; }`;
}
