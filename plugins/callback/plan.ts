import { ExitCode, getOrAdd, isDrift, nameSome, plural, type Styled, shortPlace, type Tone } from 'fettle/internal';
import { type Display, defineCallback, type EventOf } from 'fettle/plugin';
import { Findings, textOf } from './shared/findings.ts';
import { jsonFormat } from './shared/format.ts';
import { printLive } from './shared/outcome.ts';
import { Recorder, type TaskRecord } from './shared/recorder.ts';

const KINDS = {
  change: { mark: '~', tone: 'changed', says: 'would change' },
  applied: { mark: '~', tone: 'changed', says: 'changed for real, because of check_mode: false' },
  unknown: { mark: '?', tone: 'warn', says: 'unknown (cannot be predicted)' },
  failed: { mark: '!', tone: 'error', says: 'failed' },
  ignored: { mark: '!', tone: 'skip', says: 'failed, and that is ignored' },
  unreachable: { mark: '!', tone: 'unreachable', says: 'unreachable' },
} satisfies Record<string, { mark: string; tone: Tone; says: string }>;

type Kind = keyof typeof KINDS;

/** Hosts with the same finding share one object. */
interface Finding {
  readonly kind: Kind;
  readonly lines: readonly Styled[];
}

/** More than this are counted, unless -v asks for them all. */
const MOST_HOSTS_NAMED = 8;

function kindOf(outcome: EventOf<'result'>, hasUnknownItem: boolean): Kind | undefined {
  if (outcome.status === 'unreachable') return 'unreachable';
  if (outcome.status === 'failed') return outcome.ignored ? 'ignored' : 'failed';
  if (isDrift(outcome)) return outcome.task.checkMode ? 'change' : 'applied';
  return outcome.unpredictable || hasUnknownItem ? 'unknown' : undefined;
}

function printTask(
  display: Display,
  { task, results, started }: TaskRecord<Finding | undefined>,
  mostNamed: number,
): void {
  const groups = new Map<Finding, string[]>();
  // In the play's order, not in the order that hosts happened to finish.
  for (const host of new Set([...started.keys(), ...results.keys()])) {
    const kept = results.get(host)?.kept;
    if (kept) getOrAdd(groups, kept, () => []).push(host);
  }
  if (groups.size === 0) return;
  display.print([{ text: `\n${task.name}` }, { text: task.span ? `  (${shortPlace(task.span)})` : '', tone: 'debug' }]);
  for (const [{ kind, lines }, hosts] of [...groups].sort(([, a], [, b]) => b.length - a.length)) {
    const { mark, tone, says } = KINDS[kind];
    display.print(`  ${mark} ${plural(hosts.length, 'host')} ${says}: ${nameSome(hosts, mostNamed)}`, { tone });
    const indented = lines
      .filter(({ text }) => text !== '\n')
      .map((line) => ({ ...line, text: line.text.replace(/^(?=.)/gm, '      ') }));
    if (indented.length > 0) display.print(indented);
  }
}

function summarise(tasks: readonly TaskRecord<Finding | undefined>[], hostCount: number): string {
  const hostsWith = (...kinds: Kind[]) =>
    new Set(
      tasks.flatMap(({ results }) =>
        [...results].filter(([, { kept }]) => kept && kinds.includes(kept.kind)).map(([host]) => host),
      ),
    );
  const drifted = hostsWith('change', 'applied').size;
  const broken = hostsWith('failed', 'unreachable').size;
  const unknown = tasks.filter(({ results }) =>
    [...results.values()].some(({ kept }) => kept?.kind === 'unknown'),
  ).length;
  return [
    drifted > 0
      ? `${drifted} of ${plural(hostCount, 'host')} would change.`
      : `No drift found on ${plural(hostCount, 'host')}.`,
    unknown > 0 && `${plural(unknown, 'task')} could not be predicted.`,
    broken > 0 && `${plural(broken, 'host')} had a failure, so the plan may be incomplete.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export default defineCallback({
  doc: 'Prints what a run in check mode would change, with identical changes grouped across hosts. `--plan` uses it.',
  stdout: true,
  start({ display, settings }) {
    const findings = new Findings(jsonFormat(settings), settings.diffContext);
    const shared = new Map<string, Finding>();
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
        for (const { play, tasks } of recorder.plays.slice(printed)) {
          display.banner(`PLAN [${play.name}]`);
          for (const task of tasks) {
            printTask(display, task, settings.verbosity > 0 ? Number.POSITIVE_INFINITY : MOST_HOSTS_NAMED);
          }
        }
        printed = recorder.plays.length;
        if (exitCode === ExitCode.interrupted) {
          return display.print('\nThe run was interrupted, so the plan is incomplete.');
        }
        display.print(
          `\n${summarise(
            recorder.plays.flatMap(({ tasks }) => tasks),
            stats.hosts.size,
          )}`,
        );
      },
    };
  },
});
