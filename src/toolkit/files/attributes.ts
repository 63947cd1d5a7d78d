import type { Diff } from '../../plugin/events.ts';
import { ModuleFailure, type Plan } from '../../plugin/module.ts';
import type { Platform, StepFailed } from '../../session/host.ts';
import type { Reply } from '../../session/reply.ts';
import { joinScripts, type Script, sh } from '../../session/script.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { isId } from './accounts.ts';
import { chmodOperand, formatMode, resolveMode } from './mode.ts';
import type { FileAttributes } from './options.ts';
import { operand } from './paths.ts';
import type { HostFile } from './read.ts';
import { knownLabel, labelCommand, labelNew, labelParts, wantedLabel, wantsLabel } from './selinux.ts';
import { describeStatus, type FileStatus, parseStatus, statFormat } from './status.ts';

/** One attribute that differs, as a diff shows it, and the command that mends it when given paths. */
export interface AttributeChange extends Difference {
  readonly name: 'owner' | 'group' | 'mode' | 'attributes' | 'secontext';
  readonly command: readonly string[];
}

/** What `attributeChanges` needs to know of a file. */
export type Attributed = Pick<
  HostFile,
  'platform' | 'ownerId' | 'groupId' | 'flags' | 'hasFixedLabel' | 'defaultLabel'
>;

/** In the order in which to apply them. */
export function attributeChanges(file: Attributed, status: FileStatus, wanted: FileAttributes): AttributeChange[] {
  const ownership = [
    idChange('owner', wanted.owner, file.ownerId, status.uid, status.owner),
    idChange('group', wanted.group, file.groupId, status.gid, status.group),
  ];
  const changes = [
    labelChange(file, status, wanted),
    ...ownership,
    modeChange(file, status, wanted, ownership.some(Boolean)),
  ];
  const flags = status.type === 'link' ? undefined : flagsChange(file.flags ?? '', wanted.attributes);
  // An immutable file accepts no other change, so flags come off first and go on last.
  const ordered = wanted.attributes?.startsWith('-') ? [flags, ...changes] : [...changes, flags];
  return ordered.filter((change) => change !== undefined);
}

/** chown would read '' as "leave it" and a colon as the start of a group. */
export function accountName(kind: 'owner' | 'group', name: string): string {
  if (/^[^:/-][^:/]*$/.test(name)) return name;
  throw new ModuleFailure(lookupFailure(kind, name));
}

const lookupFailure = (kind: string, name: string) =>
  kind === 'owner' ? `chown failed: failed to look up user ${name}` : `chgrp failed: failed to look up group ${name}`;

/** Ansible's message for a new file's unknown owner or group, which chown is the first to notice. */
export function unknownAccount({ reply }: StepFailed, wanted: FileAttributes): ModuleFailure | undefined {
  const word = /^chown: (?:invalid|unknown|.*: illegal) (user|group)[: ]/m.exec(reply.stderr)?.[1];
  const kind = word === 'user' ? 'owner' : 'group';
  const name = word && wanted[kind];
  return name ? new ModuleFailure(lookupFailure(kind, name)) : undefined;
}

function idChange(
  name: 'owner' | 'group',
  wanted: string | undefined,
  lookedUp: number | null | undefined,
  id: number,
  currentName: string | undefined,
): AttributeChange | undefined {
  if (wanted === undefined || wanted === currentName) return undefined;
  const after = isId(wanted) ? Number(wanted) : lookedUp;
  if (after === null || after === undefined) throw new ModuleFailure(lookupFailure(name, wanted));
  const command = [name === 'owner' ? 'chown' : 'chgrp', '-h', String(after)];
  return after === id ? undefined : { name, before: id, after, command };
}

function modeChange(
  { platform }: Attributed,
  { mode, type }: FileStatus,
  wanted: FileAttributes,
  changesHands: boolean,
): AttributeChange | undefined {
  if (wanted.mode === undefined) return undefined;
  const after = resolveMode(wanted.mode, { mode, isDirectory: type === 'directory', umask: platform.umask });
  const isClearedByChown = changesHands && (after & 0o6000) !== 0;
  if (type === 'link' || (after === mode && !isClearedByChown)) return undefined;
  return { name: 'mode', before: formatMode(mode), after: formatMode(after), command: ['chmod', chmodOperand(after)] };
}

/** Set by the file system, and not by chattr. */
const AUTOMATIC_FLAGS = /[eEhINV]/g;

