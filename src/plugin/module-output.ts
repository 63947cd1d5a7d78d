import { tryParseJson } from '../formats/json/index.ts';
import type { Forecast } from '../session/host.ts';
import { isTruthy } from '../values/compare.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList, type List, type Value } from '../values/value.ts';
import type { Diff } from './events.ts';
import { ModuleFailure, type TaskContext } from './module.ts';

interface ModuleOutput {
  readonly rc: number;
  readonly stdout: string;
  readonly stderr: string;
}

export const PRINTS_RESULT: Forecast = {
  output: 'result',
  failure: { msg: 'the module ended without printing a result' },
};

/** With these a host could change the inventory, or pass for one that cannot be reached. */
const NOT_FOR_MODULES = /^(_ansible_|(add_host|add_group|unreachable)$)/;

/** A module's result, from what it printed. */
export function readResult(output: ModuleOutput, context: TaskContext): Dict {
  const printed = findJson(output, context);
  const result = output.stdout.includes(TAGGED) ? withoutTags(printed) : printed;
  for (const key of result.keys()) if (NOT_FOR_MODULES.test(str(key))) result.delete(key);
  return takeAsides(result, context);
}

/** Since 2.19, a value that a module marks as deprecated arrives wrapped in an object, whose type starts so. */
const TAGGED = '_AnsibleTagged';

const withoutTags = (dict: Dict): Dict => new Map(Array.from(dict, ([key, value]) => [key, untagged(value)]));

function untagged(value: Value): Value {
  if (isList(value)) return value.map(untagged);
  if (!isDict(value)) return value;
  const isWrapper = str(value.get('__ansible_type') ?? '').startsWith(TAGGED);
  return isWrapper ? untagged(value.get('value') ?? null) : withoutTags(value);
}

/** Passes on the warnings, deprecations and differences in a result. */
export function takeAsides(result: Dict, context: TaskContext): Dict {
  if (result.has('warnings')) result.set('warnings', asList(result.get('warnings')).map(messageIn));
  if (result.has('deprecations')) result.set('deprecations', reportDeprecations(result.get('deprecations'), context));
  for (const key of ['warnings', 'deprecations']) if (!isTruthy(result.get(key) ?? null)) result.delete(key);
  if (isDict(result.get('exception'))) result.delete('exception');
  context.addDiff(asList(result.get('diff')).filter(isDict).map(diffOf));
  return result;
}

export const outputFields = ({ rc, stdout, stderr }: ModuleOutput) => ({
  module_stdout: stdout,
  module_stderr: stderr,
  rc,
});

/** It runs from the first line that starts with a brace to the last that ends with one. Logins and libraries print too. */
function findJson(output: ModuleOutput, context: TaskContext): Dict {
  const lines = output.stdout.split('\n');
  const end = lines.findLastIndex((line) => line.trimEnd().endsWith('}')) + 1;
  const opens = (line: string) => line.trimStart().startsWith('{');
  // A module that prints a dict for debugging still ends with its result.
  for (const start of new Set([lines.findIndex(opens), end - 1])) {
    const result = start < 0 ? undefined : tryParseJson(lines.slice(start, end).join('\n'));
    if (!isDict(result)) continue;
    const after = lines.slice(end).join('\n').trim();
    if (after) context.warn(`the module printed more after its result: ${after}`);
    return result;
  }
  const ending = output.rc < 0 ? `was killed by signal ${-output.rc}` : `exited with ${output.rc}`;
  const said = (output.stderr.trim() || output.stdout.trim()).slice(-500);
  throw new ModuleFailure(
    `the module ${ending} without printing a result${said && `: ${said}`}`,
    outputFields(output),
    'a module must print one JSON object',
  );
}

const asList = (value: Value | undefined): List => (isList(value) ? value : value ? [value] : []);

/** Since 2.19, ansible-core's modules give a message as an object that holds an event. */
function messageIn(value: Value): string {
  return isDict(value) ? messageIn(value.get('event') ?? value.get('msg') ?? '') : str(value);
}

function reportDeprecations(given: Value | undefined, { controller }: TaskContext): List {
  return asList(given).map((deprecation) => {
    const details: Dict = isDict(deprecation) ? deprecation : new Map();
    const [version, date, deprecator] = ['version', 'date', 'deprecator'].map((key) => details.get(key) ?? undefined);
    const collection = isDict(deprecator) ? deprecator.get('resolved_name') : details.get('collection_name');
    const msg = messageIn(deprecation);
    const when = version ? `in version ${str(version)}` : date && `after ${str(date)}`;
    const hint = when ? `it will be removed${collection ? ` from ${str(collection)}` : ''} ${when}` : undefined;
    controller.report({ severity: 'deprecation', code: 'module-deprecation', summary: msg, hint });
    const origin = collection ? { resolved_name: collection, type: null } : null;
    return fromPlain({ msg, collection_name: collection ?? null, version, date, deprecator: origin });
  });
}

/** A diff as a result holds it, with Ansible's names. */
export function registeredDiff({ beforeHeader, afterHeader, ...sides }: Diff): PlainObject {
  return { ...sides, before_header: beforeHeader, after_header: afterHeader };
}

function diffOf(diff: Dict): Diff {
  const text = (key: string) => (diff.has(key) ? str(diff.get(key) ?? '') : undefined);
  const side = (key: string) => {
    const value = diff.get(key);
    return isDict(value) ? value : text(key);
  };
  return {
    before: side('before'),
    after: side('after'),
    beforeHeader: text('before_header'),
    afterHeader: text('after_header'),
    prepared: text('prepared'),
  };
}
