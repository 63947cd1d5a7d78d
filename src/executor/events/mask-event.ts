import { isBuiltinAction } from '../../plugin/callback.ts';
import type { Diff, Outcome, RunEvent, TaskInfo } from '../../plugin/events.ts';
import { asWritten } from '../../values/deferred.ts';
import type { Diagnostic, SourceFile, Span } from '../../values/diagnostic.ts';
import { type Dict, isDict, isList } from '../../values/value.ts';
import type { Masker } from './masker.ts';

/** The event without its secrets. Names of hosts and of a result's own fields stay as they are. */
export function maskEvent(event: RunEvent, masker: Masker): RunEvent {
  switch (event.type) {
    case 'play-start':
      return {
        ...event,
        play: { ...event.play, name: masker.text(event.play.name), span: maskSpan(event.play.span, masker) },
      };
    case 'task-start':
    case 'host-start': {
      const task = masker.once(event.task, maskTask);
      return task === event.task ? event : { ...event, task };
    }
    case 'result':
      return maskOutcome(event, masker);
    case 'item-result':
      return { ...maskOutcome(event, masker), label: masker.value(event.label) };
    case 'retry':
    case 'async':
      return maskOutcome(event, masker);
    case 'include': {
      const label = event.label === undefined ? undefined : masker.value(event.label);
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
      const custom = new Map(Array.from(event.stats.custom, ([host, data]) => [host, masker.dict(data)]));
      return { ...event, stats: { ...event.stats, custom } };
    }
    case 'playbook-start':
    case 'no-hosts-matched':
    case 'no-hosts-remaining':
    case 'transfer':
      return event;
  }
}

/** The masked event, with what a `debug` task was asked to print put back. */
export function revealDebug(masked: RunEvent, original: RunEvent): RunEvent {
  if (masked.type !== 'result' && masked.type !== 'item-result') return masked;
  if (!('result' in original) || masked.error || !isBuiltinAction(masked.task.action, 'debug')) return masked;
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
  if (original.get('skipped') === true || original.has('skip_reason')) return masked;
  const [item, index] = [original.get('ansible_loop_var'), original.get('ansible_index_var')];
  const keys = [...original.keys()].filter((key) => key !== item && key !== index && !BOOKKEEPING.test(String(key)));
  const asked = original.has('msg') ? 'msg' : (keys[0] ?? item);
  return asked === undefined ? masked : new Map(masked).set(asked, original.get(asked) ?? null);
}

export function maskDiagnostic(diagnostic: Diagnostic, masker: Masker): Diagnostic {
  const { summary, hint, span, related } = diagnostic;
  return {
    ...diagnostic,
    summary: masker.text(summary),
    hint: hint && masker.text(hint),
    span: maskSpan(span, masker),
    related: related?.map((step) => ({ summary: masker.text(step.summary), span: maskSpan(step.span, masker) })),
  };
}

function maskOutcome<Event extends Omit<Outcome, 'status'>>(event: Event, masker: Masker): Event {
  const { result, delegatedTo, error, diffs } = event;
  const task = masker.once(event.task, maskTask);
  if (task === event.task && !delegatedTo && !error && !diffs && !masker.finds(result)) return event;
  return {
    ...event,
    task,
    result: maskFields(result, masker),
    delegatedTo: delegatedTo && masker.text(delegatedTo),
    delegateAddress: event.delegateAddress && masker.text(event.delegateAddress),
    error: error && maskDiagnostic(error, masker),
    diffs: diffs?.map((diff) => maskDiff(diff, masker)),
  };
}

function maskFields(result: Dict, masker: Masker): Dict {
  const masked: Dict = new Map();
  for (const [key, value] of result) masked.set(key, masker.value(value));
  return masked;
}

function maskTask(task: TaskInfo, masker: Masker): TaskInfo {
  const { name, args } = task;
  const span = maskSpan(task.span, masker);
  if (span === task.span && !masker.finds(name) && !(args && masker.finds(asWritten(args)))) return task;
  return { ...task, name: masker.text(name), args: args && maskFields(asWritten(args), masker), span };
}

function maskDiff(diff: Diff, masker: Masker): Diff {
  const text = (part: string | undefined) => part && masker.text(part);
  const side = (part: string | Dict | undefined) => (isDict(part) ? masker.dict(part) : text(part));
  const [before, after] = [diff.before && masker.replaced(diff.before, diff.after ?? ''), side(diff.after)];
  const onlySecretsDiffer = before === after && diff.before !== diff.after;
  return {
    before,
    after,
    beforeHeader: text(diff.beforeHeader),
    afterHeader: text(diff.afterHeader),
    prepared: onlySecretsDiffer ? 'diff skipped: only secret values differ\n' : text(diff.prepared),
  };
}

function maskSpan(span: Span | undefined, masker: Masker): Span | undefined {
  const file = span && masker.once(span.file, maskFile);
  return span && file && file !== span.file ? { ...span, file } : span;
}

/** Character for character, so that positions in it hold. */
function maskFile(file: SourceFile, masker: Masker): SourceFile {
  const text = masker.text(file.text, (secret) => secret.replace(/[^\r\n]/g, '*'));
  return text === file.text ? file : { ...file, text };
}