function flagsChange(current: string, wanted: string | undefined): AttributeChange | undefined {
  if (wanted === undefined) return undefined;
  const [, sign, letters] = /^([-+=]?)([a-zA-Z]*)$/.exec(wanted) ?? [];
  if (letters === undefined) throw new ModuleFailure(`attributes must be letters after +, - or =, not "${wanted}"`);
  const others = [...current].filter((flag) => !letters.includes(flag)).join('');
  const kept = sign === '+' || sign === '-' ? others : (others.match(AUTOMATIC_FLAGS) ?? []).join('');
  const after = sign === '-' ? kept : letters + kept;
  if (new Set(after).size === current.length && [...after].every((flag) => current.includes(flag))) return undefined;
  const argument = sign === '+' || sign === '-' ? wanted : `=${after.replace(/[EhINV]/g, '')}`;
  return { name: 'attributes', before: current, after: wanted, command: ['chattr', argument] };
}

function labelChange(
  { platform, hasFixedLabel, defaultLabel = '' }: Attributed,
  status: FileStatus,
  wanted: FileAttributes,
): AttributeChange | undefined {
  const label = wantsLabel(wanted) && !hasFixedLabel ? knownLabel(platform, status) : undefined;
  if (label === undefined) return undefined;
  const before = labelParts(label);
  const after = wantedLabel(wanted)
    .map((part, i) => (part === '_default' ? labelParts(defaultLabel)[i] : part) ?? before[i])
    .filter((part) => part !== undefined);
  if (after.join(':') === label) return undefined;
  return { name: 'secontext', before, after, command: labelCommand(after) };
}

/** Gives new files their flags, which cannot be compared beforehand. */
export function flagNew(paths: readonly string[], wanted: FileAttributes): Script[] {
  const flags = flagsChange('', wanted.attributes) && wanted.attributes?.replace(/^[+=]?/, '+');
  return flags ? [sh`chattr ${flags} ${paths}`] : [];
}

/** Gives new files their SELinux label and their flags. */
export const markNew = (platform: Platform, paths: readonly string[], wanted: FileAttributes): Script[] => [
  ...labelNew(platform, paths, wanted),
  ...flagNew(paths, wanted),
];

/** The argument for chown; undefined when neither is wanted. */
export function ownership({ owner, group }: FileAttributes): string | undefined {
  const user = owner === undefined ? '' : accountName('owner', owner);
  return group === undefined ? user || undefined : `${user}:${accountName('group', group)}`;
}

/** Anything about a file but its content that a task changes. */
export interface Difference {
  readonly name: string;
  readonly before: PlainObject[string];
  readonly after: PlainObject[string];
}

export function differencesDiff(differences: readonly Difference[]): Diff {
  const side = (which: 'before' | 'after') =>
    fromPlain(Object.fromEntries(differences.map((one) => [one.name, one[which]])));
  return { before: side('before'), after: side('after') };
}

export const pathDiff = (path: string, differences: readonly Difference[]): Diff =>
  differencesDiff([{ name: 'path', before: path, after: path }, ...differences]);

/** What Ansible registers under --diff for a file that needed nothing. */
export const unchangedDiff = (path: string): PlainObject => ({ before: { path }, after: { path } });

/** Starts the line on which a step reports the status that it left. */
export const STATUS_MARK = 'fettle-status:';

/** What follows the mark in the last reply that has one. */
export function reportedStatus(replies: readonly Reply[]): string {
  const output = replies.findLast(({ stdout }) => stdout.includes(STATUS_MARK))?.stdout ?? '';
  return output.slice(output.lastIndexOf(STATUS_MARK) + STATUS_MARK.length);
}

/** One step that runs the scripts until one fails, and a `finish` that describes the file as they left it. */
export function withStatusAfter(
  { platform, realPath }: Pick<HostFile, 'platform' | 'realPath'>,
  scripts: readonly Script[],
): Pick<Plan, 'steps' | 'finish'> {
  const report = sh`printf %s ${STATUS_MARK} && exec stat ${statFormat(platform)} ${operand(realPath)}`;
  return {
    steps: [joinScripts([...scripts, report], ' && ')],
    finish: (replies) => describeStatus(parseStatus(reportedStatus(replies))),
  };
}

/** Gives a file that exists the wanted mode, owner, group, flags and label. Read it with the same `attributes`. */
export function planAttributes(file: HostFile, wanted: FileAttributes): Plan {
  const { status, realPath } = file;
  const result = describeStatus(status);
  const changes = status ? attributeChanges(file, status, wanted) : [];
  if (changes.length === 0) return { steps: [], result };
  const scripts = changes.map(({ command }) => sh`${command} ${operand(realPath)}`);
  return { ...withStatusAfter(file, scripts), result, diff: pathDiff(realPath, changes) };
}
