import { type Dict, defineCallback, dumpJson, type EventOf, fromPlain, type RunStats } from 'fettle/plugin';
import { without } from './shared/format.ts';
import { printLive } from './shared/outcome.ts';
import { type Period, type PlayRecord, pathOf, Recorder } from './shared/recorder.ts';

function hostEntry({ task, status, result }: EventOf<'result'>): Dict {
  const entry = new Map(without(result, ['failed', 'skipped'])).set('action', task.action);
  return status === 'failed' || status === 'skipped' ? entry.set(status, true) : entry;
}

/** Python writes microseconds. */
const timestamp = (time: number) => new Date(time).toISOString().replace('Z', '000Z');
const duration = ({ start, end }: Period) => ({ start: timestamp(start), end: timestamp(end) });

function playEntry(record: PlayRecord<Dict>) {
  const { play } = record;
  return {
    play: { id: play.id, name: play.name, path: pathOf(play), duration: duration(record) },
    tasks: record.tasks.map(({ task, results, ...period }) => ({
      task: { id: task.id, name: task.name, path: pathOf(task), duration: duration(period) },
      hosts: new Map(Array.from(results, ([host, { kept }]) => [host, kept])),
    })),
  };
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
    const recorder = new Recorder(hostEntry);
    return {
      ...recorder.handlers,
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
