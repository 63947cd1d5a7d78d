// What makes two calls, or two changes, the same. Saved plans hold these digests, so what goes into one cannot change
// without a new version of the file's format.
import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { getOrAdd } from '../../helpers/memoize.ts';
import type { Diff } from '../../plugin/events.ts';
import type { Part, Proposal } from '../../plugin/module.ts';
import type { Step } from '../../session/host.ts';
import { type Input, Script } from '../../session/script.ts';
import { linesWithEnds } from '../../text/lines.ts';
import { matchingRuns } from '../../text/matching-lines.ts';
import { FileWrite } from '../../toolkit/files/write.ts';
import { SECTION_MARK } from '../../toolkit/survey.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import type { Effect } from '../effects/gate.ts';
import { digestOf } from '../saved/digest.ts';
import { tryRendering } from '../task/lenient.ts';
import { isSet } from '../task/outcome.ts';
import { hostTemplar } from '../task/target.ts';
import type { Call, Trial } from './trial.ts';

/** A change as digests of its parts, so that it still matches when some of them are no longer needed. */
export interface Change {
  /** The lines that go and come in each file. Lines around them do not count. */
  readonly edits: readonly string[];
  /** The bytes that come from the controller. */
  readonly contents: readonly string[];
  /** Attributes, packages, a device's commands, or for want of those the steps themselves. */
  readonly others: readonly string[];
  /** For files that are written without a diff: what each replaces, and what it takes from elsewhere on the host. */
  readonly overwrites?: readonly string[];
  /** The files that go with a folder that is removed. */
  readonly removals?: readonly string[];
  /** The whole of the text that is edited, before and after. */
  readonly before?: string;
  readonly after?: string;
}

const DESTINATION = ['connection', 'host', 'port', 'user', 'become', 'become_user'].map((name) => `ansible_${name}`);

export async function callDigest({ job, call, surroundings }: Call): Promise<string> {
  const { callee, args, delegate, connection, environment } = call;
  const destination = await tryRendering(hostTemplar(job, call, surroundings), (templar) =>
    DESTINATION.map((name) => templar.variable(name)),
  );
  const keywords = Object.entries(connection).filter(([, value]) => value !== undefined);
  const exported = environment instanceof Map ? environment : undefined;
  return digestOf([callee.name, args, delegate?.name, keywords.sort(), exported, destination]);
}

/** Other spellings of those, and what else decides where a call lands or what it runs under. */
const ROUTE = [
  ...['ssh', 'paramiko', 'winrm', 'psrp'].flatMap((plugin) =>
    ['host', 'port', 'user'].map((end) => `${plugin}_${end}`),
  ),
  ...['docker_host', 'docker_user', 'podman_host'],
  ...['context', 'namespace', 'pod', 'container'].map((end) => `kubectl_${end}`),
  ...['become', 'sudo', 'su', 'doas'].flatMap((method) => ['user', 'exe', 'flags'].map((end) => `${method}_${end}`)),
  ...['become_method', 'runas_user', 'shell_executable'],
].map((name) => `ansible_${name}`);

/** Only the variables that are set count, so that the list may grow. */
export async function routeDigest({ job, call, surroundings }: Call): Promise<string> {
  const templar = hostTemplar(job, call, surroundings);
  const set = ROUTE.filter((name) => templar.scope.get(name) !== undefined);
  const values = set.map(async (name) => [name, await tryRendering(templar, () => templar.variable(name))]);
  return digestOf(await Promise.all(values));
}

/** For an effect that belongs to no call, such as a lookup. */
export const asideDigest = (effect: Effect): string =>
  digestOf([effect.kind, 'name' in effect && effect.name, 'args' in effect && effect.args]);

const editOf = (step: Step) => (step instanceof FileWrite ? step.edit : undefined);

export const writesOf = (proposals: readonly Proposal[]): FileWrite[] =>
  proposals.flatMap(({ steps }) => steps.filter((step) => step instanceof FileWrite));

/** Those that it gave, and the edits that it would make without a word, as `mount` does in fstab. */
function diffsOf({ diffs = [], proposals }: Trial): Diff[] {
  const unshown = proposals.flatMap(({ steps, diff, extent }) => (diff || extent ? [] : steps));
  return [...diffs, ...unshown.flatMap((step) => editOf(step) ?? [])];
}

/** What a call is about: the file or else the name among its arguments, then the files that its diffs name. */
export function subjectsOf({ call: { args } }: Call, trial?: Trial): string[] {
  const named = ['dest', 'path', 'destfile', 'name'].map((key) => args.get(key)).find((one) => typeof one === 'string');
  return [named, ...(trial ? diffsOf(trial) : []).map(({ beforeHeader }) => beforeHeader)].filter(
    (one) => one !== undefined,
  );
}

/** It tells nothing but that there is one, as for a command with `creates`. */
export const isBare = ({ edits, contents, others }: Change): boolean =>
  edits.length + contents.length + others.length === 0;

/** Where modules for packages and for network devices list what they do. */
const LISTS = ['commands', 'updates', 'packages', 'results'];

export function listedIn({ result, proposals }: Trial): Part[] {
  const lists = LISTS.map((key) => (isSet(result, 'changed') ? result.get(key) : undefined)).filter(isList);
  const lines = lists.flat().filter((text) => typeof text === 'string');
  return [...proposals.flatMap(({ extent = [] }) => extent), ...lines.map((text) => ({ text }))];
}

