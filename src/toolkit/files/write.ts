import type { Diff } from '../../plugin/events.ts';
import { ModuleFailure, type ModuleResult, type Plan } from '../../plugin/module.ts';
import type { StepFailed } from '../../session/host.ts';
import type { Reply } from '../../session/reply.ts';
import { type Input, joinScripts, printInput, Script, sh } from '../../session/script.ts';
import { bytesToText, textToBytes } from '../../text/bytes.ts';
import { parseBoolean } from '../../values/boolean.ts';
import type { Value } from '../../values/value.ts';
import { failWith } from '../failures.ts';
import { flagNew, planAttributes, reportedStatus, unknownAccount } from './attributes.ts';
import { checksumOf } from './checksum.ts';
import { resolveMode } from './mode.ts';
import type { FileAttributes } from './options.ts';
import { joinPath, operand, parentOf } from './paths.ts';
import { type HostFile, isNullDevice, textOf } from './read.ts';
import { describeStatus, parseStatus, STATUS_PATTERN } from './status.ts';
import { type LabelOptions, planLabel } from './write-label.ts';
import { checkValidator, REFUSED_RC, replaceScript } from './write-script.ts';

/** Content that is not in memory. Without a `checksum` it counts as different. */
export interface StreamedContent {
  /** SHA-1. */
  readonly checksum?: string;
  readonly size?: number;
  /** Sent from the controller, */
  readonly input?: Input;
  /** or printed by this code on the host. */
  readonly producer?: Script;
}

export type Content = string | Uint8Array | StreamedContent;

/** A step that says what it does to a file, so that a saved plan can compare that even where a module gives no diff. */
export class FileWrite extends Script {
  constructor(
    { text, calls, input }: Script,
    /** The file that it replaces. */
    readonly old: HostFile,
    /** Of content that does not come as its input. */
    readonly checksum: string | undefined,
    /** If both texts are known. */
    readonly edit: Diff | undefined,
  ) {
    super(text, calls, input);
  }
}

export interface WriteOptions extends FileAttributes, LabelOptions {
  readonly validate?: string;
  /** The message when `validate` refuses. By default it holds the command's exit code and errors. */
  readonly refusal?: string;
  readonly backup?: boolean;
  /** For a new file, when `mode` is not given. Otherwise the umask decides. */
  readonly defaultMode?: Value;
  /** A file on the host whose times the new content gets. */
  readonly timesFrom?: string;
  readonly createParents?: boolean;
  /** The content does not depend on what was read, so a change made meanwhile is no reason to read again. */
  readonly overwrite?: boolean;
}

/**
 * Gives a file its content and attributes, atomically; the plan is empty when it has them. Read the file with
 * `content` or `checksum: 'sha1'`, and with the same `attributes`. The result describes the file, with `backup_file`.
 */
export function planWrite(file: HostFile, content: Content, options: WriteOptions = {}): Plan {
  const wanted = typeof content === 'string' ? textToBytes(content) : content;
  if (hasContent(file, wanted)) return planAttributes(file, options);
  // A mode or owner that is meant for a unit file would break the host if /dev/null got it.
  if (isNullDevice(file) && wanted instanceof Uint8Array && wanted.length === 0) return planAttributes(file, {});
  const bytes = wanted instanceof Uint8Array ? Buffer.from(wanted.buffer, wanted.byteOffset, wanted.length) : undefined;
  const source = wanted instanceof Uint8Array ? { input: wanted, size: wanted.length } : wanted;
  const mode = modeAfter(file, options);
  const step = writeStep(file, source, mode, options);
  const diff = bytes && contentDiff(file, bytes);
  const sending = source.input ? step.withInput(source.input) : step;
  const checksum = wanted instanceof Uint8Array ? undefined : wanted.checksum;
  return {
    steps: [new FileWrite(sending, file, checksum, file.content || !file.status ? diff : undefined)],
    result: describeStatus(file.status),
    diff,
    finish: (replies) => written(file, mode, replies),
    explain: (failure) => refusal(failure, options) ?? unknownAccount(failure, options),
  };
}

export function hasContent(file: HostFile, wanted: Uint8Array | StreamedContent): boolean {
  if (file.status?.type !== 'file') return false;
  if (wanted instanceof Uint8Array && file.content) return file.content.equals(wanted);
  const current = currentChecksum(file);
  return current !== undefined && current === (wanted instanceof Uint8Array ? checksumOf(wanted) : wanted.checksum);
}

