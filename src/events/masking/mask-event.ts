import type { Diff, Outcome, RunEvent, TaskInfo } from '../../plugin/events.ts';
import { asWritten } from '../../values/deferred.ts';
import { type Dict, isDict, isList } from '../../values/value.ts';
import { maskDiagnostic, maskSpan } from './mask-diagnostic.ts';
import { maskDict, maskReplaced, maskResult, maskValue } from './mask-value.ts';
import type { Masker } from './masker.ts';

/** The event without its secrets. Names of hosts, modules and fields stay as they are. */
export function maskEvent(event: RunEvent, masker: Masker): RunEvent {
  switch (event.type) {
    case 'play-start':
      return {
        ...event,
        play: { ...event.play, name: masker.text(event.play.name), span: maskSpan(event.play.span, masker) },
      };
    case 'prompt': {
      const { prompt, default: fallback } = event.prompt;
      const masked = { prompt: masker.text(prompt), default: fallback && masker.text(fallback) };
      return { ...event, prompt: { ...event.prompt, ...masked } };
    }
    case 'task-start':
    case 'host-start':
      return { ...event, task: masker.once(event.task, maskTask) };
    case 'item-result':
      return maskOutcome(event, masker, { label: maskValue(event.label, masker, 'data') });
    case 'result':
    case 'retry':
    case 'async':
      return maskOutcome(event, masker);
    case 'include': {
      const label = event.label === undefined ? undefined : maskValue(event.label, masker, 'data');
      return { ...event, task: masker.once(event.task, maskTask), source: masker.text(event.source), label };
    }
    case 'notify':
      return { ...event, handler: masker.text(event.handler) };
    case 'output':
      return { ...event, task: masker.once(event.task, maskTask), text: masker.text(event.text) };
    case 'diagnostic':
      return { ...event, diagnostic: maskDiagnostic(event.diagnostic, masker) };
    case 'log':
      return { ...event, message: masker.text(event.message) };
    case 'stats': {
      const custom = new Map(
        Array.from(event.stats.custom, ([host, data]) => [host, maskDict(data, masker, 'variables')]),
      );
      return { ...event, stats: { ...event.stats, custom } };
    }
    case 'playbook-start':
    case 'no-hosts-matched':
    case 'no-hosts-remaining':
    case 'transfer':
      return event;
  }
}

/**
 * For a program that uses the library: the result as a plain property, which `console.log` shows. That of a whole loop
 * still waits to be read, since masking it may rebuild every item's variables.
 */
export const withPlainResult = <Event extends RunEvent>(event: Event): Event =>
  event.type === 'result' && event.looped ? event : { ...event };

/** The masked event, with what a `debug` task was asked to print put back. */
export function revealDebug(masked: RunEvent, original: RunEvent): RunEvent {
  if (masked.type !== 'result' && masked.type !== 'item-result') return masked;
  if (!('result' in original) || masked.error || masked.task.gives !== 'message') return masked;
  if (masked.type === 'item-result' || !masked.looped) {
    return { ...masked, result: withAskedFor(masked.result, original.result) };
  }
  const [items, originals] = [masked.result.get('results'), original.result.get('results')];
  if (!isList(items) || !isList(originals)) return masked;
  const results = items.map((item, i) => {
    const source = originals[i];
    return isDict(item) && isDict(source) ? withAskedFor(item, source) : item;
  });
  return { ...masked, result: new Map(masked.result).set('results', results) };
}

const BOOKKEEPING = /^(changed|failed|skipped|ansible_loop|ansible_loop_var|ansible_index_var)$/;

/** A loop's item rides along in each result, and was asked for only when nothing else is there. */
function withAskedFor(masked: Dict, original: Dict): Dict {
  if (masked === original || original.get('skipped') === true || original.has('skip_reason')) return masked;
  const [item, index] = [original.get('ansible_loop_var'), original.get('ansible_index_var')];
  const keys = [...original.keys()].filter((key) => key !== item && key !== index && !BOOKKEEPING.test(String(key)));
  const asked = original.has('msg') ? 'msg' : (keys[0] ?? item);
  if (asked === undefined) return masked;
  // By place, since an expression that is the key may have been masked too.
  const place = [...original.keys()].indexOf(asked);
  return new Map([...masked].with(place, [asked, original.get(asked) ?? null]));
}

/** A result is masked when it is first read. Most are never printed, and some are very large. */
function maskOutcome<Event extends Omit<Outcome, 'status'>>(event: Event, masker: Masker, more?: object): Event {
  const { task, result, delegatedTo, delegateAddress, error, diffs } = event;
  if (error || diffs) masker.secrets.openAll();
  const facts = task.gives === 'variables' ? 'variables' : 'fields';
  // A message is always read, and an object with a getter is slow to copy.
  let masked = task.gives === 'message' ? maskResult(result, masker, facts) : undefined;
  const shown = {
    ...event,
    ...more,
    task: masker.once(task, maskTask),
    result: masked,
    delegatedTo: delegatedTo && masker.text(delegatedTo),
    delegateAddress: delegateAddress && masker.text(delegateAddress),
    error: error && maskDiagnostic(error, masker),
    diffs: diffs?.map((diff) => maskDiff(diff, masker)),
  };
  return masked
    ? shown
    : Object.defineProperty(shown, 'result', { get: () => (masked ??= maskResult(result, masker, facts)) });
}

function maskTask(task: TaskInfo, masker: Masker): TaskInfo {
  const { name, action, role, args } = task;
  const isUnnamed = name === action || name === `${role} : ${action}`;
  return {
    ...task,
    name: isUnnamed ? name : masker.text(name),
    args: args && maskDict(asWritten(args), masker, 'variables'),
    span: maskSpan(task.span, masker),
  };
}

export function maskDiff(diff: Diff, masker: Masker): Diff {
  const text = (part: string | undefined) => part && masker.text(part);
  const side = (part: string | Dict | undefined) => (isDict(part) ? maskDict(part, masker, 'fields') : text(part));
  const [before, after] = [diff.before && maskReplaced(diff.before, diff.after ?? '', masker), side(diff.after)];
  const onlySecretsDiffer = before === after && diff.before !== diff.after;
  return {
    before,
    after,
    beforeHeader: text(diff.beforeHeader),
    afterHeader: text(diff.afterHeader),
    prepared: onlySecretsDiffer ? 'diff skipped: only secret values differ\n' : text(diff.prepared),
  };
}
