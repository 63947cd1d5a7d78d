import { randomBytes, randomInt } from 'node:crypto';
import { posix } from 'node:path';
import { shellSplit } from '../../formats/shlex.ts';
import { ModuleFailure } from '../../plugin/module.ts';
import { type Platform, STALE_RC } from '../../session/host.ts';
import { joinScripts, quote, type Script, sh, shellFunctions, TASK_ENVIRONMENT } from '../../session/script.ts';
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
  readonly timesFrom?: string;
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

const stage = shellFunctions(import.meta.dirname, 'write', [execChecksum]);

const RENAME = sh`mv -f "$new_file" "$destination"`;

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
  const lockScript = sh`${stage('lock')} ${joinPath(folder, `.${[...nameOf(path)].slice(0, 50).join('')}.fettle-lock`)}`;
  const parts = [
    sh`${stage('begin')} ${path} ${joinPath(folder, scratch)}`,
    unsafeWrites && sh`[ -w ${folder} ] || scratch=\${TMPDIR:-/tmp}/${scratch}`,
    sh`${isOpen ? stage('open_public') : stage('enter_private')}`,
    ...(labelling.isByKernel ? labelLikeParent(platform, ['.']) : []),
    !isOpen && sh`${stage('open_private')} ${candidate}`,
    old && sh`${stage(`inherit_${platform.tools}`)}`,
    // No cp is trusted with the label: GNU's can succeed without setting it.
    ...labelling.apply(sh`"$pinned"`, sh`"$destination"`).map(orExit),
    sh`${job.producer} >&3 || exit 1`,
    job.timesFrom !== undefined && orExit(sh`touch -r ${absolute(job.timesFrom, platform)} "$pinned"`),
    sh`${stage('settle')} ${statFormat(platform)} ${job.size ?? ''} ${chmodOperand(job.mode)} ${owner ?? ''} ${group ?? ''} ${old ? `${old.uid}:${old.gid}` : ''}`,
    sh`exec 3>&-`,
    validate !== undefined && validation(validate, platform, joinPath(folder, scratch), candidate),
    job.backup && old && sh`${stage('back_up')} ${`${path}.${randomInt(1000, 4_000_000)}`}`,
    ...(job.backup ? keepLabel(old?.label, [sh`"$backup_file"`]).map(orExit) : []),
    expected !== undefined &&
      sh`[ ! -w ${folder} ] || ${lockScript}; ${stage('is_unchanged')} ${expected ?? ''} || exit ${STALE_RC}`,
    sh`${stage('refuse_directory')}`,
    orExit(unsafeWrites ? sh`${RENAME} 2>/dev/null || ${overwrite(job)}` : RENAME),
    sh`${stage('finish')} ${STATUS_MARK}`,
  ];
  return joinScripts(parts.filter((part) => typeof part === 'object'));
}

/** Not atomic. The attributes come first, so that the new content is never more open than asked. */
function overwrite({ platform, old, mode, owner, group, labelling }: Replacement): Script {
  const steps = [
    ...labelling.apply(sh`"$destination"`, sh`"$destination"`),
    owner !== undefined && owner !== old?.owner && sh`chown ${owner} "$destination"`,
    group !== undefined && group !== old?.group && sh`chgrp ${group} "$destination"`,
    mode !== old?.mode && sh`chmod ${chmodOperand(mode)} "$destination"`,
    sh`cat "$new_file" >"$destination"`,
    sh`new_status=$(stat ${statFormat(platform)} "$destination")`,
  ].filter((step) => step !== false);
  return sh`{ ${joinScripts(steps, ' && ')}; }`;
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
        : sh`"$scratch"/${candidate}`;
    const pieces = expandWord(word, env)
      .split(/(%[s%])/)
      .map((piece) => (piece === '%s' ? file : sh`${piece === '%%' ? '%' : piece}`));
    return joinScripts(pieces, '');
  });
  return sh`(cd ${cwd} 2>/dev/null; ${TASK_ENVIRONMENT}; exec ${words}) </dev/null || { printf '\n%s' $?; printf . >&2; exit ${REFUSED_RC}; }`;
}
