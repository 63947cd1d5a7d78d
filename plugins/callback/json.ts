import { getOrAdd, type RunStats } from 'fettle/internal';
import {
  type Dict,
  defineCallback,
  dumpJson,
  type EventOf,
  fromPlain,
  isDict,
  isList,
  type Outcome,
} from 'fettle/plugin';
import { without } from './shared/format.ts';
import { isLockstep, printLive } from './shared/outcome.ts';
import { type Period, type PlayRecord, pathOf, Recorder, type TaskRecord } from './shared/recorder.ts';

/** The result with the marks that Ansible leaves in it for callbacks. */
function marked(result: Dict, { show }: Outcome): Dict {
  const entry = new Map(result).set('_ansible_no_log', result.has('censored'));
  return show === 'always' && !result.has('censored') ? entry.set('_ansible_verbose_always', true) : entry;
}

function withItems(result: Dict, events: readonly EventOf<'item-result'>[]): Dict {
  const items = result.get('results');
  if (!isList(items)) return new Map(result);
  let next = 0;
  const results = items.map((item) => {
    if (!isDict(item)) return item;
    // An item that includes something has no event. When some have one, it is because they were skipped or failed.
    const hasEvent = events.length === items.length || item.has('skipped') || item.get('failed') === true;
    const event = hasEvent ? events[next++] : undefined;
    if (!event) return item;
    return item.has('censored') ? marked(item, event) : marked(item, event).set('_ansible_item_label', event.label);
  });
  const entry = new Map(result).set('results', results);
  return result.has('censored') ? entry.set('_ansible_no_log', true) : entry;
}

function hostEntry(outcome: EventOf<'result'>, items: readonly EventOf<'item-result'>[]): Dict {
  const { task, status, looped } = outcome;
  const result = without(outcome.result, ['failed', 'skipped']);
  const entry = (looped ? withItems(result, items) : marked(result, outcome)).set('action', task.action);
  return status === 'failed' || status === 'skipped' ? entry.set(status, true) : entry;
}

/** Python writes microseconds. */
const timestamp = (time: number) => new Date(time).toISOString().replace('Z', '000Z');
/** What has had no result has no end. */
const duration = ({ start, end }: Period, hasResults: boolean) => ({
  start: timestamp(start),
  end: hasResults ? timestamp(end) : undefined,
});

function playEntry(record: PlayRecord<Dict>) {
  const { play } = record;
  const tasks = isLockstep(play) ? record.tasks : record.tasks.flatMap(byHost).sort((a, b) => a.start - b.start);
  const hasResults = tasks.some(({ results }) => results.size > 0);
  return {
    play: { id: play.id, name: play.name, path: pathOf(play), duration: duration(record, hasResults) },
    tasks: tasks.map(({ task, results, ...period }) => ({
      task: { id: task.id, name: task.name, path: pathOf(task), duration: duration(period, results.size > 0) },
      hosts: new Map(Array.from(results, ([host, { kept }]) => [host, kept])),
    })),
  };
}

function byHost(record: TaskRecord<Dict>): TaskRecord<Dict>[] {
  return Array.from(record.results, ([host, result]) => ({ ...record, ...result, results: new Map([[host, result]]) }));
}

function statsEntries({ hosts, custom }: RunStats, showCustom: boolean) {
  const shown = new Map(showCustom ? custom : []);
  return {
    stats: new Map(
      Array.from(hosts, ([host, { failed, ...counts }]) => [host, fromPlain({ ...counts, failures: failed })]),
    ),
    global_custom_stats: shown.get('_run') ?? {},
    custom_stats: without(shown, ['_run']),
  };
}

export default defineCallback({
  doc: 'Prints one JSON document with every play, task and result, at the end of each playbook.',
  stdout: true,
  start({ display, settings }) {
    /** The items of each host's running loop. */
    const items = new Map<string, EventOf<'item-result'>[]>();
    const recorder = new Recorder((outcome) => hostEntry(outcome, items.get(outcome.host)?.splice(0) ?? []));
    return {
      ...recorder.handlers,
      'item-result': (item) => void getOrAdd(items, item.host, () => []).push(item),
      output: (event) => printLive(display, event, { stderr: true }),
      stats({ stats, slice, exitCode }) {
        const document = {
          plays: recorder.plays.map(playEntry),
          ...statsEntries(stats, settings.showCustomStats),
          // For `--merge`.
          slice: slice && { index: slice.index, count: slice.count, exit_code: exitCode },
        };
        const indent = settings.jsonIndent > 0 ? settings.jsonIndent : undefined;
        display.print(dumpJson(fromPlain(document), { indent, sortKeys: true, lenient: true }));
      },
    };
  },
});
