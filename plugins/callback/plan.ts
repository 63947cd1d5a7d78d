import { ExitCode, type Finding, getOrAdd, isDrift, printReview, type ReviewedTask, shortPlace } from 'fettle/internal';
import { defineCallback, type EventOf } from 'fettle/plugin';
import { Findings, textOf } from './shared/findings.ts';
import { jsonFormat } from './shared/format.ts';
import { printLive } from './shared/outcome.ts';
import { Recorder, type TaskRecord } from './shared/recorder.ts';

/** Hosts with the same finding share one object. */
type Shared = Omit<Finding, 'hosts'>;

function kindOf(outcome: EventOf<'result'>, hasUnknownItem: boolean): Finding['kind'] | undefined {
  if (outcome.status === 'unreachable') return 'unreachable';
  if (outcome.status === 'failed') return outcome.ignored ? 'ignored' : 'failed';
  if (isDrift(outcome)) return outcome.task.checkMode ? 'change' : 'applied';
  return outcome.unpredictable || hasUnknownItem ? 'unknown' : undefined;
}

function reviewed({ task, results, started }: TaskRecord<Shared | undefined>): ReviewedTask[] {
  const groups = new Map<Shared, string[]>();
  // In the play's order, not in the order that hosts happened to finish.
  for (const host of new Set([...started.keys(), ...results.keys()])) {
    const kept = results.get(host)?.kept;
    if (kept) getOrAdd(groups, kept, () => []).push(host);
  }
  const findings = Array.from(groups, ([shared, hosts]) => ({ ...shared, hosts }));
  return findings.length === 0 ? [] : [{ name: task.name, place: task.span && shortPlace(task.span), findings }];
}

export default defineCallback({
  doc: 'Prints what a run in check mode would change, with identical changes grouped across hosts. `--plan` uses it.',
  stdout: true,
  start({ display, settings }) {
    const findings = new Findings(jsonFormat(settings), settings.diffContext);
    const shared = new Map<string, Shared>();
    const withUnknownItem = new Set<string>();
    const recorder = new Recorder((outcome) => {
      const lines = findings.take(outcome);
      const kind = kindOf(outcome, withUnknownItem.delete(outcome.host));
      if (!kind) return undefined;
      return getOrAdd(shared, `${kind}\n${textOf(lines)}`, () => ({ kind, lines }));
    }, true);
    let printed = 0;

    return {
      ...recorder.handlers,
      'item-result'(item) {
        findings.addItem(item);
        if (item.unpredictable) withUnknownItem.add(item.host);
      },
      output: (event) => printLive(display, event),
      stats({ stats, exitCode }) {
        const plays = recorder.plays.map(({ play, tasks }) => ({ name: play.name, tasks: tasks.flatMap(reviewed) }));
        const review = { plays, hostCount: stats.hosts.size, isInterrupted: exitCode === ExitCode.interrupted };
        printReview(display, review, settings.verbosity > 0, printed);
        printed = plays.length;
      },
    };
  },
});