/** Undefined if the trial found nothing to do but upkeep. */
export async function changeOf({ call: { callee } }: Call, trial: Trial): Promise<Change | undefined> {
  const { proposals, result } = trial;
  const isChanged = isSet(result, 'changed');
  // A program is run in order to find out, where steps are there only if they are needed.
  const work = proposals.filter(({ kind, steps, extent }) =>
    kind === 'program' ? isChanged : kind !== 'upkeep' && (steps.length || extent?.length),
  );
  if (work.length === 0 && (!isChanged || hasUpkeep(trial))) return undefined;

  const diffs = diffsOf(trial);
  const texts = diffs.flatMap(textsOf);
  const listed = listedIn(trial);
  // A program's own report has counts and sizes, which change by the day.
  const reports = listed.length > 0 ? [] : diffs.flatMap(({ prepared }) => prepared?.split('\n') ?? []);
  const told = [...listed.map(({ text, before }) => [text, before]), ...reports, ...diffs.flatMap(fieldsOf)];
  const isTold = told.length + texts.length > 0;
  const unlisted = work.filter(({ extent }) => !extent?.length);
  const untold = unlisted.filter(({ kind, diff }) => !isTold || (kind !== 'program' && !diff));
  const steps = untold.flatMap((proposal) => proposal.steps.filter((step) => !editOf(step)).map(wordsOf));
  // An editor sends the whole file, of which only the edit is the task's doing.
  const isEdit = texts.length > 0 && !(callee.action ?? callee.module).controllerFile;
  const inputs = isEdit ? [] : unlisted.flatMap((proposal) => proposal.steps.flatMap(inputsOf));
  // Without the verb, since an earlier task may turn a file that was to be created into one to replace.
  const sent = listed.flatMap(({ text, content }) => (content ? digestOf([text.replace(/^\S+/, ''), content]) : []));
  const unseen = texts.length > 0 ? [] : writesOf(unlisted);
  return {
    edits: texts.map((sides) => digestOf(changedLines(...sides))),
    contents: [...(await Promise.all(inputs.map(inputDigest))), ...sent],
    others: [...told, ...steps].map(digestOf),
    overwrites: unseen.map(({ old, checksum }) => digestOf([old.status?.size, old.checksum, checksum])),
    removals: diffs.flatMap(removedFiles).map(digestOf),
    ...(texts.length === 1 && { before: digestOf(texts[0]?.[0]), after: digestOf(texts[0]?.[1]) }),
  };
}

export const hasUpkeep = ({ proposals }: Trial): boolean => proposals.some(({ kind }) => kind === 'upkeep');

/** Whether the trial may have found no file where it would put one. */
export function isCreation(trial: Trial): boolean {
  const diffs = diffsOf(trial);
  const isNew = ({ before, after }: Diff) => (isDict(before) ? before.get('state') === 'absent' : !before && !!after);
  return diffs.length === 0 || diffs.some(isNew);
}

/** Equal for two decisions of one call that are the same in every detail. */
export function proposalDigest({ steps, diff = [], extent }: Proposal): string {
  const sizeOrBytes = (input: Input) => (input instanceof Uint8Array ? input : input.size);
  const sides = [diff].flat().map(({ before, after, prepared }) => [before, after, prepared]);
  return digestOf([
    steps.map((step) => [wordsOf(step), inputsOf(step).map(sizeOrBytes)]),
    sides,
    steps.length === 0 && extent,
  ]);
}

function textsOf({ before = '', after = '' }: Diff): [before: string, after: string][] {
  return typeof before === 'string' && typeof after === 'string' && before !== after ? [[before, after]] : [];
}

function changedLines(before: string, after: string): string[][] {
  const [old, current] = [linesWithEnds(before), linesWithEnds(after)];
  const [gone, come]: [string[][], string[][]] = [[], []];
  let [oldStart, currentStart] = [0, 0];
  for (const run of matchingRuns(old, current)) {
    gone.push(old.slice(oldStart, run.old));
    come.push(current.slice(currentStart, run.current));
    [oldStart, currentStart] = [run.old + run.length, run.current + run.length];
  }
  return [gone.flat(), come.flat()];
}

function removedFiles({ before }: Diff): readonly Value[] {
  const content = isDict(before) && before.get('path_content');
  const files = isDict(content) && content.get('files');
  return isList(files) ? files : [];
}

/** A file is touched at another time than it was planned at. */
const TIMES: readonly Value[] = ['atime', 'mtime'];

function fieldsOf({ before, after }: Diff): unknown[] {
  if (!isDict(before) && !isDict(after)) return [];
  const [old, current] = [before, after].map((side): Dict => (isDict(side) ? side : new Map([['', side ?? '']])));
  return [...new Set([...(old?.keys() ?? []), ...(current?.keys() ?? [])])]
    .map((key) => [key, old?.get(key), current?.get(key)] as const)
    .filter(([, one, other]) => digestOf(one) !== digestOf(other))
    .map((field) => (TIMES.includes(field[0]) ? field[0] : field));
}

/** The names of temporary files and folders, and the number in a backup's name. */
const RANDOM = /(?<=\.fettle-)[0-9a-f]{16}|(?<=\/fettle[-.])\w{8,10}\b|(?<=_back_up .*\.)\d+(?='?$)/gm;

function wordsOf(step: Step): string[] {
  const words = step instanceof Script ? [step.text] : [step.cwd ?? '', ...step.argv];
  return words.map((word) => word.replace(RANDOM, '').replaceAll(SECTION_MARK, ''));
}

function inputsOf(step: Step): Input[] {
  const input = step instanceof Script ? step.input : step.stdin;
  return input ? [input] : [];
}

/** Hosts that get the same large file share one reading of it. */
const streamDigests = new WeakMap<object, Promise<string>>();

function inputDigest(input: Input): string | Promise<string> {
  return input instanceof Uint8Array ? digestOf(input) : getOrAdd(streamDigests, input.open, () => drain(input.open()));
}

async function drain(stream: Readable): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of stream) hash.update(chunk);
  return hash.digest('base64url');
}