const SHA1_DIGITS = 40;

const currentChecksum = ({ content, checksum }: HostFile) =>
  checksum?.length === SHA1_DIGITS ? checksum : content && checksumOf(content);

export function modeAfter({ status, platform: { umask } }: HostFile, { mode, defaultMode }: WriteOptions): number {
  if (status?.type === 'file') return resolveMode(mode, { mode: status.mode, isDirectory: false, umask });
  return resolveMode(mode ?? defaultMode, { mode: 0o666 & ~umask, isDirectory: false, umask });
}

function writeStep(file: HostFile, source: StreamedContent, mode: number, options: WriteOptions): Script {
  const { status, realPath: path, platform } = file;
  const validate = options.validate || undefined;
  if (validate) checkValidator(validate);
  checkReplaceable(file);
  const folder = operand(parentOf(path));
  const replace = replaceScript({
    ...options,
    platform,
    path,
    old: status?.type === 'file' ? status : undefined,
    // shellcheck disable=SC2164 The folder may be one that this user cannot enter.
    producer: source.producer ? sh`(cd ${platform.cwd} 2>/dev/null; ${source.producer})` : sh`${printInput}`,
    size: source.size,
    mode,
    labelling: planLabel(file, options),
    validate,
    unsafeWrites: options.unsafe_writes ?? parseBoolean(platform.env.get('ANSIBLE_UNSAFE_WRITES') ?? false),
    expected: options.overwrite ? undefined : status ? currentChecksum(file) : null,
  });
  const missing = `Destination directory ${parentOf(path)} does not exist`;
  const prepare = options.createParents ? sh`mkdir -p ${folder} || exit 1` : failWith(missing);
  const unlock =
    status && options.attributes?.startsWith('-') ? [sh`chattr ${options.attributes} ${operand(path)} || exit 1`] : [];
  const marks = flagNew([joinPath(platform.cwd, path)], options).map((mark) => sh`${mark} || exit 1`);
  return joinScripts([sh`[ -d ${folder} ] || ${prepare}`, ...unlock, replace, ...marks]);
}

function checkReplaceable({ status, link, ancestor, path }: HostFile): void {
  if (status && status.type !== 'file' && status.type !== 'link') {
    throw new ModuleFailure(
      `${path} is a ${status.type === 'block' || status.type === 'character' ? 'device' : status.type}, not a regular file`,
      {},
      link && `it is a link to ${link.target}; remove the link to put a file there`,
    );
  }
  if (link && !status && !ancestor)
    throw new ModuleFailure(`${path} is a link to ${link.target}, which cannot be reached`);
}

function written(file: HostFile, mode: number, replies: readonly Reply[]): ModuleResult {
  const report = reportedStatus(replies);
  const backup = report.replace(new RegExp(STATUS_PATTERN), '');
  const folder = file.realPath.slice(0, file.realPath.lastIndexOf('/') + 1);
  return {
    ...describeStatus({ ...parseStatus(report), mode }),
    backup_file: backup ? folder + backup : undefined,
  };
}

function refusal({ reply }: StepFailed, options: WriteOptions): ModuleFailure | undefined {
  const [, stdout, rc] = /^(.*)\n(\d+)$/s.exec(reply.stdout) ?? [];
  if (reply.rc !== REFUSED_RC || rc === undefined) return undefined;
  const stderr = reply.stderr.slice(0, -1);
  const summary = options.refusal ?? `failed to validate: rc:${rc} error:${stderr}`;
  return new ModuleFailure(summary, { exit_status: Number(rc), stdout, stderr });
}

/** The texts are made only if the diff is shown. */
export function contentDiff(file: HostFile, after: string | Buffer, header = file.path): Diff {
  return {
    get before() {
      return file.content ? textOf(file) : '';
    },
    get after() {
      return typeof after === 'string' ? after : bytesToText(after);
    },
    beforeHeader: header,
    afterHeader: header,
  };
}

/** Removes a file or a link, but not a directory. */
export function planRemove(file: HostFile): Plan {
  if (!file.status && !file.link) return { steps: [] };
  return {
    steps: [sh`rm -f ${operand(file.path)}`],
    diff: file.content && contentDiff(file, ''),
  };
}
